//! The `cch-top` program. Nothing in here is part of the library.

mod cli;
mod config;
mod demo;
mod display;
mod health;
mod history;
mod insight;
mod live;
mod observer;
pub(crate) mod spec;
mod tui;

pub use cli::main;
