//! Reads shell code as `sh` would, without running it.
//!
//! `lexer` makes tokens, `parser` groups them into statements, and `flow` works out how those nest and depend on each
//! other. The result is one [`ShellSyntax`], which is defined in `syntax`.

mod dialect;
mod flow;
mod lexer;
mod parser;
mod quoting;
mod syntax;
#[cfg(test)]
mod tests;

pub use dialect::{Bashism, DashOutcome, bashisms};
pub use lexer::{Quoting, Word, WordPart};
pub use parser::{has_unclosed_block, has_unclosed_quote, parse};
pub use quoting::requoted;
pub use syntax::{ShellSyntax, Statement};
