//! What a session is doing now, from the latest lines of its files.

mod activity;
mod event;
mod feed;
mod follower;
mod narrator;
mod tail;

pub(crate) use activity::{Doing, OpenCall};
pub(crate) use event::{Event, EventKind, Place};
pub(crate) use feed::Feed;
pub(crate) use follower::{Activities, Follower};
pub(crate) use tail::TailLimits;
