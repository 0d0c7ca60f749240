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
