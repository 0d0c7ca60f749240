//! Tracks how far each transcript of one config folder has been read, and which have more to read.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::app::files::describe_skipped;
use crate::app::history::checkpoint::{Checkpoint, CheckpointChange, Checkpoints};
use crate::app::history::queue::{FileQueue, QueuedFile};
use crate::system::time::Millis;
use crate::transcript::files::{FileKind, projects_of};
use crate::transcript::{DEFAULT_MAX_LINE_BYTES, Listing, ReadError, TranscriptFile};

/// Opening a file counts as reading this much.
const OPENING_BYTES: u64 = 4096;

pub(super) struct ConfigFolder {
    pub config_dir: PathBuf,
    pub projects: PathBuf,
    pub checkpoints: Checkpoints,
    /// The changes to `checkpoints` that have not been saved yet.
    pub unsaved: Vec<CheckpointChange>,
    /// The files that have changed since their checkpoints.
    pub queue: FileQueue,
    pub errors: BTreeMap<PathBuf, String>,
}

impl ConfigFolder {
    pub fn new(config_dir: &Path) -> Self {
        Self {
            config_dir: config_dir.to_owned(),
            projects: projects_of(config_dir),
            checkpoints: HashMap::default(),
            unsaved: Vec::new(),
            queue: FileQueue::default(),
            errors: BTreeMap::new(),
        }
    }

    /// Examines the unexamined meta files that are new, or belong to a session of which a transcript has changed. Claude
    /// Code rewrites one when its agent starts or ends, and both of those also add a line to a transcript.
    pub fn examine_meta_files(&self, listing: &mut Listing) {
        if listing.unexamined.is_empty() {
            return;
        }
        let changed = listing.files.iter().filter(|file| self.checkpoint(file).stamp != file.stamp);
        let changed_sessions: HashSet<&[u8]> =
            changed.filter_map(|file| file.session_id()).map(str::as_bytes).collect();
        let is_due = |path: &mut PathBuf| {
            let relative = relative_to(&self.projects, path);
            let mut parts = relative.split(|&byte| std::path::is_separator(byte.into()));
            self.checkpoints.get(relative).is_none_or(|known| known.skipped_lines > 0)
                || (!changed_sessions.is_empty() && parts.any(|part| changed_sessions.contains(part)))
        };
        let due: Vec<PathBuf> = listing.unexamined.extract_if(.., is_due).collect();
        for path in due {
            listing.append(Listing::under(&self.projects, &path));
        }
    }

    /// Queues the files that have changed. `listing` must have every file at or below `path`.
    pub fn compare(&mut self, path: &Path, listing: &Listing) {
        self.errors.retain(|failed, _| !failed.starts_with(path));
        for error in &listing.errors {
            self.record_error(error);
        }
        let mut with_checkpoint = listing.unexamined.len();
        // A meta file is read along with its session, whose summary is then stored only once.
        let session_times = LazyCell::new(|| latest_change_by_session(&listing.files));
        for file in &listing.files {
            let known = self.checkpoints.get(file.relative()).copied();
            with_checkpoint += usize::from(known.is_some());
            let checkpoint = known.unwrap_or_default();
            if checkpoint.stamp != file.stamp {
                let session = (file.kind == FileKind::AgentMeta).then(|| file.session_id()).flatten();
                let session_time = session.and_then(|session| session_times.get(session).copied());
                self.enqueue(file.clone(), session_time.unwrap_or(file.modified), checkpoint);
            }
            self.check_last_line(file, checkpoint);
        }
        // If every checkpoint has found its file, none is gone.
        if path == self.projects && with_checkpoint < self.checkpoints.len() {
            let unexamined = listing.unexamined.iter().map(|path| relative_to(&self.projects, path));
            let present: HashSet<&[u8]> =
                listing.files.iter().map(TranscriptFile::relative).chain(unexamined).collect();
            let gone = self.checkpoints.extract_if(|path, _| !present.contains(path.as_slice()));
            self.unsaved.extend(gone.map(|(path, _)| CheckpointChange { path, checkpoint: None }));
        }
    }

    pub fn checkpoint(&self, file: &TranscriptFile) -> Checkpoint {
        self.checkpoints.get(file.relative()).copied().unwrap_or_default()
    }

    fn enqueue(&mut self, file: TranscriptFile, changed_at: Millis, checkpoint: Checkpoint) {
        let unread_bytes = file.size.checked_sub(checkpoint.cursor.offset).unwrap_or(file.size) + OPENING_BYTES;
        self.queue.push(QueuedFile { file, changed_at, unread_bytes });
    }

    /// Takes note of what came of reading a file from the queue. If it has more to read, it is queued again.
    pub fn finish_scan(&mut self, file: TranscriptFile, scanned: Result<Checkpoint, ReadError>) {
        let checkpoint = match scanned {
            Ok(checkpoint) => checkpoint,
            Err(error) => return self.record_error(&error),
        };
        self.check_last_line(&file, checkpoint);
        self.checkpoints.insert(file.relative().to_vec(), checkpoint);
        self.unsaved.push(CheckpointChange { path: file.relative().to_vec(), checkpoint: Some(checkpoint) });
        if checkpoint.stamp != file.stamp {
            let changed_at = file.modified;
            self.enqueue(file, changed_at, checkpoint);
        }
    }

    /// Reports an oversize last line. The reader counts a line as skipped only when it ends, and this one may never
    /// end.
    fn check_last_line(&mut self, file: &TranscriptFile, checkpoint: Checkpoint) {
        if checkpoint.stamp == file.stamp
            && file.size.saturating_sub(checkpoint.cursor.offset) > DEFAULT_MAX_LINE_BYTES as u64
        {
            self.errors.insert(file.path.to_path_buf(), describe_skipped(&file.path, 1));
        }
    }

    fn record_error(&mut self, error: &ReadError) {
        if error.kind() != std::io::ErrorKind::NotFound {
            self.errors.insert(error.path().to_owned(), error.to_string());
        }
    }
}

/// When a transcript of each session was last written.
fn latest_change_by_session(files: &[TranscriptFile]) -> HashMap<&str, Millis> {
    let mut times = HashMap::default();
    for file in files.iter().filter(|file| file.kind != FileKind::AgentMeta) {
        if let Some(session) = file.session_id() {
            let time = times.entry(session).or_insert(file.modified);
            *time = file.modified.max(*time);
        }
    }
    times
}

/// What `TranscriptFile::relative` gives for the file at `path`.
fn relative_to<'a>(projects: &Path, path: &'a Path) -> &'a [u8] {
    path.as_os_str().as_encoded_bytes().get(projects.as_os_str().len() + 1..).unwrap_or_default()
}
