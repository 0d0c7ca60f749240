//! What a configured hook or rule would do, worked out without running it.
//!
//! `firing` and `verdict` are public for the sake of the program only, and are no part of the library's stable API.

pub(crate) mod condition;
pub mod firing;
mod label;
pub(crate) mod launch;
pub(crate) mod setup;
pub(crate) mod shell;
pub mod verdict;
