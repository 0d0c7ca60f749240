//! Rules about the code that a hook runs.

pub mod absent_field;
pub mod bashism;
pub mod crlf_script;
pub mod invented_variable;
pub mod misshapen_answer;
pub mod never_equal;
pub mod no_terminal;
pub mod reason_on_stdout;
pub mod require_in_module;
pub mod status_does_not_block;
pub mod stdin_read_twice;
pub mod stop_loop;

use crate::lint::Rule;

pub const RULES: &[Rule] = &[
    absent_field::RULE,
    bashism::RULE,
    crlf_script::RULE,
    invented_variable::RULE,
    misshapen_answer::RULE,
    never_equal::RULE,
    no_terminal::RULE,
    reason_on_stdout::RULE,
    require_in_module::RULE,
    status_does_not_block::RULE,
    stdin_read_twice::RULE,
    stop_loop::RULE,
];
