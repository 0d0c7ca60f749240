//! What must hold for any input to each of our parsers. Every function panics if it does not.
//!
//! The property tests and the fuzz targets in `tests/fuzz` share these. No other build has this module.

mod configuration;
#[cfg(test)]
mod tests;
mod transcript;

pub use configuration::{condition, frontmatter, matcher, shell};
pub use transcript::{json, lines};
