//! Rules about what transcripts recorded of a hook's runs.

pub mod discarded_output;
pub mod keeps_failing;
pub mod slow_hook;
pub mod times_out;

use crate::lint::Rule;

pub const RULES: &[Rule] = &[discarded_output::RULE, keeps_failing::RULE, slow_hook::RULE, times_out::RULE];
