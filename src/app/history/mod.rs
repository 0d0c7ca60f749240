//! Keeps up with the transcripts of some config folders: in the store, or in memory if there is none to use.

pub(crate) mod batch;
pub(crate) mod file_index;
mod folder;
pub(crate) mod hook_tally;
mod masking;
pub(crate) mod report;
mod scan;
pub(crate) mod secret_watcher;
pub(crate) mod store;
pub(crate) mod summary;
#[cfg(test)]
mod tests;
mod workers;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use folder::Folder;

pub(crate) use batch::{Depth, Reading, ScanBatch, SessionHistories, SessionHistory, gather_histories};
pub(crate) use file_index::FileIndex;
pub(crate) use hook_tally::HookTallies;
pub(crate) use summary::{SessionSummary, UseKind};

use crate::app::history::secret_watcher::SecretWatcher;
use crate::app::history::store::{FolderId, Store, StoreError};
pub(crate) use crate::app::history::store::{Selection, Spend, Update};
use crate::text::secret::KnownSecrets;
use crate::transcript::{Listing, TranscriptFile};

/// Between two reports of progress.
const STEP_BYTES: u64 = 256 << 20;
/// Saving rarely is faster, since a batch is written in key order. This bounds the memory that it takes.
const BATCH_RECORDS: usize = 150_000;
/// Without a store, more requests and hook runs than this move to a temporary one.
const MOST_HELD_RECORDS: usize = 400_000;

pub(crate) struct History {
    folders: Vec<Folder>,
    store: Option<(Store, Vec<FolderId>)>,
    /// With a store, what each folder has yet to save. Without, the first holds everything.
    batches: Vec<ScanBatch>,
    store_warning: Option<String>,
    delay_warning: Option<String>,
    masking_warning: Option<String>,
    secrets: SecretWatcher,
    /// The secrets that the store was last checked for.
    store_masked_with: Option<KnownSecrets>,
    /// How many records memory may hold. `None` once they have been moved, which is tried only once.
    most_held: Option<usize>,
    /// What is needed if nothing is stored. `history.db` always gets everything.
    needed: Depth,
}

impl History {
    /// Nothing is read until the folders have been looked at.
    pub fn open(config_dirs: &[PathBuf], store: Option<&Path>, needed: Depth, secrets: SecretWatcher) -> Self {
        let folders = config_dirs.iter().map(|folder| Folder::new(folder)).collect();
        let mut history = Self {
            folders,
            store: None,
            batches: vec![ScanBatch::default()],
            store_warning: None,
            delay_warning: None,
            masking_warning: None,
            secrets,
            store_masked_with: None,
            most_held: Some(MOST_HELD_RECORDS),
            needed,
        };
        if let Some(path) = store
            && let Err(error) = history.resume(path)
        {
            history.give_up_store(path, &error);
        }
        history
    }

    fn resume(&mut self, path: &Path) -> Result<(), StoreError> {
        let store = Store::open(path)?;
        for folder in &mut self.folders {
            folder.marks = store.marks(store.folder(&folder.config_dir)?)?;
        }
        self.attach(store)
    }

    fn attach(&mut self, store: Store) -> Result<(), StoreError> {
        let ids = self.folders.iter().map(|folder| store.folder(&folder.config_dir)).collect::<Result<Vec<_>, _>>()?;
        self.batches.resize_with(ids.len().max(1), ScanBatch::default);
        self.store = Some((store, ids));
        Ok(())
    }

    fn held_records(&self) -> usize {
        self.batches.iter().map(|batch| batch.ledger.requests.len() + batch.hook_runs.len()).sum()
    }

    fn spill_if_large(&mut self) {
        let held = self.held_records();
        if self.store.is_none() && self.most_held.take_if(|most| held > *most).is_some() {
            // If there is none to be had, memory may still be enough.
            let _ = Store::temporary().and_then(|store| self.attach(store));
        }
    }

    fn give_up_store(&mut self, path: &Path, error: &StoreError) {
        let path = path.display();
        self.store_warning = Some(format!(
            "cannot use {path}: {error}. It is left as it is, and these figures come from the transcripts alone"
        ));
        (self.store, self.batches, self.delay_warning) = (None, vec![ScanBatch::default()], None);
        self.folders.iter_mut().for_each(|folder| *folder = Folder::new(&folder.config_dir));
    }

    /// Runs `work` on the store, if there is one. If it fails, the transcripts are waiting to be read from their start.
    fn with_store<T>(
        &mut self,
        work: impl FnOnce(&mut Store, &[FolderId], &mut [ScanBatch], &mut [Folder]) -> Result<T, StoreError>,
    ) -> Option<T> {
        let (store, ids) = self.store.as_mut()?;
        let (result, path) = (work(store, ids, &mut self.batches, &mut self.folders), store.path.clone());
        result
            .inspect_err(|error| {
                self.give_up_store(&path, error);
                self.look_everywhere();
            })
            .ok()
    }

    /// Finds what has changed, and returns every file that there is.
    pub fn look_everywhere(&mut self) -> Vec<TranscriptFile> {
        let roots: Vec<PathBuf> = self.folders.iter().map(|folder| folder.projects.clone()).collect();
        roots.iter().flat_map(|root| self.look_at(root)).collect()
    }

    /// The same for one file or folder.
    pub fn look_at(&mut self, path: &Path) -> Vec<TranscriptFile> {
        let Some(folder) = self.folders.iter_mut().find(|folder| path.starts_with(&folder.projects)) else {
            return Vec::new();
        };
        let under = |path: &Path| Listing::under(&folder.projects, path);
        let on_all_cores = |entries: Vec<PathBuf>| workers::map(entries, |entry| under(&entry));
        let listing = if path == folder.projects { Listing::by_entry(path, on_all_cores) } else { under(path) };
        folder.compare(path, &listing);
        listing.files
    }

