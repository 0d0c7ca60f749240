//! One config folder: which of its files have been read how far, and which are waiting.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::app::history::store::Mark;
use crate::transcript::{DEFAULT_MAX_LINE_BYTES, Listing, ReadError, TranscriptFile, describe_skipped, projects_of};

pub(super) struct Folder {
    pub config_dir: PathBuf,
    pub projects: PathBuf,
    /// By path under `projects`.
    pub marks: HashMap<Vec<u8>, Mark>,
    /// The marks that the store has yet to be told of.
    pub unsaved: Vec<(Vec<u8>, Option<Mark>)>,
    /// Files that differ from their marks.
    pub waiting: HashMap<Vec<u8>, TranscriptFile>,
    pub errors: BTreeMap<PathBuf, String>,
}

impl Folder {
    pub fn new(config_dir: &Path) -> Self {
        let (marks, unsaved, waiting, errors) = Default::default();
        Self { config_dir: config_dir.to_owned(), projects: projects_of(config_dir), marks, unsaved, waiting, errors }
    }

    /// `listing` has all that is at or below `path`.
    pub fn compare(&mut self, path: &Path, listing: &Listing) {
        self.errors.retain(|failed, _| !failed.starts_with(path));
        listing.errors.iter().for_each(|error| self.failed(error));
        for file in &listing.files {
            let mark = self.mark(file);
            if mark.stamp != file.stamp {
                self.waiting.insert(file.relative().to_vec(), file.clone());
            }
            self.check_last_line(file, mark);
        }
        if path == self.projects {
            let present: HashSet<&[u8]> = listing.files.iter().map(TranscriptFile::relative).collect();
            let gone = self.marks.extract_if(|path, _| !present.contains(path.as_slice()));
            self.unsaved.extend(gone.map(|(path, _)| (path, None)));
        }
    }

    pub fn mark(&self, file: &TranscriptFile) -> Mark {
        self.marks.get(file.relative()).copied().unwrap_or_default()
    }

    /// About how much of a file there is to read. Opening one costs as much as a few pages do.
    pub fn unread_bytes(&self, file: &TranscriptFile) -> u64 {
        file.size.checked_sub(self.mark(file).cursor.offset).unwrap_or(file.size) + 4096
    }

    pub fn advance(&mut self, file: &TranscriptFile, scanned: Result<Mark, ReadError>) {
        let key = file.relative();
        if !scanned.as_ref().is_ok_and(|mark| mark.stamp != file.stamp) {
            self.waiting.remove(key);
        }
        match scanned {
            Ok(mark) => {
                self.check_last_line(file, mark);
                self.marks.insert(key.to_vec(), mark);
                self.unsaved.push((key.to_vec(), Some(mark)));
            }
            Err(error) => self.failed(&error),
        }
    }

    /// A line is not counted as skipped until it ends, which this one may never do.
    fn check_last_line(&mut self, file: &TranscriptFile, mark: Mark) {
        if mark.stamp == file.stamp && file.size.saturating_sub(mark.cursor.offset) > DEFAULT_MAX_LINE_BYTES as u64 {
            self.errors.insert(file.path.clone(), describe_skipped(&file.path, 1));
        }
    }

    fn failed(&mut self, error: &ReadError) {
        if error.kind() != std::io::ErrorKind::NotFound {
            self.errors.insert(error.path().to_owned(), error.to_string());
        }
    }
}
