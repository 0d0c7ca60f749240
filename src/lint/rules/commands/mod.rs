//! Rules about a command line, and the scripts and programs that it starts.

pub mod misquoted_path;
pub mod missing_script;
pub mod plugin_variable_outside_plugin;
pub mod program_not_found;
pub mod relative_script;
pub mod script_cannot_start;
pub mod shell_syntax_in_args;
pub mod template_placeholder;
pub mod unclosed_quote;

use crate::lint::Rule;

pub const RULES: &[Rule] = &[
    misquoted_path::RULE,
    missing_script::RULE,
    plugin_variable_outside_plugin::RULE,
    program_not_found::RULE,
    relative_script::RULE,
    script_cannot_start::RULE,
    shell_syntax_in_args::RULE,
    template_placeholder::RULE,
    unclosed_quote::RULE,
];
