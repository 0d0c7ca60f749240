//! The hook runs that transcripts recorded, and which of them still apply to the hook as it is now.

use std::fs::Metadata;
use std::time::UNIX_EPOCH;

use super::checked::CheckedHook;
use crate::Setup;
use crate::system::time::Millis;
use crate::transcript::{HookOutcome, HookTally};

/// Older runs say little about a hook that has left no record since.
pub(crate) const RECENT: Millis = 14 * 24 * 60 * 60 * 1000;

/// The recorded runs of one configured hook.
#[derive(Clone, Copy, Default)]
pub(crate) struct RecordedRuns<'a> {
    pub tallies: &'a [HookTally],
    pub last_error: Option<&'a str>,
    /// Since its last failure it has been due to fire, and left no error.
    pub has_run_quietly: bool,
}

/// The time that the hooks of one event add to the calls of one tool, going by the gaps around those calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct HookDelay {
    pub event: &'static str,
    pub tool: String,
    /// The indices of the hooks that were due to fire.
    pub hooks: Vec<usize>,
    pub typical: Millis,
    /// The calls that were held up in the last week, and for how long in all.
    pub calls: usize,
    pub total: Millis,
}

impl HookDelay {
    pub fn describe(&self) -> String {
        let total = match self.total / 1000 {
            seconds @ ..120 => crate::text::count(seconds as usize, "second"),
            seconds => crate::text::count((seconds as usize + 30) / 60, "minute"),
        };
        let (seconds, tool) = (self.typical as f64 / 1000.0, crate::transcript::ToolName::new(&self.tool));
        format!("{} hooks add {seconds:.1}s to each {tool} call, {total} this week", self.event)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence<'a> {
    pub delays: &'a [HookDelay],
    /// In the order of the setup's hooks.
    pub runs: &'a [RecordedRuns<'a>],
    pub now: Millis,
}

/// The runs of one hook that are recent, and later than the last change to its scripts.
pub(super) struct CurrentRuns<'a> {
    pub checked: CheckedHook<'a>,
    pub last_error: Option<&'a str>,
    has_run_quietly: bool,
    tallies: Vec<&'a HookTally>,
}

impl<'a> CurrentRuns<'a> {
    pub fn ended(&self, outcome: HookOutcome) -> impl Iterator<Item = &'a HookTally> {
        self.tallies.iter().copied().filter(move |tally| tally.latest.outcome == outcome)
    }

    /// The runs that succeeded, or blocked on purpose.
    pub fn answered(&self) -> impl Iterator<Item = &'a HookTally> {
        self.tallies.iter().copied().filter(|tally| tally.latest.outcome.is_answer())
    }

    pub fn count(&self, outcome: HookOutcome) -> usize {
        self.ended(outcome).map(|tally| tally.count as usize).sum()
    }

    /// Whether no run had this outcome, or the last such run was followed by one that went well.
    pub fn has_recovered_from(&self, outcome: HookOutcome) -> bool {
        let last = self.ended(outcome).map(|tally| tally.latest.time).max();
        last.is_none() || self.has_run_quietly || self.answered().any(|tally| Some(tally.latest.time) > last)
    }
}

impl<'a> Evidence<'a> {
    pub(super) fn current_runs(
        self,
        hooks: &[CheckedHook<'a>],
        setup: &Setup,
    ) -> impl Iterator<Item = CurrentRuns<'a>> {
        hooks.iter().filter_map(move |&checked| {
            let RecordedRuns { tallies, last_error, has_run_quietly } = *self.runs.get(checked.index)?;
            tallies.first()?;
            // These errors can be fixed by `chmod` or by installing a program, and neither updates the modification
            // time.
            let could_not_start = last_error.is_some_and(|error| {
                ["Permission denied", "not found", "ENOENT", "EACCES"].iter().any(|words| error.contains(words))
            });
            let files = setup.launches(checked.index).iter().flat_map(|launch| match &launch.path {
                Some(script) => vec![script.clone()],
                None if last_error.is_some_and(|error| error.contains(&format!("{}: not found", launch.name))) => {
                    setup.program_candidates(&launch.name).unwrap_or_default()
                }
                None => Vec::new(),
            });
            let changes = files.filter_map(|file| changed_at(&file.metadata().ok()?, could_not_start));
            let since = changes.fold(self.now - RECENT, Millis::max);
            Some(CurrentRuns {
                checked,
                last_error,
                has_run_quietly,
                tallies: tallies.iter().filter(|tally| tally.latest.time >= since).collect(),
            })
        })
    }
}

fn changed_at(file: &Metadata, counts_mode: bool) -> Option<Millis> {
    if counts_mode {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            return Some(file.ctime() * 1000 + file.ctime_nsec() / 1_000_000);
        }
    }
    file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
}
