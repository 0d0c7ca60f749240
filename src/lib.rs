//! Write [Claude Code](https://code.claude.com) hooks in Rust, and read its transcripts and settings.
//!
//! This is the library behind the `cch-top` program. Add it with `default-features = false`, which leaves the program
//! and its dependencies out. It needs no async runtime.
//!
//! | To | Start at |
//! |---|---|
//! | Write a hook, with a type for each event and only the answers that it accepts | [`hook`] |
//! | Write the settings that register a hook | [`builder`] |
//! | Read transcripts as typed events | [`transcript`] |
//! | Add up what sessions cost | [`cost`] |
//! | Load the settings, hooks, plugins, skills, agents and MCP servers of a project | [`Places`], then [`Setup`] |
//! | Find configuration that does not do what it says | [`lint`] |
//!
//! This is a whole hook. It reads the event from stdin, and refuses a command that would discard work:
//!
//! ```no_run
//! use cch_top::hook::{Fail, Runner, Tool, event::PreToolUse};
//!
//! fn main() -> std::process::ExitCode {
//!     Runner::new(Fail::Closed)
//!         .on("Bash", |event: &PreToolUse| match &event.tool {
//!             Tool::Bash(bash) if bash.command.contains("reset --hard") => event.respond().deny("Use git stash"),
//!             _ => event.respond(),
//!         })
//!         .run()
//! }
//! ```

#![forbid(unsafe_code)]

mod analysis;
pub mod builder;
pub mod cost;
pub mod hook;
pub mod inventory;
pub mod lint;
pub mod settings;
mod system;
mod text;
pub mod transcript;

pub use analysis::setup::Setup;
// These two serve `cch-top hooks`, and are no part of the stable API.
#[doc(hidden)]
pub use analysis::{firing, verdict};
/// The type of times, so that using this crate takes no second one.
pub use jiff::Timestamp;
pub use settings::places::{Places, SettingSource};

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod app;

#[cfg(any(test, fuzzing))]
pub mod invariants;
#[cfg(test)]
#[path = "../tests/support/mod.rs"]
mod support;
