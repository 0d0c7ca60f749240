//! What a session is doing now, from the latest lines of its files.

mod activity;
mod event;
mod follower;
mod in_full;
mod narrator;
mod replay;
mod rows;
mod tail;
mod timeline;

pub(crate) use activity::{Activity, Doing, OpenCall};
pub(crate) use event::{Event, EventKind};
pub(crate) use follower::{Activities, Follower};
pub(crate) use in_full::{Section, output_of, read_in_full};
pub(crate) use replay::{Anchor, Replay, ReplayScope, Replayed};
pub(crate) use rows::Feed;
pub(crate) use tail::TailLimits;
pub(crate) use timeline::{Spent, Stretch, Track};
