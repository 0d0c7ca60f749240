//! What records add up to: outlines that history keeps, live activity, and the state of each session.

mod board;
mod client;
mod describe;
mod digest;
mod file_index;
mod hook_run;
mod hook_tally;
mod limit;
mod live;
mod outline;
mod process;
mod said;
mod state;
mod tool;
mod view;
mod window;

pub(crate) use board::{Board, Lanes};
pub(crate) use client::clients_folder;
pub(crate) use describe::tree_branches;
pub(crate) use digest::{Depth, Digest, Past, Pasts, Reading, gather_pasts};
pub(crate) use file_index::FileIndex;
pub(crate) use hook_run::Outcome;
pub(crate) use hook_tally::{HandlerMark, HookTally, KeptRun, Tallier};
pub(crate) use live::{
    Anchor, Doing, Event, EventKind, Feed, Follower, OpenCall, Replay, ReplayScope, Replayed, Section, Spent, Stretch,
    TailLimits, Track, output_of, read_in_full,
};
pub(crate) use outline::{AgentState, Outline, ServerState, Used};
pub(crate) use state::{SILENT_END, State};
pub(crate) use view::{Agent, Session, Work};
