//! What each event adds to a session's summary.

use xxhash_rust::xxh3::xxh3_64;

use super::merge::{keep_least, update};
use super::model::{AgentEnd, AgentMeta, FirstPrompt, LaunchCall, SessionSummary, Teammate, ThreadSummary};
use super::uses::UseKind;
use crate::system::time::Millis;
use crate::text;
use crate::transcript::{
    AgentLaunch, AgentMetadata, AgentState, Line, LineOrigin, ModelResponse, Phase, TaskEnd, Text, TitleKind,
    TranscriptEvent, TranscriptFile,
};

const TITLE_COLUMNS: usize = 100;

impl SessionSummary {
    /// Records the fields of a line that belong to no event, such as its time, branch and working directory.
    pub fn note_line(&mut self, line: &Line, origin: &LineOrigin) {
        let agent = origin.thread.agent.as_deref();
        if agent.is_none() && line.is_message() {
            self.is_closed = Some(false);
            refresh(&mut self.branch, &line.git_branch());
            refresh(&mut self.entrypoint, &line.entrypoint());
            if let Some((team, name)) = line.teammate().filter(|_| self.teammate.is_none()) {
                self.teammate = label(&team).zip(label(&name)).map(|(team, name)| Teammate { team, name });
            }
        }
        let Some(at) = line.time_in_millis() else { return };
        if self.start.as_ref().is_none_or(|(start, _)| at < *start) {
            update(&mut self.start, line.cwd().non_empty().map(|cwd| (at, cwd)));
        }
        if line.is_activity() {
            self.thread(agent).note_time(at);
        }
    }

    pub fn note_event(&mut self, event: &TranscriptEvent, line: &Line, origin: &LineOrigin) {
        let agent = origin.thread.agent.as_deref();
        if agent.is_none() {
            self.note_bookkeeping(event);
        }
        if let Some(at) = line.time_in_millis() {
            self.note_work(event, agent, at);
            if let Some(phase) = Phase::after(event) {
                self.thread(agent).phase = Some((at, phase));
            }
        }
    }

    fn note_bookkeeping(&mut self, event: &TranscriptEvent) {
        match event {
            TranscriptEvent::Title(TitleKind::Custom, title) => update(&mut self.custom_title, label(title)),
            TranscriptEvent::Title(TitleKind::Generated, title) => update(&mut self.generated_title, label(title)),
            TranscriptEvent::Title(TitleKind::Legacy, title) => update(&mut self.legacy_title, label(title)),
            TranscriptEvent::Worktree(name) => self.worktree = Some(label(name).unwrap_or_default()),
            TranscriptEvent::WorktreeLocation { path, original_cwd } => {
                self.repositories.extend(path.non_empty().zip(original_cwd.non_empty()));
            }
            TranscriptEvent::McpServer(name, state) => {
                self.mcp_servers.insert(name.clone(), *state);
            }
            TranscriptEvent::AutoContinue(will_continue) => self.continues_after_limit = Some(*will_continue),
            TranscriptEvent::Subscription => self.uses_subscription = true,
            TranscriptEvent::ContinuedIn(session) => self.continued_in = label(session),
            TranscriptEvent::TeammateStarted(team) => self.teams.extend(label(team)),
            TranscriptEvent::WorkflowStarted { run_id, name } => self.workflows.extend(label(run_id).zip(label(name))),
            TranscriptEvent::Exit { total_usd } => {
                self.is_closed = Some(true);
                update(&mut self.claude_code_total, *total_usd);
            }
            _ => {}
        }
    }

    fn note_work(&mut self, event: &TranscriptEvent, agent: Option<&str>, at: Millis) {
        match event {
            TranscriptEvent::Response(response) => self.thread(agent).note_response(response, at),
            TranscriptEvent::Prompt(prompt) => self.note_prompt(&prompt.decode(), false, agent, at),
            TranscriptEvent::Command(command) => {
                let command = command.decode();
                if let Some(name) = command.strip_prefix('/').and_then(|line| line.split(' ').next()) {
                    self.uses.note(UseKind::Skill, name, at);
                }
                if command == "/clear" {
                    keep_least(&mut self.cleared_at, Some(at));
                }
                self.note_prompt(&command, true, agent, at);
            }
            TranscriptEvent::PlanLimit(limit) => {
                self.five_hour_resets.extend(limit.is_five_hour.then_some(limit.until));
                self.limit = self.limit.max(Some(*limit));
                self.continues_after_limit = Some(false);
            }
            TranscriptEvent::Compaction(compaction) => {
                let thread = self.thread(agent);
                update(&mut thread.context_tokens, compaction.tokens_after);
                if let (Some("auto"), Some(size @ 1..)) = (compaction.trigger.as_deref(), compaction.tokens_before) {
                    thread.window.note_automatic_compaction(size);
                }
            }
            TranscriptEvent::WindowStated(tokens) => self.thread(agent).window.note_stated(*tokens),

            TranscriptEvent::ToolCall(call) => {
                for server in call.name().possible_servers() {
                    self.uses.note(UseKind::Server, server, at);
                }
            }
            TranscriptEvent::SkillUsed(name) if !name.as_written().is_empty() => {
                self.uses.note(UseKind::Skill, &name.decode(), at);
            }
            TranscriptEvent::TodoList(progress) => self.thread(agent).todos = Some(*progress),
            TranscriptEvent::TaskChanged { id, state, is_new } => {
                if let Some(id) = id.non_empty() {
                    self.tasks.note(id, *state, *is_new, at);
                }
            }

            TranscriptEvent::StopRequested(task) => self.stop_requests.extend(label(task).map(|task| (task, at))),
            TranscriptEvent::AgentLaunched(launch) => self.note_launch(launch, agent, at),
            TranscriptEvent::AgentReported { call_id, agent_id, end } => {
                let end = end.map(|state| AgentEnd { at, state });
                self.add_to_launch(call_id, LaunchCall { agent: agent_id.non_empty(), end, ..LaunchCall::default() });
            }
            TranscriptEvent::AgentProgress(progress) => {
                if let Some(child) = progress.agent_id.non_empty() {
                    self.thread(Some(&child)).note_time(progress.time.unwrap_or(at));
                    self.add_to_launch(&progress.call_id, LaunchCall { agent: Some(child), ..LaunchCall::default() });
                }
            }
            TranscriptEvent::ToolResult(result) if result.is_error => {
                let state = if result.is_stopped_by_user { AgentState::Stopped } else { AgentState::Failed };
                self.failed_calls.extend(result.call_id.non_empty().map(|id| (id, AgentEnd { at, state })));
            }
            TranscriptEvent::TaskEnded(end) | TranscriptEvent::TaskEndQueued(end) => self.note_task_end(end, at),
            _ => {}
        }
    }

