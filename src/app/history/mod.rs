//! Reads the transcripts of some config folders as they grow, and keeps their usage and summaries in the store. If
//! there is no usable store, they are kept in memory.

pub(crate) mod batch;
mod checkpoint;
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

use folder::ConfigFolder;
use masking::HistoryMasker;

pub(crate) use batch::{Depth, ScanBatch, SessionHistories, SessionHistory};
pub(crate) use file_index::FileIndex;
pub(crate) use summary::UseKind;

use crate::app::history::secret_watcher::SecretWatcher;
use crate::app::history::store::{FolderId, Store, StoreError};
pub(crate) use crate::app::history::store::{LoadedSessions, Selection, SpendHistory};
use crate::transcript::{Listing, TranscriptFile};

/// How much is read between two reports of progress.
const STEP_BYTES: u64 = 256 << 20;
/// A step with fewer bytes than this is read on the calling thread.
const PARALLEL_BYTES: u64 = 1 << 20;
/// A batch is saved when it has this many records. Larger batches are faster to write, but take more memory.
const BATCH_RECORDS: usize = 150_000;
/// Without a store, records move to a temporary one when there are more requests and hook runs than this.
const MAX_RECORDS_IN_MEMORY: usize = 400_000;

pub(crate) struct History {
    folders: Vec<ConfigFolder>,
    store: Option<(Store, Vec<FolderId>)>,
    /// With a store, these are the unsaved records of each folder. Without one, a single batch holds everything.
    batches: Vec<ScanBatch>,
    /// Why the store was given up.
    store_warning: Option<String>,
    /// Why the last save had to be put off.
    delay_warning: Option<String>,
    masker: HistoryMasker,
    /// How many records memory may hold before they move to a temporary store. The move is tried only once, and after
    /// that this is `None`.
    max_in_memory: Option<usize>,
    /// How much of each line is read when `history.db` is not in use. With `history.db`, everything is always read.
    depth_without_store: Depth,
}

impl History {
    /// No transcript is read until `find_all_changes` or `find_changes_at` has found it.
    pub fn open(
        config_dirs: &[PathBuf],
        store: Option<&Path>,
        depth_without_store: Depth,
        secrets: SecretWatcher,
    ) -> Self {
        let folders = config_dirs.iter().map(|folder| ConfigFolder::new(folder)).collect();
        let mut history = Self {
            folders,
            store: None,
            batches: vec![ScanBatch::default()],
            store_warning: None,
            delay_warning: None,
            masker: HistoryMasker::new(secrets),
            max_in_memory: Some(MAX_RECORDS_IN_MEMORY),
            depth_without_store,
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
            folder.checkpoints = store.checkpoints(store.folder(&folder.config_dir)?)?;
        }
        self.attach(store)
    }

    fn attach(&mut self, store: Store) -> Result<(), StoreError> {
        let ids = self.folders.iter().map(|folder| store.folder(&folder.config_dir)).collect::<Result<Vec<_>, _>>()?;
        self.batches.resize_with(ids.len().max(1), ScanBatch::default);
        self.store = Some((store, ids));
        Ok(())
    }

    fn records_in_memory(&self) -> usize {
        self.batches.iter().map(|batch| batch.ledger.requests.len() + batch.hook_runs.len()).sum()
    }

    fn spill_if_large(&mut self) {
        let held = self.records_in_memory();
        if self.store.is_none() && self.max_in_memory.take_if(|most| held > *most).is_some() {
            // If no temporary store can be created, memory may still be enough.
            let _ = Store::temporary().and_then(|store| self.attach(store));
        }
    }

    fn give_up_store(&mut self, path: &Path, error: &StoreError) {
        let path = path.display();
        self.store_warning = Some(format!(
            "cannot use {path}: {error}. It is left as it is, and these figures come from the transcripts alone"
        ));
        self.store = None;
        self.batches = vec![ScanBatch::default()];
        self.delay_warning = None;
        for folder in &mut self.folders {
            *folder = ConfigFolder::new(&folder.config_dir);
        }
    }

