//! cch-top beside the real Claude Code client, in the rig.

#[path = "../support/mod.rs"]
mod support;

mod context;
mod gateway;
mod glance;
mod hooks;
mod inventory;
mod lint;
mod observer;
mod permissions;
mod resume;
mod rig;
mod trace;
mod watches;
mod which;
