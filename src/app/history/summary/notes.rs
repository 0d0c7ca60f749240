//! What each kind of line adds to an outline.

use xxhash_rust::xxh3::xxh3_64;

use super::{
    AgentMeta, AgentState, AgentSummary, End, FirstPrompt, Launch, Phase, Progress, ServerState, SessionSummary,
    ThreadSummary, UseKind, keep_least, update,
};
use crate::app::history::said::Said;
use crate::app::history::summary::limit::Limit;
use crate::app::live::call_summary::{asks_the_user, launches_agent};
use crate::app::live::window::parse_tokens;
use crate::system::time::Millis;
use crate::text;
use crate::text::json::Json;
use crate::text::tool_name::ToolName;
use crate::transcript::{Block, BlockKind, Line, Record};

const TITLE_COLUMNS: usize = 100;

fn label(value: Json) -> Option<String> {
    value.text().map(|text| text::excerpt(&text, TITLE_COLUMNS)).filter(|text| !text.is_empty())
}

fn server_of(tool: &str) -> Option<&str> {
    Some(tool.strip_prefix("mcp__")?.rsplit_once("__")?.0)
}

/// For a field that nearly every line repeats. Returns whether it changed.
fn refresh(known: &mut Option<String>, value: Json) -> bool {
    if value.word().is_empty() || known.as_deref().map(str::as_bytes) == Some(value.word()) {
        return false;
    }
    let cleaned = value.text().map(|text| text::cut(&text::one_line(&text), 300).into_owned());
    std::mem::replace(known, cleaned) != *known
}

/// `/context` records the window in print mode. When Claude Code raises it, only its prose has the new size.
fn stated_window(record: &Record) -> Option<u64> {
    let [tag, content, usage] = record.whole.fields(["tag", "content", "contextUsage"]);
    let window = match tag.word() {
        b"auto_compact_window" => {
            content.text()?.split(" to ").skip(1).find_map(|rest| parse_tokens(rest.split_once(" tokens")?.0))?
        }
        _ => usage.get("raw_max_tokens").counter(),
    };
    (window > 0).then_some(window)
}

impl SessionSummary {
    pub fn note(&mut self, line: &Line, agent: Option<&str>) {
        let record = &line.record;
        if agent.is_none() {
            self.note_bookkeeping(record);
        }
        let Some(at) = record.time else { return };
        if self.start.as_ref().is_none_or(|(start, _)| at < *start) {
            update(&mut self.start, record.cwd.string().map(|cwd| (at, cwd)));
        }
        let phase = match record.kind.word() {
            b"assistant" => self.note_reply(record, at, agent),
            b"user" => self.note_user(record, at, agent),
            b"api-request" | b"call-started" => Some(Phase::Working),
            b"system" => self.note_system(line, agent),
            b"attachment" => self.note_attachment(record, at, agent),
            b"progress" => return self.note_progress(record, at, agent),
            b"queue-operation" => {
                let [operation, content] = record.whole.fields(["operation", "content"]);
                return if operation.word() == b"enqueue" {
                    self.note_notification(content, at)
                };
            }
            _ => return,
        };
        let thread = self.thread_seen(agent, at);
        update(&mut thread.phase, phase.map(|phase| (at, phase)));
    }

    /// From an agent's `.meta.json`.
    pub fn note_meta(&mut self, agent: &str, meta: Json, written_at: Millis) {
        let [kind, description, call_id, parent, shape, finished, stopped] = meta.fields([
            "agentType",
            "description",
            "toolUseId",
            "parentAgentId",
            "requestShape",
            "finished",
            "stoppedByUser",
        ]);
        self.agents.entry(agent.to_owned()).or_default().meta = Some(AgentMeta {
            written_at,
            kind: label(kind),
            description: label(description),
            call_id: call_id.string(),
            parent: parent.string(),
            is_background: shape.word() == b"background",
            is_finished: finished.is_true(),
            is_stopped: stopped.is_true(),
        });
    }

    pub(super) fn thread(&mut self, agent: Option<&str>) -> &mut ThreadSummary {
        let Some(id) = agent else { return &mut self.main };
        if !self.agents.contains_key(id) {
            self.agents.insert(id.to_owned(), AgentSummary::default());
        }
        self.agents.get_mut(id).map_or(&mut self.main, |agent| &mut agent.thread)
    }

    fn thread_seen(&mut self, agent: Option<&str>, at: Millis) -> &mut ThreadSummary {
        let thread = self.thread(agent);
        keep_least(&mut thread.first_at, Some(at));
        thread.last_at = thread.last_at.max(Some(at));
        thread
    }