    /// Gives up a store that has failed, and queues all transcripts to be read again from their start.
    fn fall_back_to_memory(&mut self, error: &StoreError) {
        if let Some((store, _)) = self.store.take() {
            self.give_up_store(&store.path, error);
            self.find_all_changes();
        }
    }

    /// Queues every file that has changed, and returns all files, changed or not.
    pub fn find_all_changes(&mut self) -> Vec<TranscriptFile> {
        let roots: Vec<PathBuf> = self.folders.iter().map(|folder| folder.projects.clone()).collect();
        roots.iter().flat_map(|root| self.find_changes_at(root)).collect()
    }

    /// Queues the changed files at or below `path`, and returns all files there.
    pub fn find_changes_at(&mut self, path: &Path) -> Vec<TranscriptFile> {
        let Some(folder) = self.folders.iter_mut().find(|folder| path.starts_with(&folder.projects)) else {
            return Vec::new();
        };
        let listing =
            if path == folder.projects { list_on_all_cores(path) } else { Listing::under(&folder.projects, path) };
        folder.compare(path, &listing);
        listing.files
    }

    /// Whether history is kept in `history.db`, where other processes can change it too.
    pub fn is_stored(&self) -> bool {
        self.store.as_ref().is_some_and(|(store, _)| !store.is_temporary)
    }

    pub fn unread_bytes(&self) -> u64 {
        self.folders.iter().flat_map(|folder| folder.pending.values().map(|file| folder.unread_bytes(file))).sum()
    }

    /// Reads about `budget` bytes, starting with the files that changed last.
    pub fn read_some(&mut self, budget: u64) {
        let jobs = choose_jobs(&self.folders, budget);
        let is_small = jobs.iter().map(|job| job.bytes).sum::<u64>() < PARALLEL_BYTES;
        let depth = if self.is_stored() { Depth::Everything } else { self.depth_without_store };
        let batches = Mutex::new(&mut self.batches);
        let read = |job: ScanJob| {
            let start = self.folders[job.folder].checkpoint(job.file);
            let scanned = scan::scan(job.file, start, budget, depth).map(|(batch, checkpoint)| {
                let mut batches = batches.lock().unwrap_or_else(PoisonError::into_inner);
                let last = batches.len() - 1;
                batches[job.folder.min(last)].merge(batch);
                checkpoint
            });
            (job.folder, job.file.clone(), scanned)
        };
        let results: Vec<_> = if is_small { jobs.into_iter().map(read).collect() } else { workers::map(jobs, read) };
        for (folder, file, scanned) in results {
            self.folders[folder].finish_scan(&file, scanned);
        }
    }

    /// Saves what has been read. If the store fails, the transcripts are queued to be read again into memory.
    pub fn save(&mut self) {
        self.spill_if_large();
        if let Err(error) = self.save_to_store() {
            self.fall_back_to_memory(&error);
        }
        if self.store.is_none() {
            for folder in &mut self.folders {
                folder.unsaved = Vec::new();
            }
        }
    }

