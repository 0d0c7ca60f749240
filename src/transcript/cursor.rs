//! A place in a transcript that can be saved, and checked before it is trusted again.

use std::fs::File;
use std::io;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::splitter::read_at;
use crate::system::disk::identity;

const HEAD_BYTES: u64 = 512;
/// How many bytes before the offset are hashed. The lines of one session share their last several hundred bytes, so the
/// hash must cover well over that to tell them apart.
const TAIL_BYTES: u64 = 2048;

/// How far a transcript has been read. The default is its start.
///
/// A cursor remembers the file's identity and the bytes before its offset. It stays valid when the file grows or is
/// renamed, and sends a [`Reader`](super::Reader) back to the start when the file was cut, rewritten or replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub(crate) offset: u64,
    /// A hash of the file's identity, its first bytes and the bytes before `offset`. It is kept below 2^53, so that no
    /// JSON tool rounds it.
    pub(crate) check: u64,
}

impl Cursor {
    /// The number of bytes that lie before the cursor.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub(super) fn at(file: &File, offset: u64) -> io::Result<Self> {
        if offset == 0 {
            return Ok(Self::default());
        }
        let mut sample = [0; (HEAD_BYTES + TAIL_BYTES) as usize];
        let (head, tail) = (offset.min(HEAD_BYTES) as usize, offset.min(TAIL_BYTES) as usize);
        let read = read_at(file, &mut sample[..head], 0)?
            + read_at(file, &mut sample[head..head + tail], offset - tail as u64)?;
        if read < head + tail {
            // The file has shrunk.
            return Ok(Self::default());
        }
        let check = xxh3_64_with_seed(&sample[..head + tail], identity(file)?);
        Ok(Self { offset, check: check >> 11 })
    }

    pub(super) fn fits(&self, file: &File) -> bool {
        Self::at(file, self.offset).is_ok_and(|now| now == *self)
    }
}
