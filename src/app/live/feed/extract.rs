//! Turns the events of a line into entries of the feed.

use std::path::Path;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::entry::{FeedEntry, FeedKind, LinePlace};
use crate::app::live::call_summary;
use crate::text::{self, secret, secret::KnownSecrets};
use crate::transcript::{AgentState, HookText, Line, LineOrigin, Phase, Text, ToolUse, TranscriptEvent};

const NAME_COLUMNS: usize = 200;

pub(crate) struct EntryExtractor<'a> {
    pub path: &'a Arc<Path>,
    /// The working directory, which is used to shorten paths in calls. It is passed in because not every line has one.
    pub cwd: &'a str,
    /// The maximum width of an entry's text. With 0, results and replies are not even decoded.
    pub columns: usize,
    pub secrets: &'a KnownSecrets,
}

impl EntryExtractor<'_> {
    pub fn entries(&self, line: &Line, origin: &LineOrigin) -> Vec<FeedEntry> {
        self.visit_entries(line, origin, |_, _| {})
    }

    /// Also shows each entry to `visit`, with the event that it was made from.
    pub fn visit_entries(
        &self,
        line: &Line,
        origin: &LineOrigin,
        mut visit: impl FnMut(&FeedEntry, &TranscriptEvent),
    ) -> Vec<FeedEntry> {
        let mut entries = Vec::new();
        let mut phase = None;
        line.for_each_event(origin, |event| {
            phase = Phase::after(&event).or(phase);
            let earlier_entries = entries.len();
            let mut add = |shared_id: Option<u64>, (kind, text)| {
                let id = shared_id.unwrap_or_else(|| FeedEntry::id_in(line, entries.len()));
                let place = LinePlace { path: self.path.clone(), offset: line.range().start, end: line.range().end };
                entries.push(FeedEntry {
                    id,
                    time: origin.time,
                    thread: origin.thread.clone(),
                    place,
                    phase,
                    text,
                    lacks_text: !self.wants_text(),
                    kind,
                });
            };
            // Two lines can describe the same call or hook run. Their entries get the same id, so only one is shown.
            match &event {
                TranscriptEvent::ToolCall(call) => add(id_of(call), self.call(call)),
                TranscriptEvent::CallStarted(call) => {
                    add(id_of(call), self.call(call));
                    add(None, (FeedKind::Permitted { call_id: call.id.decode().into_owned() }, String::new()));
                }
                TranscriptEvent::HookRun(run, text) => {
                    let mut run = run.clone();
                    run.name = self.excerpt(&run.name, NAME_COLUMNS).into();
                    let handler = text.handler.non_empty().map(|handler| self.excerpt(&handler, self.columns));
                    let output = self.if_text_is_wanted(|| self.excerpt(&masked_output(text), self.columns));
                    add(Some(run.key), (FeedKind::Hook { run, handler }, output));
                }
                TranscriptEvent::AgentProgress(progress) => {
                    add(None, (FeedKind::Progress { calls: progress.calls }, String::new()));
                    if let Some(entry) = entries.last_mut() {
                        let LineOrigin { thread, time, .. } = origin.of_subagent(&progress.agent_id, progress.time);
                        (entry.thread, entry.time) = (thread, time);
                        entry.phase = Some(if progress.calls > 0 { Phase::Calling } else { Phase::Thinking });
                    }
                }
                other => {
                    if let Some(shown) = self.kind_and_text(other) {
                        add(None, shown);
                    }
                }
            }
            for entry in &entries[earlier_entries..] {
                visit(entry, &event);
            }
        });
        entries
    }

    /// `None` for an event that the feed has no use for.
    fn kind_and_text(&self, event: &TranscriptEvent) -> Option<(FeedKind, String)> {
        // Text that starts with white space or an escape may be blank, which only decoding it shows.
        let is_left_out =
            |text: &Text| !self.wants_text() && text.as_written().first().is_some_and(u8::is_ascii_alphanumeric);
        let (kind, text) = match event {
            TranscriptEvent::Reply(text) if is_left_out(text) => return Some((FeedKind::Reply, String::new())),
            TranscriptEvent::Thinking(text) if is_left_out(text) => return Some((FeedKind::Thinking, String::new())),
            TranscriptEvent::Prompt(text) => (FeedKind::Prompt, text.decode()),
            TranscriptEvent::Reply(text) => (FeedKind::Reply, text.decode()),
            TranscriptEvent::Thinking(text) => (FeedKind::Thinking, text.decode()),
            TranscriptEvent::ApiError(text) => (FeedKind::Error, text.decode()),
            TranscriptEvent::Command(text) | TranscriptEvent::LocalCommand(text) | TranscriptEvent::Notice(text) => {
                (FeedKind::Notice, text.decode())
            }
            TranscriptEvent::Interruption => (FeedKind::Interruption, "interrupted".into()),
            TranscriptEvent::RequestStarted => (FeedKind::Request, "".into()),
            TranscriptEvent::TurnEnded => (FeedKind::TurnEnd, "".into()),
            TranscriptEvent::ToolResult(result) => {
                let kind = FeedKind::ToolResult {
                    call_id: result.call_id.decode().into_owned(),
                    tool: None,
                    times: Box::default(),
                    is_error: result.is_error,
                    is_refused: result.is_refused,
                    permission: result.permission,
                };
                (kind, self.if_text_is_wanted(|| result.content.decode()))
            }
            TranscriptEvent::TeamMessage { from, text } => {
                (FeedKind::Message { from: self.excerpt(&from.decode(), NAME_COLUMNS) }, text.decode())
            }
            TranscriptEvent::TaskEnded(end) => {
                let task_id = self.excerpt(&end.task_id.decode(), NAME_COLUMNS);
                (FeedKind::TaskEnd { task_id, state: end.state.unwrap_or(AgentState::Unknown) }, end.summary.decode())
            }
            TranscriptEvent::Compaction(compaction) => (
                FeedKind::Compaction { tokens_before: compaction.tokens_before, tokens_after: compaction.tokens_after },
                compaction.trigger.as_deref().unwrap_or_default().into(),
            ),
            TranscriptEvent::Retry { attempt, max_attempts, cause } => {
                let cause = cause.non_empty().unwrap_or_else(|| "no answer".to_owned());
                (FeedKind::Retry, format!("retry {attempt} of {max_attempts}: {cause}").into())
            }
            _ => return None,
        };
        let is_only_text = matches!(kind, FeedKind::Reply | FeedKind::Thinking | FeedKind::Error | FeedKind::Notice);
        (!is_only_text || !text.trim().is_empty()).then(|| (kind, self.excerpt(&text, self.columns)))
    }

    fn call(&self, call: &ToolUse) -> (FeedKind, String) {
        let tool = self.excerpt(call.name().as_str(), NAME_COLUMNS);
        let text = self.if_text_is_wanted(|| call_summary::summarise(call, self.cwd, self.columns, self.secrets));
        (FeedKind::ToolCall { tool, call_id: call.id.decode().into_owned(), result: None }, text)
    }

    fn wants_text(&self) -> bool {
        self.columns > 0
    }

    fn if_text_is_wanted<T: Default>(&self, make: impl FnOnce() -> T) -> T {
        if self.wants_text() { make() } else { T::default() }
    }

    fn excerpt(&self, text: &str, columns: usize) -> String {
        if columns == 0 { String::new() } else { text::excerpt_without(self.secrets, text, columns) }
    }
}

fn id_of(call: &ToolUse) -> Option<u64> {
    Some(call.id.as_written()).filter(|id| !id.is_empty()).map(xxh3_64)
}

/// Returns a hook's output, with any secret that appears in the hook's command masked.
pub(crate) fn masked_output(text: &HookText) -> String {
    let output = text.output.decode();
    let masked = secret::mask_output(&output, &text.handler.decode());
    masked.trim_start_matches("Failed with non-blocking status code: ").to_owned()
}
