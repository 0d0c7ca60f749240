//! The `cch-top` program. Nothing in here is part of the library.

mod cli;
mod config;
mod demo;
mod display;
mod extensions;
mod fix;
mod health;
mod history;
mod live;
mod observer;
pub(crate) mod spec;
mod tui;

pub use cli::main;
