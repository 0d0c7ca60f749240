//! Reads the transcripts of some config folders as they grow, and keeps their usage and summaries.

pub(crate) mod batch;
mod checkpoint;
pub(crate) mod file_index;
mod folder;
pub(crate) mod hook_tally;
mod masking;
pub(crate) mod memory;
mod pipeline;
pub(crate) mod projects;
#[cfg(test)]
mod property_tests;
mod queue;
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

use batch::ScanOptions;
pub(crate) use batch::{Depth, SessionHistories, SessionHistory};
pub(crate) use file_index::FileIndex;
use masking::HistoryMasker;
use memory::MemoryStore;
use pipeline::SMALLEST_STEP_BYTES;
use scanner::Scanner;
use secret_watcher::SecretWatcher;
use storage::{Backend, Storage};
use store::{CurrentFolder, FolderId, Store, StoreError, StoredSpend};
pub(crate) use store::{LoadedSessions, Selection, SpendHistory};
pub(crate) use summary::UseKind;
use workers::SharedCore;

use crate::Places;
use crate::cost::Prices;
use crate::system::time::Millis;
use crate::transcript::TranscriptFile;
use crate::transcript::files::MetaFiles;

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
    /// How much of each line the caller needs. With `history.db`, everything is read all the same.
    needed: Depth,
    /// See `Prices::unusual_tiers`.
    unusual_tiers: Vec<u64>,
    is_connected: bool,
    /// Whether no sessions have been loaded from the present store yet. Revisions of an earlier one mean nothing in it.
    is_new_store: bool,
    /// Whether to load the stored spend while the files are listed. `spend` then has only the changes left to load.
    expects_spend: bool,
    earlier_spend: Option<StoredSpend>,
}

impl History {
    /// Nothing is opened or read until `find_all_changes` is called.
    pub fn new(sources: &HistorySources, needed: Depth) -> Self {
        let folder = |path: &PathBuf| CurrentFolder { path: path.clone(), ..CurrentFolder::default() };
        let mut folders: Vec<_> = sources.config_dirs.iter().map(folder).collect();
        if let Some(first) = folders.first_mut() {
            first.name = Some(sources.places.abbreviate(sources.places.config_dir()));
        }
        let masker = HistoryMasker::new(sources.secrets.clone());
        Self {
            scanner: Scanner::new(sources.config_dirs),
            storage: Storage::new(sources.store.map(Path::to_owned), folders, masker),
            needed,
            unusual_tiers: sources.prices.unusual_tiers(),
            is_connected: false,
            is_new_store: true,
            expects_spend: false,
            earlier_spend: None,
        }
    }

    /// Makes a later call of `spend` quicker. Call this before `find_all_changes`.
    pub fn expect_spend(&mut self) {
        self.expects_spend = self.unusual_tiers.is_empty();
    }

    /// Queues every file that has changed, and returns all files, changed or not.
    pub fn find_all_changes(&mut self) -> Vec<TranscriptFile> {
        // In a first run all meta files are new, and are best examined along with the rest, on all cores.
        let has_file = self.storage.file_exists();
        let skips_known_meta_files = self.needed == Depth::Spend && has_file;
        let meta_files = if skips_known_meta_files { MetaFiles::NameOnly } else { MetaFiles::Examine };
        let (mut listings, core) = (Vec::new(), &SharedCore::default());
        if std::mem::replace(&mut self.is_connected, true) {
            listings = self.scanner.list(meta_files, core);
        } else {
            // The store is opened while the files are listed. It waits for their names only if a folder may have moved.
            let expected: Vec<_> = self.storage.folders.iter_mut().map(CurrentFolder::expect_files).collect();
            let list = || {
                listings = self.scanner.list(meta_files, core);
                for (expected, listing) in expected.into_iter().zip(&listings) {
                    expected.fill(listing.files.clone());
                }
            };
            let mut connect = || {
                let checkpoints = self.storage.connect();
                self.earlier_spend = self.expects_spend.then(|| self.storage.load_spend_ahead()).flatten();
                checkpoints
            };
            // Creating a store is mostly waiting for the disk, which needs no core.
            let checkpoints = workers::beside(|| if has_file { core.reserve_for(connect) } else { connect() }, list);
            self.scanner.restart(checkpoints);
            self.is_new_store = true;
        }
        self.scanner.queue_changes(&mut listings);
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
        let depth = if self.is_stored() { Depth::Everything } else { self.needed };
        ScanOptions { depth, may_skip_lines: depth != Depth::Everything, recount_until: self.storage.outdated_until }
    }

    /// Reads about `budget` bytes, starting with the files that changed last, and saves them. If the store fails, what
    /// the next one lacks is queued.
    pub fn read_and_save(&mut self, budget: u64) {
        self.scanner.read_some(budget, self.scan_options(), &SharedCore::default());
        if let Err(error) = self.storage.save(self.scanner.take_unsaved()) {
            self.recover_from(error);
        }
    }

    /// Reads and saves all queued files. `progress` is called with the number of bytes left.
    pub fn catch_up(&mut self, mut progress: impl FnMut(u64) + Send) {
        loop {
            if self.unread_bytes() > SMALLEST_STEP_BYTES && workers::are_available() {
                let options = self.scan_options();
                let saved = pipeline::read_while_saving(&mut self.scanner, &mut self.storage, options, &mut progress);
                if let Err(error) = saved {
                    self.recover_from(error);
                }
            } else {
                progress(self.unread_bytes());
                self.read_and_save(SMALLEST_STEP_BYTES);
            }
            if self.unread_bytes() == 0 {
                return;
            }
        }
    }

    /// Answers from the store if there is one, and otherwise from memory.
    fn query<T>(
        &mut self,
        mut from_store: impl FnMut(&mut Store, &[FolderId], bool) -> Result<T, StoreError>,
        from_memory: impl FnOnce(&MemoryStore) -> T,
    ) -> T {
        loop {
            match &mut self.storage.backend {
                Backend::Memory(held) => return from_memory(held),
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
        let mut earlier = self.earlier_spend.take();
        self.query(|store, ids, _| Ok(store.spend(ids, &tiers, earlier.take())?.spend), |held| held.spend(&tiers))
    }

    pub fn histories(&mut self, selection: Selection) -> LoadedSessions {
        let tiers = self.unusual_tiers.clone();
        let mut update = self.query(
            |store, ids, is_new_store| match selection {
                Selection::ChangedSince(_) if is_new_store => store.histories(ids, Selection::All, &tiers),
                _ => store.histories(ids, selection, &tiers),
            },
            |held| LoadedSessions { histories: held.histories(&tiers), is_complete: true, revision: 0 },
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
        let held = if let Backend::Memory(held) = self.storage.backend { Some(held) } else { None };
        std::mem::forget((self.scanner, self.storage.folders, held));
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