    /// Whether it is in `history.db`, which other processes change too.
    pub fn is_stored(&self) -> bool {
        self.store.as_ref().is_some_and(|(store, _)| !store.is_temporary)
    }

    pub fn unread_bytes(&self) -> u64 {
        self.folders.iter().flat_map(|folder| folder.waiting.values().map(|file| folder.unread_bytes(file))).sum()
    }

    /// Reads about `budget` bytes, from the files that changed last.
    pub fn read_some(&mut self, budget: u64) {
        let mut waiting: Vec<_> = (self.folders.iter().enumerate())
            .flat_map(|(index, folder)| {
                folder.waiting.values().map(move |file| (index, file, folder.unread_bytes(file)))
            })
            .collect();
        waiting.sort_unstable_by_key(|(_, file, _)| Reverse(file.modified));
        let mut taken = 0;
        let mut chosen: Vec<_> = waiting
            .into_iter()
            .take_while(|(.., bytes)| {
                taken += bytes;
                taken - bytes < budget
            })
            .collect();
        // Large files go first, so that no core is left with one at the end.
        chosen.sort_unstable_by_key(|(.., bytes)| Reverse(*bytes));

        let depth = if self.is_stored() { Depth::Everything } else { self.needed };
        let batches = Mutex::new(&mut self.batches);
        let read = |(index, file, _): (usize, &TranscriptFile, u64)| {
            let scanned = scan::scan(file, self.folders[index].mark(file), budget, depth).map(|(batch, mark)| {
                let mut batches = batches.lock().unwrap_or_else(PoisonError::into_inner);
                let last = batches.len() - 1;
                batches[index.min(last)].merge(batch);
                mark
            });
            (index, file.clone(), scanned)
        };
        let is_small = taken < 1 << 20;
        let done: Vec<_> = if is_small { chosen.into_iter().map(read).collect() } else { workers::map(chosen, read) };
        done.into_iter().for_each(|(index, file, scanned)| self.folders[index].advance(&file, scanned));
    }

    pub fn save(&mut self) {
        self.spill_if_large();
        self.mask_before_saving();
        let saved = self.with_store(|store, ids, batches, folders| {
            for ((id, batch), folder) in ids
                .iter()
                .zip(batches)
                .zip(folders)
                .filter(|((_, batch), folder)| !(batch.is_empty() && folder.unsaved.is_empty()))
            {
                match store.save(*id, batch, &folder.unsaved) {
                    // Nothing was taken from the digest, so the next save makes up for it.
                    Err(busy @ StoreError::Busy) if !batch.is_empty() => {
                        return Ok(Some(format!(
                            "the newest lines are missing, since they cannot be saved to {}: {busy}",
                            store.path.display()
                        )));
                    }
                    saved => saved.map(|()| folder.unsaved = Vec::new())?,
                }
            }
            Ok(None)
        });
        match saved {
            Some(delay) => self.delay_warning = delay,
            None => self.folders.iter_mut().for_each(|folder| folder.unsaved = Vec::new()),
        }
    }

    /// Reads and saves all that is waiting. `progress` is told how many bytes are left.
    pub fn catch_up(&mut self, mut progress: impl FnMut(u64)) {
        loop {
            let unread = self.unread_bytes();
            if unread == 0 || self.held_records() >= BATCH_RECORDS {
                self.save();
                if self.unread_bytes() == 0 {
                    return;
                }
            }
            progress(unread);
            self.read_some(STEP_BYTES);
        }
    }

    /// The answer of the store, or else of memory, which first has to catch up if the store has only now failed.
    fn answer<T>(
        &mut self,
        stored: impl FnOnce(&mut Store, &[FolderId]) -> Result<T, StoreError>,
        held: impl FnOnce(&ScanBatch) -> T,
    ) -> T {
        let had_store = self.store.is_some();
        if let Some(answer) = self.with_store(|store, ids, _, _| stored(store, ids)) {
            return answer;
        }
        if had_store {
            self.catch_up(|_| {});
        }
        held(&self.batches[0])
    }

    pub fn spend(&mut self) -> Spend {
        let resets = |batch: &ScanBatch| {
            batch.summaries.values().flat_map(|summary| &summary.five_hour_resets).copied().collect()
        };
        self.answer(Store::spend, |batch| Spend { sums: batch.ledger.sums(), five_hour_resets: resets(batch) })
    }

    pub fn histories(&mut self, selection: Selection) -> Update {
        let mut update = self.answer(
            |store, ids| store.histories(ids, selection),
            |batch| Update { histories: batch.histories(), is_complete: true, revision: 0 },
        );
        self.mask_answer(&mut update.histories);
        update
    }

    /// The files that exist now and have lines which could not be read, with the number of those.
    pub fn skipped_lines(&self) -> Vec<(PathBuf, u64)> {
        let in_folder = |folder: &Folder| {
            let damaged = folder.marks.iter().filter(|(_, mark)| mark.skipped_lines > 0);
            damaged
                .map(|(path, mark)| (folder.projects.join(&*String::from_utf8_lossy(path)), mark.skipped_lines))
                .collect::<Vec<_>>()
        };
        let mut files: Vec<_> = self.folders.iter().flat_map(in_folder).collect();
        files.sort();
        files
    }

    /// What could not be read or stored.
    pub fn warnings(&self) -> Vec<String> {
        self.store_warning
            .iter()
            .chain(&self.delay_warning)
            .chain(&self.masking_warning)
            .chain(self.folders.iter().flat_map(|folder| folder.errors.values()))
            .cloned()
            .collect()
    }
}
