//! Formats numbers and fits columns, for the screen and the commands alike.

pub(crate) mod columns;
pub(crate) mod format;
pub(crate) mod terminal_text;
