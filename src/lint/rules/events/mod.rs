//! Rules about when a hook fires: its event, its matcher and its `if`.

pub mod dead_condition;
pub mod dead_matcher;
pub mod ignored_matcher;
pub mod match_all;
pub mod missed_launch;
pub mod no_matcher;
pub mod unknown_event;
pub mod wide_matcher;

use crate::lint::Rule;

pub const RULES: &[Rule] = &[
    dead_condition::RULE,
    dead_matcher::RULE,
    ignored_matcher::RULE,
    match_all::RULE,
    missed_launch::RULE,
    no_matcher::RULE,
    unknown_event::RULE,
    wide_matcher::RULE,
];
