//! Reads transcripts into history, a step at a time.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::Inputs;
use super::snapshot::Progress;
use super::watches::Watches;
use crate::app::history::Depth;
use crate::app::history::{History, Selection, Update};
use crate::transcript::TranscriptFile;

/// The first step is small, so that the newest sessions show at once. Steps then grow, since large ones are faster.
const FIRST_STEP_BYTES: u64 = 4 << 20;
const LARGEST_STEP_BYTES: u64 = 128 << 20;

#[derive(Default)]
pub(super) struct Chores {
    pub paths: BTreeSet<PathBuf>,
    pub sweep: bool,
    /// Try again what has failed.
    pub retry: bool,
    /// For when no one watches the steps, each of which sums up a growing session again.
    pub read_all: bool,
}

pub(super) struct HistoryUpdate {
    /// Every file there is, after a sweep.
    pub all_files: Option<Vec<TranscriptFile>>,
    pub update: Update,
    pub progress: Progress,
}

pub(super) struct HistoryJob {
    inputs: Arc<Inputs>,
    watches: Option<Watches>,
    /// Opened by the first step, since that can wait for a lock.
    history: Option<History>,
    revision: Option<i64>,
    step_bytes: u64,
    backlog_bytes: u64,
    progress: Progress,
}

impl HistoryJob {
    pub fn new(inputs: Arc<Inputs>, watches: Option<Watches>) -> Self {
        Self {
            inputs,
            watches,
            history: None,
            revision: None,
            step_bytes: FIRST_STEP_BYTES,
            backlog_bytes: 0,
            progress: Progress::default(),
        }
    }

    pub fn has_backlog(&self) -> bool {
        self.backlog_bytes > 0
    }

    pub fn is_polling(&self) -> bool {
        self.watches.as_ref().is_some_and(|watches| watches.warning().is_some())
    }

    pub fn step(&mut self, chores: Chores) -> Option<HistoryUpdate> {
        self.watches.iter_mut().filter(|_| chores.retry).for_each(Watches::retry);
        let folders_changed =
            self.watches.as_mut().is_some_and(|watches| watches.keep_on_sessions(&self.inputs.config_dirs));
        let is_sweep = chores.sweep || folders_changed || self.history.is_none();
        let history = self.history.get_or_insert_with(|| {
            History::open(
                &self.inputs.config_dirs,
                self.inputs.store.as_deref(),
                Depth::Everything,
                self.inputs.secrets.clone(),
            )
        });
        let all_files = is_sweep.then(|| history.look_everywhere());
        chores.paths.iter().filter(|_| !is_sweep).for_each(|path| drop(history.look_at(path)));

        let unread_before = history.unread_bytes();
        if unread_before == 0 && !is_sweep {
            return None;
        }
        if chores.read_all {
            history.catch_up(|_| {});
        } else {
            history.read_some(self.step_bytes);
            history.save();
        }
        // Another process may have changed the store, so a sweep asks even if it read nothing.
        let is_due = unread_before > 0 || self.revision.is_none() || history.is_stored();
        let update = is_due.then(|| history.histories(self.revision.map_or(Selection::All, Selection::ChangedSince)));
        self.revision = update.as_ref().map(|update| update.revision).or(self.revision);

        let unread = history.unread_bytes();
        (self.backlog_bytes, self.step_bytes) = match unread {
            0 => (0, FIRST_STEP_BYTES),
            _ => (self.backlog_bytes.max(unread_before).max(unread), (self.step_bytes * 4).min(LARGEST_STEP_BYTES)),
        };
        let polling = self.watches.as_ref().and_then(Watches::warning);
        self.progress = Progress {
            has_begun: true,
            percent: (unread > 0).then(|| ((self.backlog_bytes - unread) * 100 / self.backlog_bytes).min(99)),
            skipped_lines: history.skipped_lines(),
            warnings: polling.into_iter().chain(history.warnings()).collect(),
        };
        Some(HistoryUpdate { all_files, update: update.unwrap_or_default(), progress: self.progress.clone() })
    }
}
