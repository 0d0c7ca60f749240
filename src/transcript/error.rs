//! The error of reading a transcript.

use std::io;
use std::path::{Path, PathBuf};

/// A transcript that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct ReadError {
    pub(crate) path: PathBuf,
    pub(crate) cause: io::Error,
}

impl ReadError {
    pub(crate) fn new(path: &Path, cause: io::Error) -> Self {
        Self { path: path.to_owned(), cause }
    }

    /// The file that could not be read.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The cause. [`io::ErrorKind::NotFound`] is ordinary: Claude Code moves and deletes transcripts.
    pub fn kind(&self) -> io::ErrorKind {
        self.cause.kind()
    }
}
