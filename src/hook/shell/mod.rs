//! Reads a command line as `sh` would, without running it.

mod lexer;
mod parser;
#[cfg(test)]
mod tests;

pub use lexer::{Part, Quoting, Word};
pub use parser::{Command, parse};
