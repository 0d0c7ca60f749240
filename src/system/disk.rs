//! Opens files that others control.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::system::real_path;
use crate::text::secret::holds_credentials;

/// A file and its length. Only a regular one is opened, since a FIFO would wait for a writer, and never one that
/// holds credentials or is a link to one.
pub(crate) fn open(path: &Path) -> io::Result<(File, u64)> {
    let mut metadata = path.symlink_metadata()?;
    let mut is_secret = holds_credentials(path);
    if metadata.is_symlink() {
        metadata = path.metadata()?;
        is_secret |= holds_credentials(&real_path(path)?);
    }
    if is_secret {
        return Err(io::Error::other("it leads to a credentials file"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((File::open(path)?, metadata.len()))
}

/// Up to `limit` bytes from the start of a file. The path comes from configuration, so a folder on it may be a link too.
pub(crate) fn read_start(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, length) = open(&real_path(path)?)?;
    let mut bytes = Vec::with_capacity(length.min(limit) as usize);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// One that is over `limit` is refused unread.
pub(crate) fn read_whole(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, length) = open(path)?;
    read_all(file, length, limit)
}

/// `expected` is the length, as far as it is known.
pub(crate) fn read_all(source: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    if expected <= limit {
        let mut bytes = Vec::with_capacity(expected as usize + 1);
        if source.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(too_large(limit))
}

pub(crate) fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is over {} MiB", limit >> 20))
}
