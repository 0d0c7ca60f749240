//! Splits the time between a call and its result.
//!
//! Claude Code records when a call starts to run only for calls of the main thread that can change something. Such calls
//! run one at a time, so one is queued until the result before it. From then to its start, either the user is asked, or
//! PreToolUse hooks run.

use serde::Serialize;

use crate::system::time::Millis;
use crate::transcript::Permission;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CallClock {
    pub called_at: Millis,
    /// When the last call before it ended, or else `called_at`.
    ready_at: Millis,
    pub started_at: Option<Millis>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct CallTimes {
    /// The run alone if `waited` is known, and otherwise all of the call's time. It includes PostToolUse hooks.
    #[serde(rename = "duration_ms")]
    pub duration: Option<Millis>,
    /// All the time before the call started. The next three are the parts of it that can be told.
    #[serde(rename = "waited_ms")]
    pub waited: Option<Millis>,
    #[serde(rename = "queued_ms")]
    pub queued: Option<Millis>,
    #[serde(rename = "permission_ms")]
    pub for_user: Option<Millis>,
    #[serde(rename = "hooks_ms")]
    pub in_hooks: Option<Millis>,
}

impl CallClock {
    pub fn new(called_at: Millis) -> Self {
        Self { called_at, ready_at: called_at, started_at: None }
    }

    /// Call this for each other call of the thread that ends while this one is open.
    pub fn note_other_result(&mut self, time: Millis) {
        if self.started_at.is_none() {
            self.ready_at = self.ready_at.max(time);
        }
    }

    pub fn finish(self, ended_at: Millis, permission: Permission, is_refused: bool) -> CallTimes {
        let since = |start: Millis, end: Millis| (end - start).max(0);
        let Some(started_at) = self.started_at.or(is_refused.then_some(ended_at)) else {
            return CallTimes { duration: Some(since(self.called_at, ended_at)), ..CallTimes::default() };
        };
        let ready_at = self.ready_at.min(started_at);
        let held_up = since(ready_at, started_at);
        CallTimes {
            duration: Some(since(started_at, ended_at)),
            waited: Some(since(self.called_at, started_at)),
            queued: Some(since(self.called_at, ready_at)),
            for_user: (permission == Permission::Asked).then_some(held_up),
            in_hooks: (permission == Permission::Automatic).then_some(held_up),
        }
    }
}
