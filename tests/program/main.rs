//! The `cch-top` program, as a user runs it.

#[path = "../support/mod.rs"]
mod support;

#[cfg(target_os = "linux")]
mod bombs;
mod call_times;
mod cloned;
mod configuration;
mod context_window;
mod cost;
mod examples;
mod faults;
mod forget;
mod gateways;
mod hook_tools;
mod leaks;
mod limits;
mod lint_ci;
mod lint_evidence;
mod lint_fix;
mod lint_fix_files;
mod lint_fix_harm;
mod lint_subjects;
mod manuals;
mod other_systems;
mod projects;
mod pty;
mod run;
mod search;
mod sessions;
mod show;
mod spec;
mod statusline;
mod store;
mod store_faults;
mod store_moves;
mod stored_secrets;
mod surface;
mod tail;
mod teams;
mod terminal;
mod variants;
mod which;
mod why;
