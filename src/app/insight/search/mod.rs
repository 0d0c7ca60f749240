//! Finds text in conversations, with no index.
//!
//! `pattern` picks candidate lines from raw bytes. `scan` parses only those, and `query` looks at what was said in them.
//! `pieces` cuts the files up, and `newest_first` scans the pieces in an order that lets results be given early.
//! `passage` reads a hit again to quote it.

mod hit;
mod newest_first;
mod passage;
mod pattern;
mod pieces;
mod query;
mod request;
mod scan;
mod seek;
mod session_summary;

pub(crate) use hit::Hit;
pub(crate) use newest_first::Search;
pub(crate) use passage::Passage;
pub(crate) use pattern::{Pattern, Syntax};
pub(crate) use query::{Query, TextKind};
pub(crate) use request::{Found, SearchRequest, SearchResults};
pub(crate) use seek::{Direction, SeekRequest};
pub(crate) use session_summary::summary_from;
