//! The detail behind a thread's phase: the calls that are open, and the request that is under way.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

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
    pub since: Millis,
    is_permitted: bool,
}

impl OpenCall {
    pub fn name(&self) -> ToolName<'_> {
        ToolName::new(&self.tool)
    }

    /// The same for each call that has this tool and summary.
    fn key(&self) -> u64 {
        xxh3_64_with_seed(self.summary.as_bytes(), xxh3_64(self.tool.as_bytes()))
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
        match event.kind {
            FeedKind::Prompt => {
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
                self.open_calls.push(OpenCall { id, tool, summary, since: event.time, is_permitted: false });
            }
            FeedKind::Permitted { call_id } => {
                for call in self.open_calls.iter_mut().filter(|call| call.id == *call_id) {
                    call.is_permitted = true;
                }
            }
            FeedKind::ToolResult { call_id, tool, duration_ms, is_error } => {
                let answered = self.open_calls.extract_if(.., |call| call.id == *call_id).next();
                if let Some(call) = answered {
                    self.note_outcome(&call, *is_error);
                    *tool = Some(call.tool);
                    *duration_ms = Some((event.time - call.since).max(0));
                }
            }
            FeedKind::Reply | FeedKind::Thinking => self.request = None,
            // The line that starts a request or a call can reach the disk before the prompt that led to it. So only the
            // calls and the request that began no later than this entry are closed.
            FeedKind::Prompt | FeedKind::Interruption | FeedKind::Error | FeedKind::TurnEnd => {
                self.open_calls.retain(|call| call.since > event.time);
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

    pub fn open_calls(&self) -> Vec<String> {
        self.open_calls.iter().map(|call| call.id.clone()).collect()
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
            _ => calls.filter(|call| !call.is_permitted).min_by_key(|call| call.launches_agent()),
        }
    }
}
