//! What a session is doing now, from the latest lines of its files.

mod call_clock;
mod causal_order;
mod entry;
mod extract;
mod failures;
mod follower;
mod rows;
mod tail;
mod thread_state;

pub(crate) use call_clock::{CallClock, CallTimes};
pub(crate) use entry::{FeedEntry, FeedKind, LinePlace};
pub(crate) use extract::{EntryExtractor, masked_output};
pub(crate) use failures::{FailureStreaks, LOOP_FAILURES};
pub(crate) use follower::{Follower, ThreadStates};
pub(crate) use rows::{Feed, MAX_ROWS};
pub(crate) use tail::TailLimits;
pub(crate) use thread_state::{Doing, OpenCall, ThreadState};
