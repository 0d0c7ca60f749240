//! What is read or computed only while the screen asks for it. Each kind of request has a file of its own.

pub(crate) mod cost_by_model;
pub(crate) mod full_entry;
pub(crate) mod lanes;
pub(crate) mod replay;
pub(crate) mod request;
pub(crate) mod sections;
pub(crate) mod timeline;
