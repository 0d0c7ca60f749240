//! The `cch-top` program, as a user runs it.

#[path = "../support/mod.rs"]
mod support;

mod configuration;
mod run;
