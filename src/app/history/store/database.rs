//! Opens or creates the database.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, named_params};

use super::error::StoreError;
use super::schema;

/// Another process holds the lock for at most one batch, which takes under a second.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// The id of a config folder's row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FolderId(pub(super) i64);

pub(crate) struct Store {
    pub(super) connection: Connection,
    pub path: PathBuf,
    pub is_temporary: bool,
}

impl Store {
    /// Opens the database, or creates it. A database that cannot be used is left as it is.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        create_privately(path)?;
        if path.metadata()?.permissions().readonly() {
            return Err(StoreError::ReadOnly);
        }
        let mut connection =
            Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        if connection.is_readonly(rusqlite::MAIN_DB)? {
            return Err(StoreError::ReadOnly);
        }
        connection.busy_timeout(LOCK_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(32);
        schema::prepare(&mut connection)?;
        Ok(Self { connection, path: path.to_owned(), is_temporary: false })
    }

    /// Creates a database in a private, nameless file that disappears when the process ends.
    pub fn temporary() -> Result<Self, StoreError> {
        let mut connection = Connection::open("")?;
        connection.set_prepared_statement_cache_capacity(32);
        schema::prepare(&mut connection)?;
        Ok(Self { connection, path: "a temporary database".into(), is_temporary: true })
    }

    /// Finds or creates the row of a config folder.
    pub fn folder(&self, config_dir: &Path) -> Result<FolderId, StoreError> {
        let path = named_params! {":path": config_dir.as_os_str().as_encoded_bytes()};
        let find = || self.connection.query_row("SELECT id FROM folders WHERE path = :path", path, |row| row.get("id"));
        let id = find().or_else(|_| {
            self.connection.execute("INSERT OR IGNORE INTO folders (path) VALUES (:path)", path)?;
            find()
        })?;
        Ok(FolderId(id))
    }
}

/// Creates the file so that only its owner can read it. SQLite gives its journal files the same mode.
fn create_privately(path: &Path) -> std::io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    let mut folder = fs::DirBuilder::new();
    let mut file = fs::File::options();
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    if let Some(parent) = path.parent() {
        folder.recursive(true).create(parent)?;
    }
    file.create(true).append(true).open(path).map(drop)
}
