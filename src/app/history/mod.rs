//! Reads the transcripts of some config folders as they grow, and keeps their usage and summaries.

pub(crate) mod batch;
mod checkpoint;
pub(crate) mod file_index;
mod folder;
pub(crate) mod hook_tally;
mod masking;
pub(crate) mod projects;
#[cfg(test)]
mod property_tests;
mod recount;
pub(crate) mod report;
mod scan;
mod scanner;
pub(crate) mod secret_watcher;
mod storage;
pub(crate) mod store;
pub(crate) mod summary;
#[cfg(test)]
mod tests;
pub(crate) mod workers;
mod worktrees;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use batch::ScanOptions;
pub(crate) use batch::{Depth, ScanBatch, SessionHistories, SessionHistory};
pub(crate) use file_index::FileIndex;
use masking::HistoryMasker;
use scanner::{Scanner, Unsaved};
use secret_watcher::SecretWatcher;
use storage::{Backend, Storage};
use store::{CurrentFolder, FolderId, Store, StoreError};
pub(crate) use store::{LoadedSessions, Selection, SpendHistory};
pub(crate) use summary::UseKind;
use worktrees::WorktreeFinder;

use crate::Places;
use crate::cost::Prices;
use crate::system::time::Millis;
use crate::transcript::TranscriptFile;

/// How much is read between two reports of progress.
const STEP_BYTES: u64 = 64 << 20;
/// When only this much is left to read, a batch is saved early if it has more than `LAST_BATCH_RECORDS`.
const LAST_BATCH_BYTES: u64 = 96 << 20;
const LAST_BATCH_RECORDS: usize = 8000;

/// What a [`History`] reads, and where it keeps it.
pub(crate) struct HistorySources<'a> {
    pub places: &'a Places,
    /// The first must be the config folder of `places`.
    pub config_dirs: &'a [PathBuf],
    /// The path of `history.db`, unless nothing is to be stored.
    pub store: Option<&'a Path>,
    pub prices: &'a Prices,
    pub secrets: &'a SecretWatcher,
}

pub(crate) struct History {
    scanner: Scanner,
    storage: Storage,
    worktrees: WorktreeFinder,
    /// How much of each line is read when `history.db` is not in use. With `history.db`, everything is always read.
    depth_without_store: Depth,
    /// See `Prices::unusual_tiers`.
    unusual_tiers: Vec<u64>,
    is_connected: bool,
    /// Whether no sessions have been loaded from the present store yet. Revisions of an earlier one mean nothing in it.
    is_new_store: bool,
}

impl History {
    /// Nothing is opened or read until `find_all_changes` is called.
    pub fn new(sources: &HistorySources, depth_without_store: Depth) -> Self {
        let folder = |path: &PathBuf| CurrentFolder { path: path.clone(), ..CurrentFolder::default() };
        let mut folders: Vec<_> = sources.config_dirs.iter().map(folder).collect();
        if let Some(first) = folders.first_mut() {
            first.name = Some(sources.places.abbreviate(sources.places.config_dir()));
        }
        let masker = HistoryMasker::new(sources.secrets.clone());
        Self {
            scanner: Scanner::new(sources.config_dirs),
            storage: Storage::new(sources.store.map(Path::to_owned), folders, masker),
            worktrees: WorktreeFinder::default(),
            depth_without_store,
            unusual_tiers: sources.prices.unusual_tiers(),
            is_connected: false,
            is_new_store: true,
        }
    }

    /// Queues every file that has changed, and returns all files, changed or not.
    pub fn find_all_changes(&mut self) -> Vec<TranscriptFile> {
        let mut listings = Vec::new();
        if std::mem::replace(&mut self.is_connected, true) {
            listings = self.scanner.list();
        } else {
            // The store is opened while the files are listed. It waits for their names only if a folder may have moved.
            let sessions: Vec<_> = self.storage.folders.iter_mut().map(CurrentFolder::expect_sessions).collect();
            let list = || {
                listings = self.scanner.list();
                for (sessions, listing) in sessions.into_iter().zip(&listings) {
                    sessions.fill(scanner::sessions_in(listing));
                }
            };
            let checkpoints = workers::beside(|| self.storage.connect(), list);
            self.scanner.restart(checkpoints);
            self.is_new_store = true;
        }
        self.scanner.queue_changes(&listings);
        listings.into_iter().flat_map(|listing| listing.files).collect()
    }

    /// Leaves unread the queued files that were last written before `time`, unless what is read is being stored.
    pub fn skip_files_before(&mut self, time: Millis) {
        if !self.is_stored() {
            self.scanner.skip_files_before(time);
        }
    }

    /// Queues the changed files at or below `path`, and returns all files there.
    pub fn find_changes_at(&mut self, path: &Path) -> Vec<TranscriptFile> {
        self.scanner.find_changes_at(path)
    }

    /// Looks whether `history.db` was replaced, or can be used again after a failure. If this returns true,
    /// `find_all_changes` must be called next.
    pub fn check_store(&mut self) -> bool {
        self.is_connected &= !self.storage.check_file();
        !self.is_connected
    }

    /// Goes on with the next best store, and queues all that it lacks.
    fn recover_from(&mut self, error: StoreError) {
        self.storage.note_failure(error);
        self.is_connected = false;
        self.find_all_changes();
    }

    /// Whether history comes from `history.db`, where other processes can change it too.
    pub fn is_stored(&self) -> bool {
        self.storage.has_stored_history()
    }

