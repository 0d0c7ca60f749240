//! Counts the hook runs of many threads.

use std::sync::Arc;

use foldhash::HashMap;

use crate::transcript::event::hook_run::HandlerKey;
use crate::transcript::{HookOutcome, HookRun, HookTally, Thread};

impl HookRun {
    /// The event's name, without the value that the matcher was compared with.
    pub(crate) fn event(&self) -> &str {
        self.name.split(':').next().unwrap_or_default()
    }

    /// Whether it failed, timed out or had its answer dropped.
    pub(crate) fn is_failure(&self) -> bool {
        matches!(self.outcome, HookOutcome::Failed | HookOutcome::TimedOut | HookOutcome::Discarded)
    }

    /// Merges in another record of the same run.
    pub(crate) fn absorb(&mut self, other: Self) {
        let duration = self.duration.max(other.duration);
        if other.outcome > self.outcome {
            *self = other;
        }
        self.duration = duration;
    }
}

impl HookOutcome {
    /// All outcomes. The index of each is the number that `history.db` stores for it.
    pub(crate) const ALL: [Self; 6] =
        [Self::Succeeded, Self::Cancelled, Self::Failed, Self::Discarded, Self::TimedOut, Self::Blocked];
}

#[derive(Default)]
pub(crate) struct HookTallies(HashMap<TallyKey, HookTally>);

#[derive(PartialEq, Eq, Hash)]
struct TallyKey {
    thread: Arc<Thread>,
    name: Arc<str>,
    handler: HandlerKey,
    outcome: HookOutcome,
    /// Set only for a cancelled run, because only its duration tells whether it timed out.
    duration: Option<u32>,
}

impl HookTallies {
    pub fn add(&mut self, run: &HookRun) {
        let key = TallyKey {
            thread: run.thread.clone(),
            name: run.name.clone(),
            handler: run.handler,
            outcome: run.outcome,
            duration: run.duration.filter(|_| run.outcome == HookOutcome::Cancelled),
        };
        self.0.entry(key).and_modify(|tally| tally.add(run)).or_insert_with(|| HookTally::new(run.clone()));
    }

    pub fn finish(self) -> impl Iterator<Item = HookTally> {
        self.0.into_values()
    }
}
