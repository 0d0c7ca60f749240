//! Reads a command line as `sh` would, without running it.

mod dialect;
mod lexer;
mod outline;
mod parser;
mod quoting;
#[cfg(test)]
mod tests;

pub use dialect::{Bashism, Outcome, bashisms};
pub use lexer::{Expansion, Part, Quoting, Word};
pub use outline::{Outline, Statement, is_left_open, outline};
pub use parser::{Command, is_unfinished, parse};
pub use quoting::requoted;
