//! What `cch-top` knows about Claude Code, as a library.

// Much that is private to the library's modules is there for the program.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

pub mod builder;
pub mod cost;
mod disk;
mod firing;
pub mod hook;
pub mod inventory;
pub mod lint;
mod places;
mod secret;
pub mod settings;
mod setup;
mod system;
mod text;
mod time;
mod toml_text;
pub mod transcript;

/// The type of times, so that using this crate takes no second one.
pub use jiff::Timestamp;
pub use places::{Places, SettingSource};
pub use setup::Setup;

#[cfg(feature = "app")]
mod checkup;
#[cfg(feature = "app")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "app")]
mod columns;
#[cfg(feature = "app")]
mod config;
#[cfg(feature = "app")]
mod demo;
#[cfg(feature = "app")]
mod format;
#[cfg(feature = "app")]
mod history;
#[cfg(feature = "app")]
mod observer;
#[cfg(feature = "app")]
mod report;
#[cfg(feature = "app")]
mod secret_watcher;
#[cfg(feature = "app")]
mod session;
#[cfg(feature = "app")]
mod store;
#[cfg(feature = "app")]
mod tui;

#[cfg(any(test, fuzzing))]
pub mod invariants;
#[cfg(test)]
#[path = "../tests/support/mod.rs"]
mod support;
