//! Small helpers for files: reading one whole, telling two apart, and saying what could not be read.

use std::io;
use std::path::{Path, PathBuf};

use crate::system::disk;
use crate::transcript::{DEFAULT_MAX_LINE_BYTES, ReadError};

const MAX_SMALL_BYTES: u64 = 1 << 20;

pub(crate) fn describe_skipped(path: &Path, lines: u64) -> String {
    let (lines, cap) = (crate::text::count(lines as usize, "line"), DEFAULT_MAX_LINE_BYTES >> 20);
    format!("{}: skipped {lines}, damaged or over {cap} MiB", path.display())
}

/// Reads a whole small file, such as `config.toml` or one that Claude Code keeps beside its transcripts.
pub(crate) fn read_small(path: &Path) -> Result<Vec<u8>, ReadError> {
    disk::read_whole(path, MAX_SMALL_BYTES).map_err(|cause| ReadError::new(path, cause))
}

/// A number that identifies the file at `path`, and changes when another file takes its place.
pub(crate) fn identity_at(path: &Path) -> io::Result<u64> {
    // On Unix the file is not opened, since closing it would release the locks that SQLite holds on it.
    #[cfg(unix)]
    return Ok(std::os::unix::fs::MetadataExt::ino(&path.metadata()?));
    #[cfg(windows)]
    return disk::identity(&disk::open(path)?.0);
}

/// The path whose `as_encoded_bytes` are `bytes`.
pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(windows)]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// Creates a folder, and those above it, that only its owner can enter.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut folder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}