    fn save_to_store(&mut self) -> Result<(), StoreError> {
        let Some((store, ids)) = &mut self.store else { return Ok(()) };
        self.masker.mask_before_saving(store, ids, &mut self.batches)?;
        self.delay_warning = None;
        for ((id, batch), folder) in ids.iter().zip(&mut self.batches).zip(&mut self.folders) {
            if batch.is_empty() && folder.unsaved.is_empty() {
                continue;
            }
            match store.save(*id, batch, &folder.unsaved) {
                Ok(()) => folder.unsaved = Vec::new(),
                // A busy store leaves the batch untouched, so the next save will write it.
                Err(busy @ StoreError::Busy) if !batch.is_empty() => {
                    let path = store.path.display();
                    self.delay_warning =
                        Some(format!("the newest lines are missing, since they cannot be saved to {path}: {busy}"));
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Reads and saves all queued files. `progress` is called with the number of bytes left.
    pub fn catch_up(&mut self, mut progress: impl FnMut(u64)) {
        loop {
            let unread = self.unread_bytes();
            if unread == 0 || self.records_in_memory() >= BATCH_RECORDS {
                self.save();
                if self.unread_bytes() == 0 {
                    return;
                }
            }
            progress(unread);
            self.read_some(STEP_BYTES);
        }
    }

    /// Answers from the store if there is one, and otherwise from memory.
    fn query<T>(
        &mut self,
        from_store: impl Fn(&mut Store, &[FolderId]) -> Result<T, StoreError>,
        from_memory: impl FnOnce(&ScanBatch) -> T,
    ) -> T {
        // A history that is read again can outgrow memory, and then has a temporary store. That happens only once.
        while let Some((store, ids)) = &mut self.store {
            match from_store(store, ids) {
                Ok(answer) => return answer,
                Err(error) => {
                    self.fall_back_to_memory(&error);
                    self.catch_up(|_| {});
                }
            }
        }
        from_memory(&self.batches[0])
    }

    pub fn spend(&mut self) -> SpendHistory {
        let resets = |batch: &ScanBatch| {
            batch.summaries.values().flat_map(|summary| &summary.five_hour_resets).copied().collect()
        };
        self.query(Store::spend, |batch| SpendHistory { sums: batch.ledger.sums(&[]), five_hour_resets: resets(batch) })
    }

    pub fn histories(&mut self, selection: Selection) -> LoadedSessions {
        let mut update = self.query(
            |store, ids| store.histories(ids, selection),
            |batch| LoadedSessions { histories: batch.histories(), is_complete: true, revision: 0 },
        );
        self.masker.mask_loaded(&mut update.histories);
        update
    }

    /// Each existing file that has unreadable lines, with the number of those lines.
    pub fn skipped_lines(&self) -> Vec<(PathBuf, u64)> {
        let in_folder = |folder: &ConfigFolder| {
            let damaged = folder.checkpoints.iter().filter(|(_, checkpoint)| checkpoint.skipped_lines > 0);
            damaged
                .map(|(path, checkpoint)| {
                    (folder.projects.join(&*String::from_utf8_lossy(path)), checkpoint.skipped_lines)
                })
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
            .chain(&self.masker.warning)
            .chain(self.folders.iter().flat_map(|folder| folder.errors.values()))
            .cloned()
            .collect()
    }
}

/// A queued file that is about to be read.
struct ScanJob<'a> {
    /// The index of its config folder.
    folder: usize,
    file: &'a TranscriptFile,
    bytes: u64,
}

/// Chooses the most recently changed files, until they add up to `budget` bytes.
fn choose_jobs(folders: &[ConfigFolder], budget: u64) -> Vec<ScanJob<'_>> {
    let mut queued = Vec::new();
    for (index, folder) in folders.iter().enumerate() {
        queued.extend(folder.pending.values().map(|file| ScanJob {
            folder: index,
            file,
            bytes: folder.unread_bytes(file),
        }));
    }
    queued.sort_unstable_by_key(|job| Reverse(job.file.modified));
    let mut chosen = Vec::new();
    let mut chosen_bytes = 0;
    for job in queued {
        if chosen_bytes >= budget {
            break;
        }
        chosen_bytes += job.bytes;
        chosen.push(job);
    }
    // Large files go first, so that no core is still reading one after the others have finished.
    chosen.sort_unstable_by_key(|job| Reverse(job.bytes));
    chosen
}

/// Every transcript in `projects`, with one task for each project's folder.
fn list_on_all_cores(projects: &Path) -> Listing {
    let entries = projects.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let Ok(entries) = entries else {
        // Fall back to the sequential listing, which reports why the folder cannot be read.
        return Listing::under(projects, projects);
    };
    let mut all = Listing::default();
    for listing in workers::map(entries, |entry: PathBuf| Listing::under(projects, &entry)) {
        all.files.extend(listing.files);
        all.errors.extend(listing.errors);
    }
    all
}
