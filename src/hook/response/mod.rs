//! Typed answers. Each event's type offers only the answers that the event accepts.

mod answer;
mod particular;
mod shared;

use std::marker::PhantomData;

pub(super) use answer::Answer;
pub use answer::Output;
use serde_json::{Value, json};
#[cfg(test)]
pub(super) use shared::ACCEPTED;

use super::event::{self, EventType, with_all_events};

/// An answer to the event `E`, from that event's `respond`. It has methods only for what `E` accepts.
///
/// The default is neutral: it prints nothing, and Claude Code goes on as if there were no hook. Chained calls combine
/// as the answers of separate hooks do, so a denial is never undone by a later `allow`.
///
/// ```
/// use cch_top::hook::{Response, event::PreToolUse};
///
/// let answer = Response::<PreToolUse>::default().deny("Not on Fridays").to_json().unwrap();
/// assert_eq!(answer["hookSpecificOutput"]["hookEventName"], "PreToolUse");
/// ```
///
/// An answer that Claude Code would drop does not compile:
///
/// ```compile_fail,E0599
/// # use cch_top::hook::{Response, event::PostToolUse};
/// Response::<PostToolUse>::default().deny("Too late");
/// ```
///
/// ```compile_fail,E0599
/// # use cch_top::hook::{Response, event::SessionEnd};
/// Response::<SessionEnd>::default().add_context("Nobody is listening");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an answer does nothing until it is returned"]
pub struct Response<E> {
    pub(super) answer: Answer,
    event: PhantomData<fn(E)>,
}

impl<E: EventType> Default for Response<E> {
    fn default() -> Self {
        Self { answer: Answer::default(), event: PhantomData }
    }
}

impl<E: EventType> Response<E> {
    fn with(mut self, more: Answer) -> Self {
        self.answer.merge(more);
        self
    }

    fn stopping(self, reason: String) -> Self {
        let stopped = self.with(Answer::top(json!({"continue": false, "stopReason": reason})));
        // Without a denial, Claude Code would run the call before it stops.
        let denial = json!({"permissionDecision": "deny", "permissionDecisionReason": reason});
        if E::NAME == "PreToolUse" { stopped.with(Answer::specific(denial)) } else { stopped }
    }

    /// The body that an http hook replies with. `None` for an answer that only exit status 2 can give.
    pub fn to_json(&self) -> Option<Value> {
        self.answer.refusal.is_none().then(|| self.answer.to_json(E::NAME))
    }

    /// What a command hook prints, and its exit status.
    pub fn output(&self) -> Output {
        self.answer.output(E::NAME)
    }

    fn with_terminal_sequence(self, sequence: String) -> Self {
        self.with(Answer::top(json!({"terminalSequence": sequence})))
    }
}

macro_rules! respond_methods {
    ($($name:ident)*) => {$(
        impl event::$name {
            /// A neutral answer, to add to. Left as it is, it changes nothing.
            pub fn respond(&self) -> Response<Self> {
                Response::default()
            }
        }
    )*};
}

with_all_events!(respond_methods);
