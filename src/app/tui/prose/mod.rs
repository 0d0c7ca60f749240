//! Lays out long text for reading: wrapped, with its matches marked, and with Markdown rendered.

mod markdown;
mod table;
mod wrapping;

pub(super) use markdown::render;
pub(super) use wrapping::{Measure, has_match};
