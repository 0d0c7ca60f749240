//! The hook protocol: events, matchers and handlers, as Claude Code understands them.

pub(crate) mod catalogue;
mod handler;
pub(crate) mod launch;
pub(crate) mod matcher;
pub(crate) mod shape;
mod shell;

pub use handler::{Handler, HandlerType};
