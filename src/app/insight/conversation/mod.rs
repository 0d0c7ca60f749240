//! One thread's conversation with all its text, for the reader and for `cch-top show`.

mod item;
mod source;
mod window;

pub(crate) use item::{Detail, Item, ItemReader};
pub(crate) use source::ThreadFile;
pub(crate) use window::{Conversation, ConversationRequest};
