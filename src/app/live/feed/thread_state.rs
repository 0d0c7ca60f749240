//! The detail behind a thread's phase: the calls that are open, and the request that is under way.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::call_clock::CallClock;
use super::entry::{FeedEntry, FeedKind};
use super::failures::{FailureStreaks, LOOP_FAILURES};
use crate::app::live::state_file::{DIALOG, QUESTION};
use crate::system::time::Millis;
use crate::transcript::ToolName;

/// This is more calls than any reply makes at once. It bounds memory for a transcript whose calls never get results.
const MAX_OPEN_CALLS: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OpenCall {
    pub id: String,
    pub tool: String,
    pub summary: String,
    pub clock: CallClock,
}

impl OpenCall {
    pub fn name(&self) -> ToolName<'_> {
        ToolName::new(&self.tool)
    }

    /// The same for each call that has this tool and summary.
    fn key(&self) -> u64 {
        xxh3_64_with_seed(self.summary.as_bytes(), xxh3_64(self.tool.as_bytes()))
    }

    /// When it began to run, or else when it was made.
    pub fn since(&self) -> Millis {
        self.clock.started_at.unwrap_or(self.clock.called_at)
    }

    pub fn has_started(&self) -> bool {
        self.clock.started_at.is_some()
    }

    pub fn launches_agent(&self) -> bool {
        self.name().launches_agent()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Doing {
    Call(OpenCall),
    /// The thread waits for the model. In an interactive session, Claude Code records a retry only as one more request.
    Thinking {
        since: Millis,
        attempt: u32,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ThreadState {
    open_calls: Vec<OpenCall>,
    request: Option<(Millis, u32)>,
    pub first_prompt: Option<String>,
    /// How the last turn ended: its reply, its error, or that it was interrupted.
    pub last_word: Option<String>,
    /// Whether the last entry that is shown was the refusal of a call.
    was_refused: bool,
    failures: FailureStreaks,
    /// The call that keeps failing, and how often it has.
    pub looping: Option<(OpenCall, usize)>,
}

impl ThreadState {
    /// Updates the state with the next entry. For a tool result, it also fills in the entry's tool and duration.
    pub(super) fn observe(&mut self, event: &mut FeedEntry) {
        if event.kind == FeedKind::Prompt && self.first_prompt.is_none() {
            self.first_prompt = Some(event.text.clone());
        }
        // Claude Code ends the turn after a refusal just as after an interruption.
        if event.kind == FeedKind::Interruption && self.was_refused {
            event.text = "refused".to_owned();
        }
        self.was_refused &= !event.is_shown();
        match event.kind {
            FeedKind::Prompt | FeedKind::Message { .. } => {
                self.last_word = None;
                self.looping = None;
            }
            FeedKind::Reply | FeedKind::Error | FeedKind::Interruption => self.last_word = Some(event.text.clone()),
            _ => {}
        }
        match &mut event.kind {
            FeedKind::Request => {
                self.request = Some(self.request.map_or((event.time, 1), |(since, attempt)| (since, attempt + 1)))
            }
            FeedKind::ToolCall { tool, call_id, .. } => {
                self.request = None;
                self.open_calls.drain(..self.open_calls.len().saturating_sub(MAX_OPEN_CALLS));
                let (id, tool, summary) = (call_id.clone(), tool.clone(), event.text.clone());
                self.open_calls.push(OpenCall { id, tool, summary, clock: CallClock::new(event.time) });
            }
            FeedKind::Permitted { call_id } => {
                for call in self.open_calls.iter_mut().filter(|call| call.id == *call_id) {
                    call.clock.started_at = Some(event.time);
                }
            }
            FeedKind::ToolResult { call_id, tool, times, is_error, is_refused, permission } => {
                self.was_refused = *is_refused;
                let answered = self.open_calls.extract_if(.., |call| call.id == *call_id).next();
                if let Some(call) = answered {
                    self.note_outcome(&call, *is_error);
                    *tool = Some(call.tool);
                    **times = call.clock.finish(event.time, *permission, *is_refused);
                }
                for call in &mut self.open_calls {
                    call.clock.note_other_result(event.time);
                }
            }
            FeedKind::Reply | FeedKind::Thinking => self.request = None,
            // The line that starts a request or a call can reach the disk before the prompt that led to it. So only the
            // calls and the request that began no later than this entry are closed.
            FeedKind::Prompt | FeedKind::Interruption | FeedKind::Error | FeedKind::TurnEnd => {
                self.open_calls.retain(|call| call.clock.called_at > event.time);
                self.request = self.request.filter(|(since, _)| *since > event.time);
            }
            _ => {}
        }
    }

    fn note_outcome(&mut self, call: &OpenCall, is_error: bool) {
        let failures = self.failures.note(call.key(), FailureStreaks::is_edit(&call.tool), is_error);
        if failures >= LOOP_FAILURES {
            self.looping = Some((call.clone(), failures));
        }
        self.looping.take_if(|(call, _)| !self.failures.is_failing(call.key()));
    }

    pub fn open_calls(&self) -> Vec<OpenCall> {
        self.open_calls.clone()
    }

    pub fn doing(&self) -> Option<Doing> {
        let call = self.open_calls.iter().find(|call| !call.launches_agent()).or(self.open_calls.first());
        call.cloned().map(Doing::Call).or(self.request.map(|(since, attempt)| Doing::Thinking { since, attempt }))
    }

    /// The call that the user would be asked about. A transcript shows it only as a call with no result.
    pub fn awaited_call(&self, waiting_for: &str) -> Option<&OpenCall> {
        let mut calls = self.open_calls.iter();
        match waiting_for {
            DIALOG => None,
            QUESTION => calls.find(|call| call.name().asks_the_user() || call.name().is_mcp()),
            _ => calls.filter(|call| !call.has_started()).min_by_key(|call| call.launches_agent()),
        }
    }
}
