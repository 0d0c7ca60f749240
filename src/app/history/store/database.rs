//! `history.db`: what was read from transcripts, kept after they are gone.

mod forget;
mod load;
mod mask;
mod rows;
mod save;
mod schema;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use forget::Forget;
pub(crate) use load::{Selection, Spend, Update};
use rusqlite::{Connection, OpenFlags};

use crate::transcript::Cursor;

/// Another process holds the lock for at most one batch, which is under a second.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("it is read-only")]
    ReadOnly,
    #[error("it is from a newer release of cch-top (format {0}, and this one knows up to {max})", max = schema::VERSION)]
    Newer(u32),
    #[error("it is some other program's database")]
    Foreign,
    #[error("it is damaged ({0})")]
    Damaged(String),
    #[error("another process has kept it locked")]
    Busy,
    #[error("its disk is full")]
    Full,
    #[error("{0}")]
    Other(String),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseBusy, DatabaseCorrupt, DiskFull, NotADatabase, ReadOnly, Unknown};
        match error.sqlite_error_code() {
            Some(ReadOnly) => Self::ReadOnly,
            Some(DatabaseBusy) => Self::Busy,
            Some(DiskFull) => Self::Full,
            // The last two are a missing table or column, and a value of the wrong type.
            Some(DatabaseCorrupt | NotADatabase | Unknown) | None => {
                Self::Damaged(crate::text::excerpt(&error.to_string(), 80))
            }
            Some(_) => Self::Other(error.to_string()),
        }
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        Self::Other(error.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FolderId(i64);

/// How far a file has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Mark {
    /// The file's stamp when it was read to its end.
    pub stamp: u64,
    pub cursor: Cursor,
    pub skipped_lines: u64,
}

pub(crate) struct Store {
    connection: Connection,
    pub path: PathBuf,
    pub is_temporary: bool,
}

impl Store {
    /// Opens the database, or creates it. One that cannot be used is left as it is.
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
        connection.busy_timeout(LOCK_PATIENCE)?;
        connection.set_prepared_statement_cache_capacity(32);
        schema::prepare(&mut connection)?;
        Ok(Self { connection, path: path.to_owned(), is_temporary: false })
    }

    /// One in a private file without a name, which is gone when the process is.
    pub fn temporary() -> Result<Self, StoreError> {
        let mut connection = Connection::open("")?;
        connection.set_prepared_statement_cache_capacity(32);
        schema::prepare(&mut connection)?;
        Ok(Self { connection, path: "a temporary database".into(), is_temporary: true })
    }

    pub fn folder(&self, config_dir: &Path) -> Result<FolderId, StoreError> {
        let path = config_dir.as_os_str().as_encoded_bytes();
        let find = || self.connection.query_row("SELECT id FROM folders WHERE path = ?", [path], |row| row.get(0));
        let id = find().or_else(|_| {
            self.connection.execute("INSERT OR IGNORE INTO folders (path) VALUES (?)", [path])?;
            find()
        })?;
        Ok(FolderId(id))
    }
}

/// SQLite gives its journal files the mode of the database, so only that needs to be made here.
fn create_privately(path: &Path) -> std::io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    let (mut folder, mut file) = (fs::DirBuilder::new(), fs::File::options());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    path.parent().map_or(Ok(()), |parent| folder.recursive(true).create(parent))?;
    file.create(true).append(true).open(path).map(drop)
}
