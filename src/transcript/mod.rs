//! Finds Claude Code's transcripts, and reads them from a saved place.
//!
//! [`find`] lists the files. A [`Reader`] goes through one of them from a [`Cursor`], and survives what real files
//! hold: torn and glued lines, runs of NUL, lone surrogates, byte order marks, CRLF, and lines of any length.

mod cursor;
mod files;
mod line;
mod memo;
mod reader;
mod record;
mod splitter;
mod thread;
mod usage;

pub use cursor::Cursor;
pub(crate) use files::{FileKind, projects_of, stamp_of};
pub use files::{Listing, TranscriptFile, find};
pub use line::{Compaction, Line};
pub use reader::{DEFAULT_MAX_LINE_BYTES, Entry, ReadError, Reader};
pub(crate) use reader::{describe_skipped, read_small};
pub(crate) use record::{Block, BlockKind, Record};
pub(crate) use thread::{Attribution, Thread};
pub(crate) use usage::{Counters, Usage};

pub use crate::text::tool_name::ToolName;
