//! The `cch-top` program, as a user runs it.

#[path = "../support/mod.rs"]
mod support;

#[cfg(target_os = "linux")]
mod bombs;
#[cfg(unix)]
mod cloned;
mod configuration;
mod cost;
#[cfg(unix)]
mod faults;
mod hook_tools;
mod leaks;
#[cfg(unix)]
mod limits;
mod lint_ci;
mod lint_evidence;
#[cfg(unix)]
mod lint_fix;
mod lint_fix_files;
mod lint_fix_harm;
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
#[cfg(unix)]
mod variants;
mod which;
