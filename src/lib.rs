//! What `cch-top` knows about Claude Code, as a library.

#[doc(hidden)]
pub mod analysis;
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
