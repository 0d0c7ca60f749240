//! The public library, as another crate uses it.

#[path = "../support/mod.rs"]
mod support;

mod configured;
mod inventory;
mod lint;
mod lint_commands;
mod settings;
