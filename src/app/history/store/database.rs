//! Opens or creates the database.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::error::StoreError;
use super::schema;
use crate::app::files::{create_private_folder, identity_at};

/// Only a long scan keeps the lock for more than a moment. After this long, a report goes on with a private copy.
const LOCK_TIMEOUT: Duration = Duration::from_millis(600);

/// The id of a config folder's row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FolderId(pub(super) i64);

/// Where a database lies that only this process sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PrivatePlace {
    /// A nameless file that disappears when the process ends.
    TemporaryFile,
    Memory,
}

pub(crate) struct Store {
    pub(super) connection: Connection,
    /// The path, and the identity of the file that was there when it was opened. A private database has none.
    file: Option<(PathBuf, u64)>,
    /// The highest revision that this process has written.
    pub(super) written_revision: i64,
}

impl Store {
    /// Opens the database, or creates it. A database that cannot be used is left as it is.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        create_privately(path)?;
        if path.metadata()?.permissions().readonly() {
            return Err(StoreError::ReadOnly);
        }
        let identity = identity_at(path)?;
        let connection =
            Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        if connection.is_readonly(rusqlite::MAIN_DB)? {
            return Err(StoreError::ReadOnly);
        }
        connection.busy_timeout(LOCK_TIMEOUT)?;
        Ok(Self { file: Some((path.to_owned(), identity)), ..Self::prepared(connection)? })
    }

    /// Creates an empty database that only this process sees.
    pub fn private(place: PrivatePlace) -> Result<Self, StoreError> {
        Self::prepared(place.connect()?)
    }

    pub(super) fn prepared(mut connection: Connection) -> Result<Self, StoreError> {
        connection.set_prepared_statement_cache_capacity(32);
        schema::prepare(&mut connection)?;
        Ok(Self { connection, file: None, written_revision: 0 })
    }

    /// Whether the file has been moved, deleted or replaced since it was opened.
    pub fn was_replaced(&self) -> bool {
        self.file.as_ref().is_some_and(|(path, opened)| identity_at(path).ok() != Some(*opened))
    }

    /// Takes the lock for writing, and gives it back.
    pub fn try_locking(&mut self) -> Result<(), StoreError> {
        Ok(self.connection.transaction_with_behavior(TransactionBehavior::Exclusive)?.rollback()?)
    }
}

impl PrivatePlace {
    pub(super) fn connect(self) -> rusqlite::Result<Connection> {
        match self {
            Self::TemporaryFile => Connection::open(""),
            Self::Memory => Connection::open_in_memory(),
        }
    }
}

/// Creates the file so that only its owner can read it. SQLite gives its journal the same mode.
pub(super) fn create_privately(path: &Path) -> std::io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    path.parent().map(create_private_folder).transpose()?;
    let mut file = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    file.create(true).append(true).open(path).map(drop)
}
