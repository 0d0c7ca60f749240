//! Reads transcripts into history, a step at a time.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::inputs::ObserverInputs;
use super::snapshot::ScanProgress;
use super::watches::Watches;
use crate::app::history::{Depth, History, LoadedSessions, Selection};
use crate::app::time::DAY;
use crate::transcript::TranscriptFile;

/// The first step is small, so that the newest sessions show at once. Steps then grow, since large ones are faster.
const FIRST_STEP_BYTES: u64 = 4 << 20;
const LARGEST_STEP_BYTES: u64 = 128 << 20;

#[derive(Default)]
pub(super) struct HistoryWork {
    pub paths: BTreeSet<PathBuf>,
    /// Look at every file, and not only at `paths`.
    pub sweep: bool,
    /// Try again to set the watches that failed.
    pub retry_watches: bool,
    /// Look whether `history.db` was replaced, or can be used again.
    pub check_store: bool,
    /// Read everything in one step. That is faster, because every step adds up the totals of a growing session again.
    pub read_all: bool,
}

pub(crate) struct HistoryUpdate {
    /// The files that were looked at. After a sweep, these are all the files there are.
    pub files: Vec<TranscriptFile>,
    pub is_sweep: bool,
    /// The sessions that changed.
    pub sessions: LoadedSessions,
    /// Why files are polled instead of watched, if they are. It is among the warnings of `progress` too.
    pub polling_warning: Option<String>,
    pub progress: ScanProgress,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    /// The first step does only what the newest sessions need. The second sets the watches, and loads the rest.
    HasRecentSessions,
    Running,
}

pub(super) struct HistoryJob {
    inputs: Arc<ObserverInputs>,
    watches: Option<Watches>,
    history: History,
    revision: Option<i64>,
    stage: Stage,
    step_bytes: u64,
    backlog_bytes: u64,
}

impl HistoryJob {
    pub fn new(inputs: Arc<ObserverInputs>, watches: Option<Watches>) -> Self {
        let history = History::new(&inputs.history_sources(), Depth::Everything);
        Self {
            inputs,
            watches,
            history,
            revision: None,
            stage: Stage::Starting,
            step_bytes: FIRST_STEP_BYTES,
            backlog_bytes: 0,
        }
    }

    /// Carries on with a history that is already open.
    pub fn with_history(self, history: History) -> Self {
        Self { history, ..self }
    }

    pub fn has_backlog(&self) -> bool {
        self.backlog_bytes > 0 || self.stage == Stage::HasRecentSessions
    }

    pub fn is_polling(&self) -> bool {
        self.watches.as_ref().is_some_and(|watches| watches.warning().is_some())
    }

    /// Returns `None` if there was nothing to read.
    pub fn step(&mut self, work: HistoryWork) -> Option<HistoryUpdate> {
        if work.retry_watches
            && let Some(watches) = &mut self.watches
        {
            watches.retry();
        }
        let is_first_look = self.stage == Stage::Starting && self.watches.is_some() && !work.read_all;
        let is_second_look = self.stage == Stage::HasRecentSessions;
        self.stage = if is_first_look { Stage::HasRecentSessions } else { Stage::Running };
        let folders_changed = !is_first_look
            && self.watches.as_mut().is_some_and(|watches| watches.watch_sessions(&self.inputs.config_dirs));
        let _busy = self.inputs.store_gate.hold();
        let history = &mut self.history;
        let warnings_before = history.warnings();
        let has_other_store = work.check_store && history.check_store();
        let is_sweep = work.sweep || folders_changed || has_other_store || self.revision.is_none() || is_second_look;
        let files = if is_sweep {
            history.find_all_changes()
        } else {
            work.paths.iter().flat_map(|path| history.find_changes_at(path)).collect()
        };

        let unread_before = history.unread_bytes();
        if unread_before == 0 && !is_sweep && history.warnings() == warnings_before {
            return None;
        }
        if work.read_all {
            history.catch_up(|_| {});
        } else {
            history.read_and_save(self.step_bytes);
        }
        // Another process may have changed the store, so a sweep queries it even if no file was read.
        let is_due = unread_before > 0 || self.revision.is_none() || history.is_stored();
        let selection = match self.revision {
            None if is_first_look => Selection::ActiveSince(jiff::Timestamp::now().as_millisecond() - DAY),
            Some(revision) if !is_second_look => Selection::ChangedSince(revision),
            _ => Selection::All,
        };
        let update = is_due.then(|| history.histories(selection));
        self.revision = update.as_ref().map(|update| update.revision).or(self.revision);

        let unread = history.unread_bytes();
        if unread == 0 {
            self.backlog_bytes = 0;
            self.step_bytes = FIRST_STEP_BYTES;
        } else {
            self.backlog_bytes = self.backlog_bytes.max(unread_before).max(unread);
            self.step_bytes = (self.step_bytes * 4).min(LARGEST_STEP_BYTES);
        }
        let polling_warning = self.watches.as_ref().and_then(Watches::warning);
        let progress = ScanProgress {
            has_begun: !is_first_look || update.as_ref().is_some_and(|update| !update.histories.is_empty()),
            percent: match unread {
                0 => is_first_look.then_some(99),
                _ => Some(((self.backlog_bytes - unread) * 100 / self.backlog_bytes).min(99)),
            },
            skipped_lines: history.skipped_lines(),
            warnings: polling_warning.iter().cloned().chain(history.warnings()).collect(),
        };
        Some(HistoryUpdate { files, is_sweep, sessions: update.unwrap_or_default(), polling_warning, progress })
    }
}
