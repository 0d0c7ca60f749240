//! Write a Claude Code hook that cannot be silently wrong.
//!
//! [`Event::decode`] gives a hook's input as a typed value. Each event's `respond` gives a [`Response`] that offers
//! only what that event accepts. A [`Runner`] ties the two to stdin, stdout and the exit status:
//!
//! ```no_run
//! use cch_top::hook::{Fail, Runner, Tool, event::PreToolUse};
//!
//! fn main() -> std::process::ExitCode {
//!     Runner::new(Fail::Closed)
//!         .on("Bash", |event: &PreToolUse| match &event.tool {
//!             Tool::Bash(bash) if bash.command.contains("rm -rf") => event.respond().deny("Delete files one by one"),
//!             _ => event.respond(),
//!         })
//!         .run()
//! }
//! ```

pub(crate) mod catalogue;
pub(crate) mod channels;
pub mod event;
pub(crate) mod fields;
mod handler;
mod handler_type;
pub(crate) mod matcher;
mod response;
mod runner;
mod sample;
pub(crate) mod shape;
pub(crate) mod spelling;
#[cfg(test)]
mod tests;
pub mod tool;
pub(crate) mod wire;

#[doc(inline)]
pub use event::{Event, EventType};
pub use handler::Handler;
pub use handler_type::HandlerType;
pub use response::{Output, Response};
pub use runner::{Fail, Runner};
pub use sample::sample;
#[doc(inline)]
pub use tool::Tool;
pub use wire::DecodeError;
