//! The `cch-top` program, as a user runs it.

#[path = "../support/mod.rs"]
mod support;

#[cfg(unix)]
mod cloned;
#[cfg(target_os = "linux")]
mod bombs;
mod configuration;
mod cost;
#[cfg(unix)]
mod faults;
mod hook_tools;
mod leaks;
mod lint_ci;
mod lint_evidence;
#[cfg(unix)]
mod lint_fix;
mod manuals;
#[cfg(unix)]
mod pty;
mod run;
mod sessions;
mod spec;
mod store;
mod surface;
mod tail;
#[cfg(unix)]
mod terminal;
mod which;
