//! cch-top beside the real Claude Code client, in the rig.

#[path = "../support/mod.rs"]
mod support;

mod hooks;
mod observer;
mod rig;
mod which;
