//! Hook runs as history keeps them: outcome, time and a hash of the command, but no text.

use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::app::history::hook_run::{HookRun, Outcome, Trace};
use crate::system::time::Millis;
use crate::transcript::Thread;

/// Stands for the handler of a run. The values are stored in `history.db`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HandlerKey(pub u64);

impl HandlerKey {
    pub const UNKNOWN: Self = Self(0);
    pub const ASYNC: Self = Self(1);

    /// By its port if it has one, since an error gives the address that a name like `localhost` resolved to.
    pub fn unreachable(address: &str) -> Self {
        Self(!xxh3_64(address.rsplit(':').next().unwrap_or(address).as_bytes()))
    }

    pub fn named(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StoredHookRun {
    pub key: u64,
    pub thread: Arc<Thread>,
    pub name: Arc<str>,
    pub handler: HandlerKey,
    pub outcome: Outcome,
    pub time: Millis,
    pub duration: Option<u32>,
    /// Where its record starts in the thread's transcript, from which its output can be read again.
    pub offset: u64,
}

impl StoredHookRun {
    pub(crate) fn new(run: &HookRun, name: Arc<str>, thread: &Arc<Thread>, time: Millis, offset: u64) -> Self {
        let handler = match &run.trace {
            Trace::Named(text) => HandlerKey::named(text),
            Trace::Async => HandlerKey::ASYNC,
            Trace::Unreachable(address) => HandlerKey::unreachable(address),
            Trace::Nothing => HandlerKey::UNKNOWN,
        };
        let duration = run.duration.and_then(|duration| duration.try_into().ok());
        Self { key: run.key, thread: thread.clone(), name, handler, outcome: run.outcome, time, duration, offset }
    }

    /// Takes in another record of the same run.
    pub fn absorb(&mut self, other: Self) {
        let duration = self.duration.max(other.duration);
        if other.outcome > self.outcome {
            *self = other;
        }
        self.duration = duration;
    }
}

/// The runs of one handler in one thread that ended alike.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HookTally {
    pub count: u64,
    /// How many of them recorded a duration, and its sum.
    pub timed: u64,
    pub total_duration: Millis,
    pub latest: StoredHookRun,
}

#[derive(Default)]
pub(crate) struct HookTallies(HashMap<Likeness, HookTally>);

/// Thread, name, handler, outcome, and the duration of a cancelled run.
type Likeness = (Arc<Thread>, Arc<str>, HandlerKey, Outcome, Option<u32>);

impl HookTallies {
    pub fn add(&mut self, run: &StoredHookRun) {
        // Only its duration tells whether a cancelled run had timed out.
        let duration = run.duration.filter(|_| run.outcome == Outcome::Cancelled);
        let tally = self.0.entry((run.thread.clone(), run.name.clone(), run.handler, run.outcome, duration));
        let tally = tally.or_insert_with(|| HookTally { count: 0, timed: 0, total_duration: 0, latest: run.clone() });
        tally.count += 1;
        tally.timed += u64::from(run.duration.is_some());
        tally.total_duration += Millis::from(run.duration.unwrap_or(0));
        if run.time > tally.latest.time {
            tally.latest = run.clone();
        }
    }

    pub fn finish(self) -> impl Iterator<Item = HookTally> {
        self.0.into_values()
    }
}
