//! Claude Code's settings: which files apply, what they add up to, and the hooks that they declare.

pub(crate) mod collector;
pub(crate) mod detail;
pub(crate) mod document;
mod effective;
pub(crate) mod files;
pub(crate) mod format;
pub(crate) mod hook;
mod layer;
mod load;
pub(crate) mod managed;
mod merge;
pub(crate) mod misplaced;
pub(crate) mod places;
pub(crate) mod problem;
mod registry;
mod schema;
pub(crate) mod source;
mod state_file;
pub(crate) mod switches;
pub(crate) mod workspace;

pub use document::Location;
pub use effective::Settings;
pub use hook::Hook;
pub use load::SettingsText;
pub use problem::Problem;
pub use source::{Scope, Source};
