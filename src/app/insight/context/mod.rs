//! What fills the context of each thread, request by request.
//!
//! A transcript gives the tokens of each whole request, and the bytes of nearly all that it holds. `thread` follows the
//! lines of a thread, and `contents` shares each request's growth between the lines that are new in it. So the parts
//! always add up, and an error stays within one request. `cache` notices when a request had to be cached again.

mod cache;
mod calls;
mod contents;
mod parts;
mod session;
mod shares;
mod thread;

pub(crate) use cache::{Rebuild, RebuildCause};
pub(crate) use parts::{Part, PartId, PartKind, by_label};
pub(crate) use session::SessionContext;
pub(crate) use shares::apportion;
pub(crate) use thread::{Step, ThreadContext};
