//! The registry of rules. Each has a file of its own.

mod broken_item;
mod dead_condition;
mod dead_matcher;
mod discarded_output;
mod disarming_copy;
mod duplicate_key;
mod http_variable;
mod http_without_timeout;
mod keeps_failing;
mod ignored_key;
mod ignored_matcher;
mod literal_secret;
mod malformed_hook;
mod managed_only_setting;
mod match_all;
mod missed_launch;
mod missing_script;
mod model_on_every_call;
mod no_matcher;
mod program_not_found;
mod rejected_file;
#[cfg(test)]
mod repair_tests;
mod script_cannot_start;
mod silenced_hooks;
mod slow_hook;
mod times_out;
mod timeout_in_milliseconds;
mod unknown_event;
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
    keeps_failing::RULE,
    times_out::RULE,
    discarded_output::RULE,
    slow_hook::RULE,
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
];
