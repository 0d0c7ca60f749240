//! What a configured hook or rule would do, worked out without running it.

pub(crate) mod condition;
#[doc(hidden)]
pub mod firing;
mod label;
pub(crate) mod launch;
pub(crate) mod package;
pub(crate) mod permission;
pub(crate) mod setup;
pub(crate) mod shell;
#[doc(hidden)]
pub mod verdict;