    /// The store in `history.db` with the ids of the config folders, or the reason why it cannot be changed.
    pub fn file(&mut self) -> Result<(&mut Store, &[FolderId]), String> {
        self.storage.file()
    }

    pub fn unread_bytes(&self) -> u64 {
        self.scanner.unread_bytes()
    }

    fn scan_options(&self) -> ScanOptions {
        let depth = if self.is_stored() { Depth::Everything } else { self.depth_without_store };
        ScanOptions { depth, recount_until: self.storage.outdated_until }
    }

    fn take_unsaved(&mut self) -> Vec<Unsaved> {
        let mut unsaved = self.scanner.take_unsaved();
        for summary in unsaved.iter_mut().flat_map(|folder| folder.batch.summaries.values_mut()) {
            self.worktrees.note_worktree_of(summary);
        }
        unsaved
    }

    /// Reads about `budget` bytes, starting with the files that changed last, and saves them. If the store fails, what
    /// the next one lacks is queued.
    pub fn read_and_save(&mut self, budget: u64) {
        self.scanner.read_some(budget, self.scan_options());
        self.save();
    }

    fn save(&mut self) {
        let unsaved = self.take_unsaved();
        if let Err(error) = self.storage.save(unsaved) {
            self.recover_from(error);
        }
    }

    /// Reads and saves all queued files. `progress` is called with the number of bytes left.
    pub fn catch_up(&mut self, mut progress: impl FnMut(u64)) {
        let mut saved_records: usize = 0;
        loop {
            let unread = self.unread_bytes();
            if unread == 0 {
                self.save();
                if self.unread_bytes() == 0 {
                    return;
                }
                continue;
            }
            progress(unread);
            let (options, records) = (self.scan_options(), self.scanner.unsaved_records());
            // Nothing is left to do beside the last save, so a save just before it keeps that one small.
            let is_near_end = self.is_stored() && unread <= LAST_BATCH_BYTES && records > LAST_BATCH_RECORDS;
            if records < self.storage.batch_size(saved_records) && !is_near_end {
                self.scanner.read_some(STEP_BYTES, options);
                continue;
            }
            saved_records += records;
            let (unsaved, is_saved) = (self.take_unsaved(), AtomicBool::new(false));
            let save = || {
                let saved = self.storage.save(unsaved);
                is_saved.store(true, Ordering::Relaxed);
                saved
            };
            let read_on = || {
                // The limit bounds memory if the disk is slow.
                for _ in 0..4 {
                    if !is_saved.load(Ordering::Relaxed) {
                        self.scanner.read_some(STEP_BYTES, options);
                    }
                }
            };
            let saved = workers::beside(save, read_on);
            if let Err(error) = saved {
                self.recover_from(error);
            }
        }
    }

    /// Answers from the store if there is one, and otherwise from memory.
    fn query<T>(
        &mut self,
        from_store: impl Fn(&mut Store, &[FolderId], bool) -> Result<T, StoreError>,
        from_memory: impl FnOnce(&ScanBatch) -> T,
    ) -> T {
        loop {
            match &mut self.storage.backend {
                Backend::Memory(batch) => return from_memory(batch),
                Backend::Database(store, ids) => match from_store(store, ids, self.is_new_store) {
                    Ok(answer) => return answer,
                    Err(error) => {
                        self.recover_from(error);
                        self.catch_up(|_| {});
                    }
                },
            }
        }
    }

    pub fn spend(&mut self) -> SpendHistory {
        let tiers = self.unusual_tiers.clone();
        self.query(
            |store, ids, _| store.spend(ids, &tiers),
            |batch| {
                let resets = batch.summaries.values().flat_map(|summary| &summary.five_hour_resets);
                SpendHistory { sums: batch.ledger.sums(&tiers), five_hour_resets: resets.copied().collect() }
            },
        )
    }

    pub fn histories(&mut self, selection: Selection) -> LoadedSessions {
        let tiers = self.unusual_tiers.clone();
        let mut update = self.query(
            |store, ids, is_new_store| match selection {
                Selection::ChangedSince(_) if is_new_store => store.histories(ids, Selection::All, &tiers),
                _ => store.histories(ids, selection, &tiers),
            },
            |batch| LoadedSessions { histories: batch.histories(&tiers), is_complete: true, revision: 0 },
        );
        self.is_new_store = matches!(self.storage.backend, Backend::Memory(_));
        self.storage.masker.mask_loaded(&mut update.histories);
        update
    }

    /// The stored sessions whose ids are wanted, with only their summaries. It needs no transcript to be read first.
    pub fn stored_summaries(&mut self, is_wanted: impl Fn(&str) -> bool) -> SessionHistories {
        let summaries = self.query(|store, ids, _| store.summaries(ids, &is_wanted), |_| Vec::new());
        let mut histories = batch::gather_histories(summaries, Vec::new(), Default::default());
        self.storage.masker.mask_loaded(&mut histories);
        histories
    }

    /// Closes the store, but does not take the time to free memory. This is for a process that is about to end.
    pub fn close_and_leak(self) {
        let batch = if let Backend::Memory(batch) = self.storage.backend { Some(batch) } else { None };
        std::mem::forget((self.scanner, batch));
    }

    /// Each existing file that has unreadable lines, with the number of those lines.
    pub fn skipped_lines(&self) -> Vec<(PathBuf, u64)> {
        self.scanner.skipped_lines()
    }

    /// What could not be read or stored, and what the store holds that reports leave out.
    pub fn warnings(&self) -> Vec<String> {
        self.storage.warnings().into_iter().chain(self.scanner.errors().cloned()).collect()
    }
}
