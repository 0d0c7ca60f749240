//! Reads small files whole, and reports what could not be read of large ones.

use std::path::Path;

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
