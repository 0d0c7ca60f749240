//! What is read or computed only when the screen or a command asks for it. Each kind of request has a file of its own.

pub(crate) mod config_cost;
pub(crate) mod context;
pub(crate) mod conversation;
pub(crate) mod cost_by_model;
pub(crate) mod day;
pub(crate) mod full_entry;
pub(crate) mod lanes;
pub(crate) mod lines;
pub(crate) mod replay;
pub(crate) mod request;
pub(crate) mod resume;
pub(crate) mod saved_output;
pub(crate) mod search;
pub(crate) mod sections;
pub(crate) mod timeline;
pub(crate) mod why;
