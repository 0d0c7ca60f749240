//! Rules about a handler's type and options.

pub mod async_guard;
pub mod disarming_copy;
pub mod empty_command;
pub mod http_variable;
pub mod http_without_timeout;
pub mod malformed_hook;
pub mod model_on_every_call;
pub mod option_in_shell_form;
pub mod runs_twice;
pub mod short_timeout;
pub mod timeout_in_milliseconds;
pub mod unknown_server;
pub mod unsupported_handler;

use crate::lint::Rule;

pub const RULES: &[Rule] = &[
    async_guard::RULE,
    disarming_copy::RULE,
    empty_command::RULE,
    http_variable::RULE,
    http_without_timeout::RULE,
    malformed_hook::RULE,
    model_on_every_call::RULE,
    option_in_shell_form::RULE,
    runs_twice::RULE,
    short_timeout::RULE,
    timeout_in_milliseconds::RULE,
    unknown_server::RULE,
    unsupported_handler::RULE,
];
