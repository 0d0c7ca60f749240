//! The public library, as another crate uses it.

#[path = "../support/mod.rs"]
mod support;

mod architecture;
mod builder;
mod configured;
mod cost;
mod events;
mod hook_events;
mod hook_matchers;
mod hook_runner;
mod hook_stdout;
mod inventory;
mod leaks;
mod lint;
#[cfg(unix)]
mod lint_advice;
mod lint_code;
mod lint_commands;
mod lint_guards;
mod lint_habits;
mod lint_lookalikes;
mod lint_permissions;
mod lint_reach;
mod lint_scripts;
mod lint_structure;
mod plugins;
mod reader;
mod settings;
mod settings_merging;
