//! What a session is doing now, from the latest lines of its files.

mod activity;
mod event;
mod follower;
mod in_full;
mod narrator;
mod rows;
mod tail;
mod timeline;

pub(crate) use activity::{Doing, OpenCall, ThreadState};
pub(crate) use event::{FeedEntry, FeedKind};
pub(crate) use follower::{Follower, ThreadStates};
pub(crate) use in_full::{Section, output_of, read_in_full};
pub(crate) use rows::{Feed, MAX_ROWS};
pub(crate) use tail::TailLimits;
pub(crate) use timeline::{Activity, ThreadTimeline, TimeSpan, Timeline};
