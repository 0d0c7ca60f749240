//! What a session is doing now, from the latest lines of its files.

mod entry;
mod extract;
mod follower;
mod in_full;
mod rows;
mod tail;
mod thread_state;
mod timeline;

pub(crate) use entry::{FeedEntry, FeedKind};
pub(crate) use follower::{Follower, ThreadStates};
pub(crate) use in_full::{Section, output_of, read_in_full};
pub(crate) use rows::{Feed, MAX_ROWS};
pub(crate) use tail::TailLimits;
pub(crate) use thread_state::{Doing, OpenCall, ThreadState};
pub(crate) use timeline::{Activity, ThreadTimeline, TimeSpan, Timeline};