    fn note_bookkeeping(&mut self, record: &Record) {
        let field = |key| record.whole.get(key);
        match record.kind.word() {
            b"user" | b"assistant" => {
                self.is_closed = Some(false);
                refresh(&mut self.branch, record.git_branch);
                refresh(&mut self.entrypoint, record.entrypoint);
            }
            b"custom-title" => update(&mut self.custom_title, label(field("customTitle"))),
            b"ai-title" => update(&mut self.generated_title, label(field("aiTitle"))),
            b"summary" => update(&mut self.legacy_title, label(field("summary"))),
            b"worktree-state" => {
                self.worktree = Some(label(field("worktreeSession").get("worktreeName")).unwrap_or_default())
            }
            b"continued-in" => self.is_closed = Some(true),
            b"cost-state" => {
                self.is_closed = Some(true);
                update(&mut self.client_total, field("totalCostUSD").number());
            }
            _ => {}
        }
    }

    fn note_reply(&mut self, record: &Record, at: Millis, agent: Option<&str>) -> Option<Phase> {
        if record.is_synthetic() {
            let limit = Limit::of(record);
            self.five_hour_resets.extend(limit.filter(|limit| limit.is_five_hour).map(|limit| limit.until));
            self.limit = self.limit.max(limit);
            return (record.is_api_error || limit.is_some()).then_some(Phase::Failed);
        }
        let thread = self.thread(agent);
        thread.replied_at = thread.replied_at.max(Some(at));
        let is_first = thread.model.is_none();
        if refresh(&mut thread.model, record.message.model) {
            match is_first {
                true => thread.first_model.clone_from(&thread.model),
                false => thread.window.note_model_change(),
            }
        }
        refresh(&mut thread.requested_model, record.requested_model);
        if let Some(tokens) = record.message.usage.as_ref().map(|usage| usage.context()) {
            thread.context_tokens = Some(tokens);
            thread.window.note_prompt(tokens);
        }

        let mut phase = match record.message.stop_reason.word() {
            b"" if record.first_text().is_present() => Phase::Spoke,
            b"" | b"tool_use" | b"pause_turn" => Phase::Working,
            _ => Phase::Done,
        };
        for call in record.blocks(BlockKind::ToolUse) {
            phase = if asks_the_user(call.name.word()) { Phase::Asking } else { Phase::Working };
            self.note_call(call, at, agent);
        }
        Some(phase)
    }

    fn note_call(&mut self, call: &Block, at: Millis, agent: Option<&str>) {
        let mut note_use = |kind, name: Option<&str>| name.into_iter().for_each(|name| self.uses.note(kind, name, at));
        match call.name.word() {
            b"TodoWrite" => self.thread(agent).todos = Some(Progress::of_todos(call.body)),
            b"Skill" => note_use(UseKind::Skill, call.body.get("skill").text().as_deref()),
            [b'm', b'c', b'p', ..] => note_use(UseKind::Server, call.name.text().as_deref().and_then(server_of)),
            tool if launches_agent(tool) => {
                let [kind, description, prompt] = call.body.fields(["subagent_type", "description", "prompt"]);
                note_use(UseKind::Agent, Some(kind.text().as_deref().unwrap_or("general-purpose")));
                let launch = Launch {
                    at: Some(at),
                    caller: agent.map(str::to_owned),
                    kind: label(kind),
                    description: label(description),
                    prompt_hash: prompt.text().map(|text| xxh3_64(text.trim().as_bytes())),
                    ..Launch::default()
                };
                self.note_launch(call.call_id, launch);
            }
            _ => {}
        }
    }

    fn note_launch(&mut self, call_id: Json, launch: Launch) {
        if let Some(id) = call_id.string() {
            self.launches.entry(id).or_default().merge(launch);
        }
    }

    fn note_user(&mut self, record: &Record, at: Millis, agent: Option<&str>) -> Option<Phase> {
        let mut phase = None;
        for block in &record.message.blocks {
            match block.kind {
                BlockKind::ToolResult => {
                    self.note_result(record, block, at);
                    phase = Some(Phase::Working);
                }
                BlockKind::Text if !record.is_meta => update(&mut phase, self.note_said(record, block.body, at, agent)),
                _ => {}
            }
        }
        phase
    }

    fn note_result(&mut self, record: &Record, result: &Block, at: Millis) {
        if result.is_error {
            let by_user = record.whole.get("toolDenialKind").word() == b"user-rejected"
                || result.body.word().starts_with(b"[Request interrupted");
            let state = if by_user { AgentState::Stopped } else { AgentState::Failed };
            self.failed_calls.extend(result.call_id.string().map(|id| (id, End { at, state })));
        } else if record.reports_agent {
            let [status, agent] = record.tool_use_result.fields(["status", "agentId"]);
            // Before there were background agents, every result was an end, and had no status.
            let state =
                if status.is_present() { AgentState::from_status(status.word()) } else { Some(AgentState::Completed) };
            let end = state.map(|state| End { at, state });
            self.note_launch(result.call_id, Launch { agent: agent.string(), end, ..Launch::default() });
        } else if [&b"Task #"[..], b"Updated task #"].iter().any(|start| result.body.word().starts_with(start)) {
            self.tasks.note(record.tool_use_result, at);
        }
    }

