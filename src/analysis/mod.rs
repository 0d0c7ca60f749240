//! What a configured hook or rule would do, worked out without running it.

pub(crate) mod condition;
pub(crate) mod firing;
pub(crate) mod launch;
pub(crate) mod setup;
pub(crate) mod shell;
pub(crate) mod verdict;
