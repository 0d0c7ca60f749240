//! What is worth keeping of a session once its transcripts are gone.
//!
//! A summary can be built from any range of lines, and summaries can be merged. So a file can be read in pieces, from a
//! cursor, or twice.

mod agents;
mod fold;
mod forgetting;
mod merge;
mod model;
mod tasks;
mod uses;
pub(crate) mod window_evidence;

pub(crate) use agents::LinkedAgent;
pub(crate) use model::{SessionSummary, ThreadSummary};
pub(crate) use uses::UseKind;