    fn note_said(&mut self, record: &Record, body: Json, at: Millis, agent: Option<&str>) -> Option<Phase> {
        let text = body.text()?;
        let (prompt, is_command) = match Said::of(&text) {
            Said::Prompt(prompt) => (prompt.into(), false),
            Said::Command(command) => (std::borrow::Cow::Owned(command), true),
            Said::Interruption => return Some(Phase::Interrupted),
            Said::Machinery => return None,
            Said::Notification(_) => {
                // It may be delivered long after it was sent, when the agent has been resumed.
                let sent = record.whole.get("sentAtMs").counter() as Millis;
                self.note_notification(body, if sent > 0 { sent } else { at });
                return Some(Phase::Working);
            }
        };
        if let Some(name) = prompt.strip_prefix('/').filter(|_| is_command).and_then(|line| line.split(' ').next()) {
            self.uses.note(UseKind::Skill, name, at);
        }
        let first = &mut self.thread(agent).first_prompt;
        if first.as_ref().is_none_or(|first| (is_command, at) < (first.is_command, first.at)) {
            // An agent is named by its description, so none of its prompt is kept, unless it is the client's own.
            let is_name = agent.is_none() || prompt == "Warmup";
            let title = is_name.then(|| text::excerpt(&prompt, TITLE_COLUMNS));
            let hash = xxh3_64(prompt.trim().as_bytes());
            *first = Some(FirstPrompt { is_command, at, title, hash });
        }
        (!is_command).then_some(Phase::Working)
    }

    fn note_notification(&mut self, body: Json, at: Millis) {
        if let Some(text) = body.text()
            && let Said::Notification(notification) = Said::of(&text)
            && let Some(state) = notification.state
        {
            self.note_end(notification.task.to_owned(), End { at, state });
        }
    }

    fn note_system(&mut self, line: &Line, agent: Option<&str>) -> Option<Phase> {
        match line.record.whole.get("subtype").word() {
            b"turn_duration" => return Some(Phase::Done),
            b"compact_boundary" => {
                let (compaction, thread) = (line.compaction()?, self.thread(agent));
                update(&mut thread.context_tokens, compaction.tokens_after);
                if compaction.trigger.as_deref() == Some("auto") {
                    thread.window.note_automatic_compaction(compaction.tokens_before.filter(|&tokens| tokens > 0)?);
                }
            }
            b"informational" | b"local_command" => {
                let window = stated_window(&line.record)?;
                self.thread(agent).window.note_stated(window);
            }
            _ => {}
        }
        None
    }

    fn note_attachment(&mut self, record: &Record, at: Millis, agent: Option<&str>) -> Option<Phase> {
        if record.attachment.raw().starts_with(br#"{"type":"hook_success""#) {
            return None;
        }
        match record.attachment.get("type").word() {
            b"queued_command" => self.note_notification(record.attachment.get("prompt"), at),
            b"deferred_tools_delta" if agent.is_none() => self.note_servers(record.attachment),
            b"hook_stopped_continuation" => return Some(Phase::Done),
            _ => {}
        }
        None
    }

    fn note_servers(&mut self, delta: Json) {
        let [tools, failed, unauthorised] = delta.fields(["addedNames", "failedMcpServers", "needsAuthMcpServers"]);
        for tool in tools.items().iter().filter_map(|name| name.text()) {
            if let Some(server) = server_of(&tool) {
                self.mcp_servers.insert(server.to_owned(), ServerState::Connected);
            }
        }
        for (servers, state) in [(failed, ServerState::Failed), (unauthorised, ServerState::NeedsAuth)] {
            let names = servers.items().into_iter().filter_map(|server| server.text().or(server.get("name").text()));
            self.mcp_servers.extend(names.map(|name| (ToolName::spell_server(&name), state)));
        }
    }

    fn note_progress(&mut self, record: &Record, at: Millis, agent: Option<&str>) {
        self.thread_seen(agent, at);
        if let Some((child, inner)) = record.embedded()
            && let Some(child) = child.string()
        {
            self.thread_seen(Some(&child), inner.time.unwrap_or(at));
            self.note_launch(record.whole.get("parentToolUseID"), Launch { agent: Some(child), ..Launch::default() });
        }
    }
}
