//! `history.db` keeps what was read from transcripts, so that it is still known after they are deleted.

mod columns;
mod copy;
mod database;
mod error;
mod folders;
mod forget;
mod forgotten;
mod load;
mod mask;
mod outdated;
mod readable_rows;
mod rows;
mod salvage;
mod save;
mod schema;
mod writer;

pub(crate) use database::{FolderId, PrivatePlace, Store};
pub(crate) use error::StoreError;
pub(crate) use folders::CurrentFolder;
pub(crate) use forget::ForgetScope;
pub(crate) use load::{LoadedSessions, Selection, SpendHistory, StoredSpend};
