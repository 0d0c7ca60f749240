//! Tracks how far each transcript of one config folder has been read, and which have more to read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::app::files::describe_skipped;
use crate::app::history::checkpoint::{Checkpoint, CheckpointChange, Checkpoints};
use crate::transcript::files::projects_of;
use crate::transcript::{DEFAULT_MAX_LINE_BYTES, Listing, ReadError, TranscriptFile};

pub(super) struct ConfigFolder {
    pub config_dir: PathBuf,
    pub projects: PathBuf,
    pub checkpoints: Checkpoints,
    /// The changes to `checkpoints` that have not been saved yet.
    pub unsaved: Vec<CheckpointChange>,
    /// The files that have changed since their checkpoints.
    pub pending: HashMap<Vec<u8>, TranscriptFile>,
    pub errors: BTreeMap<PathBuf, String>,
}

impl ConfigFolder {
    pub fn new(config_dir: &Path) -> Self {
        Self {
            config_dir: config_dir.to_owned(),
            projects: projects_of(config_dir),
            checkpoints: HashMap::default(),
            unsaved: Vec::new(),
            pending: HashMap::default(),
            errors: BTreeMap::new(),
        }
    }

    /// Queues the files that have changed. `listing` must have every file at or below `path`.
    pub fn compare(&mut self, path: &Path, listing: &Listing) {
        self.errors.retain(|failed, _| !failed.starts_with(path));
        for error in &listing.errors {
            self.record_error(error);
        }
        let mut with_checkpoint = 0;
        for file in &listing.files {
            let known = self.checkpoints.get(file.relative()).copied();
            with_checkpoint += usize::from(known.is_some());
            let checkpoint = known.unwrap_or_default();
            if checkpoint.stamp != file.stamp {
                self.pending.insert(file.relative().to_vec(), file.clone());
            }
            self.check_last_line(file, checkpoint);
        }
        // If every checkpoint has found its file, none is gone.
        if path == self.projects && with_checkpoint < self.checkpoints.len() {
            let present: HashSet<&[u8]> = listing.files.iter().map(TranscriptFile::relative).collect();
            let gone = self.checkpoints.extract_if(|path, _| !present.contains(path.as_slice()));
            self.unsaved.extend(gone.map(|(path, _)| CheckpointChange { path, checkpoint: None }));
        }
    }

    pub fn checkpoint(&self, file: &TranscriptFile) -> Checkpoint {
        self.checkpoints.get(file.relative()).copied().unwrap_or_default()
    }

    /// An estimate of the work of reading a file. Opening it counts as 4 KiB.
    pub fn unread_bytes(&self, file: &TranscriptFile) -> u64 {
        file.size.checked_sub(self.checkpoint(file).cursor.offset).unwrap_or(file.size) + 4096
    }

    pub fn finish_scan(&mut self, file: &TranscriptFile, scanned: Result<Checkpoint, ReadError>) {
        let key = file.relative();
        let has_more = scanned.as_ref().is_ok_and(|checkpoint| checkpoint.stamp != file.stamp);
        if !has_more {
            self.pending.remove(key);
        }
        match scanned {
            Ok(checkpoint) => {
                self.check_last_line(file, checkpoint);
                self.checkpoints.insert(key.to_vec(), checkpoint);
                self.unsaved.push(CheckpointChange { path: key.to_vec(), checkpoint: Some(checkpoint) });
            }
            Err(error) => self.record_error(&error),
        }
    }

    /// Reports an oversize last line. The reader counts a line as skipped only when it ends, and this one may never
    /// end.
    fn check_last_line(&mut self, file: &TranscriptFile, checkpoint: Checkpoint) {
        if checkpoint.stamp == file.stamp
            && file.size.saturating_sub(checkpoint.cursor.offset) > DEFAULT_MAX_LINE_BYTES as u64
        {
            self.errors.insert(file.path.clone(), describe_skipped(&file.path, 1));
        }
    }

    fn record_error(&mut self, error: &ReadError) {
        if error.kind() != std::io::ErrorKind::NotFound {
            self.errors.insert(error.path().to_owned(), error.to_string());
        }
    }
}
