//! Makes a private copy of a database that cannot be written, so that reports still hold all of it.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};
use tempfile::TempDir;

use super::database::{PrivatePlace, Store};
use super::error::StoreError;
use crate::system::disk;
use crate::transcript::files::stamp_of;

/// The endings of the files that SQLite keeps beside a database. Format 1 used a write-ahead log.
const COMPANIONS: [&str; 2] = ["-journal", "-wal"];
const COPY_ATTEMPTS: usize = 5;
/// How an SQLite file starts if it has 4 KiB pages, a rollback journal and UTF-8 text. Its other fields are 0.
pub(super) const SOUND_HEADER: [u8; 100] = {
    let mut header = [0; 100];
    header.split_at_mut(24).0.copy_from_slice(b"SQLite format 3\0\x10\0\x01\x01\0\x40\x20\x20");
    (header[47], header[59]) = (4, 1);
    header
};

impl Store {
    pub fn private_copy(path: &Path, place: PrivatePlace) -> Result<Self, StoreError> {
        let copy = |source: rusqlite::Result<Connection>| {
            let (source, mut target) = (source?, place.connect()?);
            source.busy_timeout(Duration::ZERO)?;
            let step = Backup::new(&source, &mut target)?.step(-1)?;
            if step == StepResult::Done { Ok(target) } else { Err(StoreError::Busy) }
        };
        let connection = match copy(open_read_only(path)) {
            // A process that is stopped in the middle of a write keeps readers out too. A journal cannot be rolled
            // back on a read-only disk.
            Err(StoreError::Busy | StoreError::ReadOnly | StoreError::Other(_)) if path.is_file() => {
                match copy_files(path) {
                    Ok((_folder, file)) => copy(Connection::open(file)),
                    // There is no room for a copy, but with no write under way the file alone is enough.
                    Err(_) if !has_unfinished_write(path) => copy(Ok(in_memory(path, &SOUND_HEADER[..20])?)),
                    Err(error) => Err(error),
                }
            }
            copied => copied,
        };
        Self::prepared(connection?)
    }
}

fn open_read_only(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}

/// Loads a database into memory, with `start` in place of its first bytes.
pub(super) fn in_memory(path: &Path, start: &[u8]) -> Result<Connection, StoreError> {
    let (mut file, size) = disk::open(path)?;
    file.seek(SeekFrom::Start(start.len() as u64))?;
    let mut connection = Connection::open_in_memory()?;
    let size = (size as usize).max(start.len());
    connection.deserialize_read_exact(rusqlite::MAIN_DB, start.chain(file), size, true)?;
    Ok(connection)
}

fn has_unfinished_write(path: &Path) -> bool {
    COMPANIONS.iter().any(|ending| with_ending(path, ending).metadata().is_ok_and(|file| file.len() > 0))
}

pub(super) fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// The database's companion files, each with the same file of `other`.
pub(super) fn companions(path: &Path, other: &Path) -> [(PathBuf, PathBuf); 2] {
    COMPANIONS.map(|ending| (with_ending(path, ending), with_ending(other, ending)))
}

/// Copies the files without taking a lock. When the copy is opened, SQLite undoes any write that was under way.
pub(super) fn copy_files(path: &Path) -> Result<(TempDir, PathBuf), StoreError> {
    for _ in 0..COPY_ATTEMPTS {
        let folder = private_folder()?;
        let copy = folder.path().join("history.db");
        let stamp = stamp_of(&path.metadata()?);
        copy_content(path, &copy)?;
        for (companion, its_copy) in companions(path, &copy) {
            match copy_content(&companion, &its_copy) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
        if stamp_of(&path.metadata()?) == stamp {
            return Ok((folder, copy));
        }
    }
    Err(StoreError::Busy)
}

fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("cch-top-").tempdir()
}

/// Unlike `fs::copy`, this does not make the copy read-only when the original is.
fn copy_content(from: &Path, to: &Path) -> io::Result<()> {
    io::copy(&mut disk::open(from)?.0, &mut File::create(to)?).map(drop)
}
