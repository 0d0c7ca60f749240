//! Extracts the hook protocol from the Agent SDK's declarations, and says how two versions differ.

mod cursor;
mod diff;
mod error;
mod extract;
mod lexer;
mod parser;
mod resolve;
#[cfg(test)]
mod tests;
mod types;

pub use diff::Drift;
#[cfg(any(test, fuzzing))]
pub use error::SpecError;
pub use extract::extract;

pub use crate::hook::fields::{BUILT_IN, Spec};
