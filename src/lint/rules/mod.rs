//! The registry of rules. Each has a file of its own, in the folder of its topic.

mod commands;
mod events;
mod files;
mod handlers;
#[cfg(test)]
mod repair_tests;
mod runs;
mod scripts;

use super::Rule;

/// In order of code.
pub(super) const ALL: &[Rule] = &[
    events::match_all::RULE,
    events::unknown_event::RULE,
    events::no_matcher::RULE,
    handlers::http_without_timeout::RULE,
    files::literal_secret::RULE,
    files::rejected_file::RULE,
    handlers::malformed_hook::RULE,
    events::dead_matcher::RULE,
    commands::missing_script::RULE,
    commands::script_cannot_start::RULE,
    handlers::model_on_every_call::RULE,
    files::broken_item::RULE,
    files::silenced_hooks::RULE,
    files::untrusted_folder::RULE,
    files::duplicate_key::RULE,
    commands::program_not_found::RULE,
    handlers::unsupported_handler::RULE,
    handlers::unknown_server::RULE,
    handlers::empty_command::RULE,
    scripts::invented_variable::RULE,
    commands::template_placeholder::RULE,
    commands::plugin_variable_outside_plugin::RULE,
    handlers::option_in_shell_form::RULE,
    scripts::bashism::RULE,
    commands::unclosed_quote::RULE,
    handlers::async_guard::RULE,
    scripts::status_does_not_block::RULE,
    scripts::misshapen_answer::RULE,
    scripts::stop_loop::RULE,
    commands::relative_script::RULE,
    commands::shell_syntax_in_args::RULE,
    scripts::crlf_script::RULE,
    commands::misquoted_path::RULE,
    scripts::stdin_read_twice::RULE,
    scripts::absent_field::RULE,
    files::unread_file::RULE,
    files::ignored_key::RULE,
    files::managed_only_setting::RULE,
    handlers::disarming_copy::RULE,
    events::ignored_matcher::RULE,
    events::wide_matcher::RULE,
    events::dead_condition::RULE,
    handlers::http_variable::RULE,
    handlers::timeout_in_milliseconds::RULE,
    events::missed_launch::RULE,
    handlers::short_timeout::RULE,
    handlers::runs_twice::RULE,
    runs::keeps_failing::RULE,
    runs::times_out::RULE,
    runs::discarded_output::RULE,
    runs::slow_hook::RULE,
];

/// These tell of a symptom, and say nothing more once an error names the cause.
pub(super) const SYMPTOMS: &[Rule] = &[runs::keeps_failing::RULE, runs::discarded_output::RULE];
/// One fault gives one finding: an error or warning of the first rule hides the others' about the same hook.
pub(super) const CAUSES: &[(Rule, &[Rule])] = &[
    (commands::program_not_found::RULE, SYMPTOMS),
    // A handler that is skipped needs no server.
    (handlers::unsupported_handler::RULE, &[handlers::unknown_server::RULE]),
    (events::missed_launch::RULE, &[handlers::unknown_server::RULE]),
    // These name the option by which a copy disarms, and not what it replaces.
    (handlers::disarming_copy::RULE, &[handlers::async_guard::RULE, handlers::short_timeout::RULE]),
    (handlers::short_timeout::RULE, &[runs::times_out::RULE]),
];
