//! Reads files that other programs write, without blocking, using much memory or touching credentials.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::credentials::holds_credentials;
use super::real_path;

/// Opens a file, and returns it with its length.
///
/// It refuses anything but a regular file, since a FIFO would wait for a writer. It also refuses a credentials file, or
/// a link to one.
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

/// Reads up to `limit` bytes from the start of a file. The path comes from configuration, so links among its folders
/// are resolved too.
pub(crate) fn read_start(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_start_of_target(&real_path(path)?, limit)
}

/// Like [`read_start`], for a path whose links are already resolved.
pub(crate) fn read_start_of_target(target: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, length) = open(target)?;
    let mut bytes = Vec::with_capacity(length.min(limit) as usize);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a whole file. A file larger than `limit` is refused without being read.
pub(crate) fn read_whole(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, length) = open(path)?;
    read_all(file, length, limit)
}

/// Reads to the end, or fails after `limit` bytes. `expected` is the length, as far as it is known.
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

/// A number that identifies the file, and stays the same when the file is appended to or renamed.
pub(crate) fn identity(file: &File) -> io::Result<u64> {
    #[cfg(unix)]
    return Ok(std::os::unix::fs::MetadataExt::ino(&file.metadata()?));
    #[cfg(windows)]
    return Ok(winapi_util::file::information(file)?.file_index());
}
