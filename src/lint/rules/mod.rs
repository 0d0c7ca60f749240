//! The registry of rules. To add a rule, put its file in the folder of its topic and list it in that folder's `mod.rs`.

mod commands;
mod events;
mod files;
mod handlers;
mod permissions;
#[cfg(test)]
mod repair_tests;
mod runs;
mod scripts;

use std::sync::LazyLock;

use super::Rule;

/// Every rule, in order of code.
pub(super) static ALL: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let topics = [
        commands::RULES,
        events::RULES,
        files::RULES,
        handlers::RULES,
        permissions::RULES,
        runs::RULES,
        scripts::RULES,
    ];
    let mut rules = topics.concat();
    rules.sort_by_key(Rule::code);
    rules
});

/// These rules report a symptom. They are hidden for a hook that also has an error, which names the cause.
pub(super) const SYMPTOMS: &[Rule] = &[runs::keeps_failing::RULE, runs::discarded_output::RULE];
/// One mistake should give one finding. An error or warning from the first rule of a pair hides what the listed rules
/// report about the same hook.
pub(super) const CAUSES: &[(Rule, &[Rule])] = &[
    (commands::program_not_found::RULE, SYMPTOMS),
    // A handler that is skipped needs no server.
    (handlers::unsupported_handler::RULE, &[handlers::unknown_server::RULE]),
    (events::missed_launch::RULE, &[handlers::unknown_server::RULE]),
    // These two would report the weaker option, but not that it overrides another hook.
    (handlers::disarming_copy::RULE, &[handlers::async_guard::RULE, handlers::short_timeout::RULE]),
    (handlers::short_timeout::RULE, &[runs::times_out::RULE]),
];
