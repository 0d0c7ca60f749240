//! Rules about the entries of `permissions`.

mod dead_permission;
mod fault;
mod misplaced_permissions;
mod overridden_allow;
mod skipped_permission;
mod wide_allow;

use crate::lint::Rule;

pub const RULES: &[Rule] = &[
    dead_permission::RULE,
    misplaced_permissions::RULE,
    overridden_allow::RULE,
    skipped_permission::RULE,
    wide_allow::RULE,
];
