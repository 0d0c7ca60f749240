//! What each session is doing now: its state, and the feed of its latest lines.

pub(crate) mod call_summary;
mod clears;
mod describe;
mod feed;
pub(crate) mod limits;
mod links;
mod old_sessions;
mod process;
mod session;
mod session_cache;
mod session_facts;
mod state_file;
mod status;
#[cfg(test)]
mod tests;
mod tracker;
pub(crate) mod window;

pub(crate) use describe::tree_branches;
pub(crate) use feed::{
    CallClock, Doing, EntryExtractor, FailureStreaks, Feed, FeedEntry, FeedKind, Follower, LOOP_FAILURES, LinePlace,
    MAX_ROWS, OpenCall, TailLimits, masked_output,
};
pub(crate) use session::{Agent, Session, ThreadStats};
pub(crate) use session_facts::FAILING_FOR;
pub(crate) use state_file::{state_files_folder, waiting_sessions};
pub(crate) use status::{SILENT_END, SILENT_WORK, State};
pub(crate) use tracker::{Lanes, SessionTracker};