    fn note_prompt(&mut self, prompt: &str, is_command: bool, agent: Option<&str>, at: Millis) {
        let first = &mut self.thread(agent).first_prompt;
        if first.as_ref().is_none_or(|first| (is_command, at) < (first.is_command, first.at)) {
            // An agent is named by its description, so its prompt is not kept. The exception is Claude Code's own
            // warm-up agent, which has no other name.
            let is_title = agent.is_none() || prompt == "Warmup";
            let title = is_title.then(|| text::excerpt(prompt, TITLE_COLUMNS));
            *first = Some(FirstPrompt { is_command, at, title, hash: prompt_hash(prompt) });
        }
    }

    fn note_launch(&mut self, launch: &AgentLaunch, caller: Option<&str>, at: Millis) {
        self.uses.note(UseKind::Agent, launch.agent_type.non_empty().as_deref().unwrap_or("general-purpose"), at);
        let call = LaunchCall {
            at: Some(at),
            caller: caller.map(str::to_owned),
            kind: label(&launch.agent_type),
            description: label(&launch.description),
            prompt_hash: launch.prompt.non_empty().map(|prompt| prompt_hash(&prompt)),
            ..LaunchCall::default()
        };
        self.add_to_launch(&launch.call_id, call);
    }

    fn add_to_launch(&mut self, call_id: &Text, facts: LaunchCall) {
        if let Some(id) = call_id.non_empty() {
            self.launches.entry(id).or_default().merge(facts);
        }
    }

    fn note_task_end(&mut self, end: &TaskEnd, at: Millis) {
        if let Some(state) = end.state {
            // The notification may be delivered long after it was sent, when the agent has been resumed.
            self.note_end(end.task_id.decode().into_owned(), AgentEnd { at: end.sent_at.unwrap_or(at), state });
        }
    }

    pub fn note_meta(&mut self, agent: &str, meta: AgentMetadata, file: &TranscriptFile) {
        self.agents.entry(agent.to_owned()).or_default().meta = Some(AgentMeta {
            written_at: file.modified,
            teammate_name: meta.teammate_name,
            workflow_run: file.workflow_run().map(str::to_owned),
            workflow_phase: meta.workflow_phase,
            kind: meta.agent_type,
            description: meta.description,
            call_id: meta.call_id,
            parent: meta.parent_id,
            is_background: meta.is_background,
            is_finished: meta.is_finished,
            is_stopped: meta.is_stopped,
        });
    }
}

impl ThreadSummary {
    fn note_time(&mut self, at: Millis) {
        keep_least(&mut self.first_at, Some(at));
        self.last_at = self.last_at.max(Some(at));
    }

    fn note_response(&mut self, response: &ModelResponse, at: Millis) {
        self.replied_at = self.replied_at.max(Some(at));
        let is_first = self.model.is_none();
        if refresh(&mut self.model, &response.model) {
            if is_first {
                self.first_model.clone_from(&self.model);
            } else {
                self.window.note_model_change();
            }
        }
        refresh(&mut self.requested_model, &response.requested_model);
        if let Some(tokens) = response.usage.map(|usage| usage.context_tokens()) {
            self.context_tokens = Some(tokens);
            self.window.note_prompt(tokens);
        }
    }
}

fn label(text: &Text) -> Option<String> {
    Some(text::excerpt(&text.decode(), TITLE_COLUMNS)).filter(|label| !label.is_empty())
}

/// The hash of the prompt links an agent to the call that launched it, when no id links them.
fn prompt_hash(prompt: &str) -> u64 {
    xxh3_64(prompt.trim().as_bytes())
}

/// Updates `known`, and returns whether it changed. Nearly every line repeats the value, so the raw bytes are compared
/// before anything is decoded.
fn refresh(known: &mut Option<String>, value: &Text) -> bool {
    if value.as_written().is_empty() || known.as_deref().map(str::as_bytes) == Some(value.as_written()) {
        return false;
    }
    let cleaned = Some(text::excerpt(&value.decode(), 300));
    std::mem::replace(known, cleaned) != *known
}
