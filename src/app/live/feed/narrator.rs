//! Turns a line into the events that it tells of.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::event::FeedKind;
use crate::app::history::hook_run::{HookRun, Trace};
use crate::app::history::said::Said;
use crate::app::history::summary::AgentState;
use crate::app::live::call_summary;
use crate::text;
use crate::text::json::Json;
use crate::text::secret::KnownSecrets;
use crate::transcript::{Block, BlockKind, Line, Record};

/// An event, before it is known where and whose it is.
pub(super) struct Told {
    pub id: u64,
    pub text: String,
    pub kind: FeedKind,
}

struct Narrator<'a, 'line> {
    record: &'a Record<'line>,
    cwd: &'a str,
    columns: usize,
    secrets: &'a KnownSecrets,
    told: Vec<Told>,
}

/// `columns` caps each event's text. `cwd` shortens paths, and is given since not every line has it.
pub(super) fn narrate(line: &Line, cwd: &str, columns: usize, secrets: &KnownSecrets) -> Vec<Told> {
    let record = &line.record;
    let mut narrator = Narrator { record, cwd, columns, secrets, told: Vec::new() };
    HookRun::all_in(record).iter().for_each(|run| narrator.hook(run));
    match record.kind.word() {
        b"assistant" => record.message.blocks.iter().for_each(|block| narrator.reply(block)),
        b"user" => record.message.blocks.iter().for_each(|block| narrator.user(block)),
        b"system" => narrator.system(line),
        b"attachment" => narrator.attachment(),
        b"api-request" => narrator.tell(FeedKind::Request, ""),
        b"call-started" => {
            let [call_id, name, input] = record.whole.fields(["toolUseId", "name", "input"]);
            narrator.call(call_id, name, input);
            narrator.tell(FeedKind::Permitted { call_id: call_id.string().unwrap_or_default() }, "");
        }
        _ => {}
    }
    narrator.told
}

impl Narrator<'_, '_> {
    fn tell(&mut self, kind: FeedKind, text: &str) {
        let id = xxh3_64_with_seed(self.record.whole.raw(), self.told.len() as u64);
        self.tell_as(id, kind, text);
    }

    /// For what two records tell of: the same id makes it show once.
    fn tell_as(&mut self, id: u64, kind: FeedKind, text: &str) {
        self.told.push(Told { id, text: text::excerpt_without(self.secrets, text, self.columns), kind });
    }

    fn reply(&mut self, block: &Block) {
        let kind = match block.kind {
            BlockKind::ToolUse => return self.call(block.call_id, block.name, block.body),
            BlockKind::Text if self.record.is_api_error => FeedKind::Error,
            BlockKind::Text if self.record.is_synthetic() => FeedKind::Notice,
            BlockKind::Text => FeedKind::Reply,
            BlockKind::Thinking => FeedKind::Thinking,
            BlockKind::ToolResult | BlockKind::Other => return,
        };
        if let Some(text) = block.body.text().filter(|text| !text.trim().is_empty()) {
            self.tell(kind, &text);
        }
    }

    fn call(&mut self, id: Json, name: Json, input: Json) {
        let tool = text::excerpt_without(self.secrets, &name.text().unwrap_or_default(), 200);
        let text = call_summary::summarise(&tool, input, self.cwd, self.columns, self.secrets);
        let kind = FeedKind::ToolCall { tool, call_id: id.string().unwrap_or_default(), result: None };
        let id = xxh3_64(if id.is_present() { id } else { self.record.whole }.raw());
        self.told.push(Told { id, text, kind });
    }

    fn user(&mut self, block: &Block) {
        if block.kind == BlockKind::ToolResult {
            let call_id = block.call_id.string().unwrap_or_default();
            let kind = FeedKind::ToolResult { call_id, tool: None, duration_ms: None, is_error: block.is_error };
            self.tell(kind, &block.result_text());
        } else if block.kind == BlockKind::Text && !self.record.is_meta {
            self.said(block.body);
        }
    }

    fn said(&mut self, body: Json) {
        match Said::of(&body.text().unwrap_or_default()) {
            Said::Prompt(prompt) => self.tell(FeedKind::Prompt, prompt),
            Said::Command(command) => self.tell(FeedKind::Notice, &command),
            Said::Interruption => self.tell(FeedKind::Interruption, "interrupted"),
            Said::Notification(ended) => {
                let state = ended.state.unwrap_or(AgentState::Unknown);
                self.tell(
                    FeedKind::TaskEnd { task_id: text::excerpt_without(self.secrets, ended.task, 200), state },
                    ended.summary,
                );
            }
            Said::Machinery => {}
        }
    }

    fn hook(&mut self, run: &HookRun) {
        let handler = match &run.trace {
            Trace::Named(command) => Some(text::excerpt_without(self.secrets, command, self.columns)),
            _ => None,
        };
        let event = text::excerpt_without(self.secrets, &run.name, 200);
        let kind = FeedKind::Hook {
            event,
            handler,
            outcome: run.outcome,
            exit_code: run.exit_code,
            duration_ms: run.duration,
        };
        self.tell_as(run.key, kind, &run.output());
    }

    fn system(&mut self, line: &Line) {
        let [subtype, content, error, attempt, attempts] =
            self.record.whole.fields(["subtype", "content", "error", "retryAttempt", "maxRetries"]);
        match subtype.word() {
            b"turn_duration" => self.tell(FeedKind::TurnEnd, ""),
            b"local_command" => self.said_locally(content),
            b"compact_boundary" => {
                let Some(compaction) = line.compaction() else { return };
                let (tokens_before, tokens_after) = (compaction.tokens_before, compaction.tokens_after);
                self.tell(
                    FeedKind::Compaction { tokens_before, tokens_after },
                    &compaction.trigger.unwrap_or_default(),
                );
            }
            b"api_error" => {
                let [formatted, status] = error.fields(["formatted", "status"]);
                let cause = formatted.string().or(status.number().map(|status| status.to_string()));
                let cause = cause.unwrap_or_else(|| "no answer".to_owned());
                self.tell(FeedKind::Retry, &format!("retry {} of {}: {cause}", attempt.counter(), attempts.counter()));
            }
            // A line that tells of a hook's run has been told as that.
            _ if self.told.is_empty() => content.text().into_iter().for_each(|text| self.tell(FeedKind::Notice, &text)),
            _ => {}
        }
    }

    fn said_locally(&mut self, content: Json) {
        if let Said::Command(command) = Said::of(&content.text().unwrap_or_default()) {
            self.tell(FeedKind::Notice, &command);
        }
    }

    fn attachment(&mut self) {
        let [kind, prompt, content] = self.record.attachment.fields(["type", "prompt", "content"]);
        match kind.word() {
            b"queued_command" => self.said(prompt),
            b"hook_system_message" => self.tell(FeedKind::Notice, &content.text().unwrap_or_default()),
            _ => {}
        }
    }
}
