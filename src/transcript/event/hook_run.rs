//! The types that describe a hook's run. The live feed, `history.db` and lint all use them.

use std::sync::Arc;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::text::Text;
use crate::system::time::Millis;
use crate::transcript::thread::Thread;

/// One run of one hook. It holds no command and no output, so it is safe to store.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HookRun {
    /// The event's name, then a colon and the value that the matcher was compared with, as in `PreToolUse:Bash`.
    #[serde(rename = "event")]
    pub name: Arc<str>,
    /// How it ended.
    pub outcome: HookOutcome,
    /// The exit status or the HTTP status, where it was recorded.
    pub exit_code: Option<i32>,
    /// How long the hook ran, in milliseconds, if that was recorded.
    #[serde(rename = "duration_ms")]
    pub duration: Option<u32>,
    /// Identifies the run. The key is the same in every copy of the record, and in the two records of a Stop hook.
    #[serde(skip)]
    pub(crate) key: u64,
    #[serde(skip)]
    pub(crate) handler: HandlerKey,
    #[serde(skip)]
    pub(crate) thread: Arc<Thread>,
    #[serde(skip)]
    pub(crate) time: Millis,
    /// The offset of the run's line in the thread's transcript, so that its output can be read again.
    #[serde(skip)]
    pub(crate) offset: u64,
}

/// The text that goes with a [`HookRun`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HookText<'a> {
    /// The handler's command, URL, prompt or status message. Some records leave it empty.
    pub handler: Text<'a>,
    /// Its error or its reason, or else what it printed.
    pub output: Text<'a>,
}

/// How a hook's run ended.
// When two records describe the same run, the variant that is declared later wins. `history.db` stores the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HookOutcome {
    /// It exited with 0.
    Succeeded = 0,
    /// It was ended early, and the record does not say that the reason was its timeout.
    Cancelled = 1,
    /// It could not be run, or exited with a status that does not block.
    Failed = 2,
    /// It exited with 0, but Claude Code threw its answer away.
    Discarded = 3,
    /// It reached its timeout.
    TimedOut = 4,
    /// It blocked the action.
    Blocked = 5,
}

impl HookOutcome {
    /// A short label to show to the user.
    pub fn name(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
            Self::Discarded => "discarded",
            Self::TimedOut => "timed out",
            Self::Blocked => "blocked",
        }
    }

    /// Whether the hook worked as it was meant to, which includes blocking.
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Succeeded | Self::Blocked)
    }
}

/// A hash of what a record says about its handler. `history.db` stores the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HandlerKey(pub u64);

impl HandlerKey {
    pub const UNKNOWN: Self = Self(0);
    /// The record says only that the handler is async.
    pub const ASYNC: Self = Self(1);

    /// The key of an http hook that could not reach `host:port`. If there is a port, only the port is hashed, because
    /// the error gives the resolved address and not the configured name, such as `localhost`.
    pub fn unreachable(address: &str) -> Self {
        Self(!xxh3_64(address.rsplit(':').next().unwrap_or(address).as_bytes()))
    }

    pub fn named(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }
}

/// Totals for the runs of one handler that had the same outcome.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HookTally {
    /// How many runs there were.
    pub count: u64,
    /// How many of them recorded a duration.
    pub timed: u64,
    /// The sum of those durations, in milliseconds.
    pub total_duration: i64,
    /// The most recent of them.
    pub latest: HookRun,
}

impl HookTally {
    /// A tally of one run.
    pub fn new(run: HookRun) -> Self {
        let (timed, total_duration) = (run.duration.is_some().into(), run.duration.unwrap_or(0).into());
        Self { count: 1, timed, total_duration, latest: run }
    }

    /// Counts another run.
    pub fn add(&mut self, run: &HookRun) {
        self.count += 1;
        self.timed += u64::from(run.duration.is_some());
        self.total_duration += i64::from(run.duration.unwrap_or(0));
        if run.time > self.latest.time {
            self.latest = run.clone();
        }
    }

    /// The mean of the recorded durations, in milliseconds.
    pub fn mean_duration(&self) -> Option<i64> {
        self.total_duration.checked_div(self.timed as i64)
    }
}
