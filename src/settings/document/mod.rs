//! Configuration documents that know where each value is written.

mod bounded;
mod edit;
mod json;
mod lines;
mod location;
mod masked_line;
mod tree;

pub(crate) use bounded::BoundedValue;
pub(crate) use edit::{Edit, apply_edits};
pub(crate) use json::{explain_syntax_error, measure, trailing_commas_and_comments};
pub(crate) use lines::Position;
pub use location::Location;
pub(crate) use tree::{Document, MAX_DEPTH, Node, Spans, SyntaxError};
