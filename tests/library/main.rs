//! The public library, as another crate uses it.

#[path = "../support/mod.rs"]
mod support;
