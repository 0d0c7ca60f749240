//! The `cch-top` program. Nothing in here is part of the library.

mod cli;
mod config;
mod demo;
mod display;
mod extensions;
mod files;
mod fix;
mod health;
mod history;
mod insight;
#[cfg(any(test, fuzzing))]
pub mod invariants;
mod live;
mod observer;
mod secrets;
pub(crate) mod spec;
mod time;
mod tui;

pub use cli::main;
