//! The point from which reading a file resumes.

use foldhash::HashMap;

use crate::transcript::Cursor;

/// The checkpoint of each file, by its path under `projects/`.
pub(crate) type Checkpoints = HashMap<Vec<u8>, Checkpoint>;

/// How far a file has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Checkpoint {
    /// The hash of the file's size, modification time and inode when it was read to its end, or else 0.
    pub stamp: u64,
    pub cursor: Cursor,
    pub skipped_lines: u64,
}

/// A change of a file's checkpoint, waiting to be saved.
pub(crate) struct CheckpointChange {
    /// The file's path under `projects/`.
    pub path: Vec<u8>,
    /// `None` if the file is gone.
    pub checkpoint: Option<Checkpoint>,
}
