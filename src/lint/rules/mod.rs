//! The registry of rules. Each has a file of its own.

mod absent_field;
mod async_guard;
mod bashism;
mod broken_item;
mod crlf_script;
mod dead_condition;
mod dead_matcher;
mod disarming_copy;
mod discarded_output;
mod duplicate_key;
mod empty_command;
mod http_variable;
mod http_without_timeout;
mod ignored_key;
mod ignored_matcher;
mod invented_variable;
mod keeps_failing;
mod literal_secret;
mod malformed_hook;
mod managed_only_setting;
mod match_all;
mod misquoted_path;
mod missed_launch;
mod misshapen_answer;
mod missing_script;
mod model_on_every_call;
mod no_matcher;
mod option_in_shell_form;
mod plugin_variable_outside_plugin;
mod program_not_found;
mod rejected_file;
mod relative_script;
#[cfg(test)]
mod repair_tests;
mod runs_twice;
mod script_cannot_start;
mod shell_syntax_in_args;
mod short_timeout;
mod silenced_hooks;
mod slow_hook;
mod status_does_not_block;
mod stdin_read_twice;
mod stop_loop;
mod template_placeholder;
mod timeout_in_milliseconds;
mod times_out;
mod unclosed_quote;
mod unknown_event;
mod unknown_server;
mod unread_file;
mod unsupported_handler;
mod untrusted_folder;
mod wide_matcher;

use super::Rule;

/// In order of code.
pub(super) const ALL: &[Rule] = &[
    match_all::RULE,
    unknown_event::RULE,
    no_matcher::RULE,
    http_without_timeout::RULE,
    literal_secret::RULE,
    rejected_file::RULE,
    malformed_hook::RULE,
    dead_matcher::RULE,
    missing_script::RULE,
    script_cannot_start::RULE,
    model_on_every_call::RULE,
    broken_item::RULE,
    silenced_hooks::RULE,
    untrusted_folder::RULE,
    duplicate_key::RULE,
    program_not_found::RULE,
    unsupported_handler::RULE,
    unknown_server::RULE,
    empty_command::RULE,
    invented_variable::RULE,
    template_placeholder::RULE,
    plugin_variable_outside_plugin::RULE,
    option_in_shell_form::RULE,
    bashism::RULE,
    unclosed_quote::RULE,
    async_guard::RULE,
    status_does_not_block::RULE,
    misshapen_answer::RULE,
    stop_loop::RULE,
    relative_script::RULE,
    shell_syntax_in_args::RULE,
    crlf_script::RULE,
    misquoted_path::RULE,
    stdin_read_twice::RULE,
    absent_field::RULE,
    unread_file::RULE,
    ignored_key::RULE,
    managed_only_setting::RULE,
    disarming_copy::RULE,
    ignored_matcher::RULE,
    wide_matcher::RULE,
    dead_condition::RULE,
    http_variable::RULE,
    timeout_in_milliseconds::RULE,
    missed_launch::RULE,
    short_timeout::RULE,
    runs_twice::RULE,
    keeps_failing::RULE,
    times_out::RULE,
    discarded_output::RULE,
    slow_hook::RULE,
];

/// These tell of a symptom, and say nothing more once an error names the cause.
pub(super) const SYMPTOMS: &[Rule] = &[keeps_failing::RULE, discarded_output::RULE];
/// One fault gives one finding: an error or warning of the first rule hides the others' about the same hook.
pub(super) const CAUSES: &[(Rule, &[Rule])] = &[
    (program_not_found::RULE, SYMPTOMS),
    // A handler that is skipped needs no server.
    (unsupported_handler::RULE, &[unknown_server::RULE]),
    (missed_launch::RULE, &[unknown_server::RULE]),
    // These name the option by which a copy disarms, and not what it replaces.
    (disarming_copy::RULE, &[async_guard::RULE, short_timeout::RULE]),
    (short_timeout::RULE, &[times_out::RULE]),
];
