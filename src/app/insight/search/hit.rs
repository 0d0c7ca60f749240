//! Where a match is. It holds no text, so that many can wait for their turn in little memory.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::query::TextKind;
use crate::system::time::Millis;
use crate::transcript::{Line, LineOrigin, Thread, TranscriptFile};

#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub time: Millis,
    pub thread: Arc<Thread>,
    pub kind: TextKind,
    pub file: Arc<TranscriptFile>,
    /// The record's bytes in the file. The range is empty for saved output that no result names.
    pub line: Range<u64>,
    /// The event's place among those of its line.
    pub(super) position: u32,
    /// Copies of a message have the same key and the same time.
    pub(super) key: u64,
    /// The file in `tool-results/` that holds the match, and the match's offset in it.
    pub(super) saved_output: Option<Box<(PathBuf, u64)>>,
}

/// A line that is being looked at.
pub(super) struct Candidate<'a, 'line> {
    pub file: &'a Arc<TranscriptFile>,
    pub line: &'a Line<'line>,
    pub origin: LineOrigin,
}

impl Candidate<'_, '_> {
    pub fn hit(&self, position: usize, kind: TextKind, text: &str) -> Hit {
        let id = self.line.original_uuid();
        let id = xxh3_64(id.as_deref().map_or(self.line.bytes(), str::as_bytes));
        Hit {
            time: self.origin.time,
            thread: self.origin.thread.clone(),
            kind,
            file: self.file.clone(),
            line: self.line.range(),
            position: position as u32,
            key: xxh3_64_with_seed(text.as_bytes(), id.wrapping_add(position as u64)),
            saved_output: None,
        }
    }
}
