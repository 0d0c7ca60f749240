//! The registry of rules. Each has a file of its own.

mod broken_item;
mod dead_matcher;
mod discarded_output;
mod duplicate_key;
mod http_without_timeout;
mod keeps_failing;
mod literal_secret;
mod malformed_hook;
mod match_all;
mod missing_script;
mod model_on_every_call;
mod no_matcher;
mod program_not_found;
mod rejected_file;
mod script_cannot_start;
mod silenced_hooks;
mod slow_hook;
mod times_out;
mod unknown_event;
mod unsupported_handler;
mod untrusted_folder;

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
];
