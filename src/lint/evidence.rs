//! What transcripts recorded of a hook, and how much of that still tells of the hook as it is now.

use std::fs::Metadata;
use std::time::UNIX_EPOCH;

use super::checked::Checked;
use crate::Setup;
use crate::system::time::Millis;

/// Older runs say little about a hook that has left no record since.
const RECENT: Millis = 14 * 24 * 60 * 60 * 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    /// It succeeded, or blocked on purpose.
    Answered,
    Failed,
    Discarded,
    TimedOut,
}

/// Runs of one thread that ended alike.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Batch {
    pub ending: Ending,
    pub count: u64,
    pub latest: Millis,
    pub mean_duration: Option<Millis>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Record<'a> {
    pub batches: &'a [Batch],
    pub last_error: Option<&'a str>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence<'a> {
    /// In the order of the setup's hooks.
    pub records: &'a [Record<'a>],
    pub now: Millis,
}

/// The batches of one hook that are recent, and later than the last change to its scripts.
pub(super) struct Current<'a> {
    pub checked: Checked<'a>,
    pub last_error: Option<&'a str>,
    batches: Vec<&'a Batch>,
}

impl<'a> Current<'a> {
    pub fn ended(&self, ending: Ending) -> impl Iterator<Item = &'a Batch> {
        self.batches.iter().copied().filter(move |batch| batch.ending == ending)
    }

    pub fn count(&self, ending: Ending) -> usize {
        self.ended(ending).map(|batch| batch.count as usize).sum()
    }

    /// Whether it has answered more often since it last ended this way than it ended this way.
    pub fn has_recovered_from(&self, ending: Ending) -> bool {
        let last = self.ended(ending).map(|batch| batch.latest).max();
        let later = self.ended(Ending::Answered).filter(|batch| Some(batch.latest) > last);
        later.map(|batch| batch.count as usize).sum::<usize>() >= self.count(ending)
    }
}

impl<'a> Evidence<'a> {
    pub(super) fn current_runs(self, hooks: &[Checked<'a>], setup: &Setup) -> impl Iterator<Item = Current<'a>> {
        hooks.iter().filter_map(move |&checked| {
            let Record { batches, last_error } = *self.records.get(checked.index)?;
            batches.first()?;
            // `chmod`, and a program's installation, leave the time of modification as it was.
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
            Some(Current {
                checked,
                last_error,
                batches: batches.iter().filter(|batch| batch.latest >= since).collect(),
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
