//! Finds the transcripts that have changed, and reads them on all cores.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::batch::{ScanBatch, ScanOptions};
use super::checkpoint::{CheckpointChange, Checkpoints};
use super::folder::ConfigFolder;
use super::queue::QueuedFile;
use super::scan;
use super::workers::SharedCore;
use super::worktrees::WorktreeFinder;
use crate::system::time::Millis;
use crate::transcript::files::MetaFiles;
use crate::transcript::{Listing, TranscriptFile};

/// A step with fewer bytes than this is read on the calling thread.
const PARALLEL_BYTES: u64 = 1 << 20;

pub(super) struct Scanner {
    folders: Vec<ConfigFolder>,
    /// The records of each folder that have not been saved yet.
    batches: Vec<ScanBatch>,
    worktrees: WorktreeFinder,
}

/// What was read from one config folder, with the checkpoints that it was read up to.
pub(super) struct Unsaved {
    pub batch: ScanBatch,
    pub checkpoints: Vec<CheckpointChange>,
}

impl Scanner {
    pub fn new(config_dirs: &[PathBuf]) -> Self {
        Self {
            folders: config_dirs.iter().map(|folder| ConfigFolder::new(folder)).collect(),
            batches: config_dirs.iter().map(|_| ScanBatch::default()).collect(),
            worktrees: WorktreeFinder::default(),
        }
    }

    /// Drops all that is unsaved, and goes on from the checkpoints of each folder.
    pub fn restart(&mut self, checkpoints: Vec<Checkpoints>) {
        for ((folder, batch), checkpoints) in self.folders.iter_mut().zip(&mut self.batches).zip(checkpoints) {
            *folder = ConfigFolder { checkpoints, ..ConfigFolder::new(&folder.config_dir) };
            *batch = ScanBatch::default();
        }
    }

    /// All files of each folder.
    pub fn list(&self, meta_files: MetaFiles, core: &SharedCore) -> Vec<Listing> {
        self.folders.iter().map(|folder| list_on_all_cores(&folder.projects, meta_files, core)).collect()
    }

    /// Queues the files that have changed. `listings` must come from `list`.
    pub fn queue_changes(&mut self, listings: &mut [Listing]) {
        for (folder, listing) in self.folders.iter_mut().zip(listings) {
            folder.examine_meta_files(listing);
            folder.compare(&folder.projects.clone(), listing);
        }
    }

    /// Queues the changed files at or below `path`, and returns all files there.
    pub fn find_changes_at(&mut self, path: &Path) -> Vec<TranscriptFile> {
        let Some(folder) = self.folders.iter_mut().find(|folder| path.starts_with(&folder.projects)) else {
            return Vec::new();
        };
        let listing = if path == folder.projects {
            list_on_all_cores(path, MetaFiles::Examine, &SharedCore::default())
        } else {
            Listing::under(&folder.projects, path)
        };
        folder.compare(path, &listing);
        listing.files
    }

    pub fn skip_files_before(&mut self, time: Millis) {
        for folder in &mut self.folders {
            folder.queue.drop_changed_before(time);
        }
    }

    pub fn unread_bytes(&self) -> u64 {
        self.folders.iter().map(|folder| folder.queue.unread_bytes()).sum()
    }

    /// Reads about `budget` bytes, starting with the files that changed last.
    pub fn read_some(&mut self, budget: u64, options: ScanOptions, core: &SharedCore) {
        let jobs = take_jobs(&mut self.folders, budget);
        let is_small = jobs.iter().map(|job| job.bytes).sum::<u64>() < PARALLEL_BYTES;
        for (folder, batch) in self.batches.iter_mut().enumerate() {
            batch.expect_bytes(jobs.iter().filter(|job| job.folder == folder).map(|job| job.bytes).sum());
        }
        let batches = Mutex::new(&mut self.batches);
        let read = |job: ScanJob| {
            let start = self.folders[job.folder].checkpoint(&job.file);
            let scanned = scan::scan(&job.file, start, budget, options).map(|(batch, checkpoint)| {
                batches.lock().unwrap_or_else(PoisonError::into_inner)[job.folder].merge(batch);
                checkpoint
            });
            (job.folder, job.file, scanned)
        };
        let results = if is_small { jobs.into_iter().map(read).collect() } else { core.map(jobs, read) };
        for (folder, file, scanned) in results {
            self.folders[folder].finish_scan(file, scanned);
        }
    }

    /// One item for each folder, in order.
    pub fn take_unsaved(&mut self) -> Vec<Unsaved> {
        for summary in self.batches.iter_mut().flat_map(|batch| batch.summaries.values_mut()) {
            self.worktrees.note_worktree_of(summary);
        }
        let take = |(folder, batch): (&mut ConfigFolder, &mut ScanBatch)| Unsaved {
            batch: std::mem::take(batch),
            checkpoints: std::mem::take(&mut folder.unsaved),
        };
        self.folders.iter_mut().zip(&mut self.batches).map(take).collect()
    }

    /// Each existing file that has unreadable lines, with the number of those lines.
    pub fn skipped_lines(&self) -> Vec<(PathBuf, u64)> {
        let mut files = Vec::new();
        for folder in &self.folders {
            for (path, checkpoint) in folder.checkpoints.iter().filter(|(_, it)| it.skipped_lines > 0) {
                files.push((folder.projects.join(&*String::from_utf8_lossy(path)), checkpoint.skipped_lines));
            }
        }
        files.sort();
        files
    }

    /// What could not be read.
    pub fn errors(&self) -> impl Iterator<Item = &String> {
        self.folders.iter().flat_map(|folder| folder.errors.values())
    }
}

/// A queued file that is about to be read.
struct ScanJob {
    /// The index of its config folder.
    folder: usize,
    file: TranscriptFile,
    bytes: u64,
}

/// Takes the most recently changed files from the queues, until they add up to `budget` bytes.
fn take_jobs(folders: &mut [ConfigFolder], budget: u64) -> Vec<ScanJob> {
    let mut chosen = Vec::new();
    let mut chosen_bytes = 0;
    while chosen_bytes < budget
        && let Some(folder) = (0..folders.len()).max_by_key(|&index| folders[index].queue.newest_change())
        && let Some(QueuedFile { file, unread_bytes, .. }) = folders[folder].queue.pop_newest()
    {
        chosen_bytes += unread_bytes;
        chosen.push(ScanJob { folder, file, bytes: unread_bytes });
    }
    // Large files go first, so that no core is still reading one after the others have finished.
    chosen.sort_unstable_by_key(|job| Reverse(job.bytes));
    chosen
}

/// Every transcript in `projects`, with one task for each project's folder.
fn list_on_all_cores(projects: &Path, meta_files: MetaFiles, core: &SharedCore) -> Listing {
    let entries = projects.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let Ok(entries) = entries else {
        // Fall back to the sequential listing, which reports why the folder cannot be read.
        return Listing::under(projects, projects);
    };
    let mut all = Listing::default();
    for listing in core.map(entries, |entry: PathBuf| Listing::search(projects, &entry, meta_files)) {
        all.append(listing);
    }
    all
}
