//! `history.db` keeps what was read from transcripts, so that it is still known after they are deleted.

mod columns;
mod database;
mod error;
mod forget;
mod load;
mod mask;
mod rows;
mod save;
mod schema;

pub(crate) use database::{FolderId, Store};
pub(crate) use error::StoreError;
pub(crate) use forget::ForgetScope;
pub(crate) use load::{LoadedSessions, Selection, SpendHistory};
