//! The database's format, and the migrations from older formats.

use rusqlite::{Connection, TransactionBehavior, named_params};

use super::error::StoreError;
use crate::app::history::recount::COUNTING_VERSION;

/// The step at index `n` turns format `n` into `n + 1`. A released step never changes: add one, and add a database of
/// the new format to `fixtures/history/`.
const MIGRATIONS: [&str; 2] = [include_str!("schema_1.sql"), include_str!("schema_2.sql")];
const VERSION: u32 = MIGRATIONS.len() as u32;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"cchT");
/// Once the changed pages fill its cache, SQLite reads every other page from the file again each time that it needs it.
pub(super) const WRITING_CACHE_KIB: i32 = 48_000;

/// Brings a database up to the current format and counting rules.
pub(super) fn prepare(connection: &mut Connection) -> Result<(), StoreError> {
    // The versions are checked first, so that nothing is written to a newer database or to that of another program.
    let is_current = version(connection)? == VERSION && counting_version(connection)? == COUNTING_VERSION;
    // A write-ahead log would need shared memory, which network file systems lack. It also stays behind when the file
    // is moved, and cannot be read on a read-only disk.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA foreign_keys = OFF; PRAGMA secure_delete = FAST; \
         PRAGMA journal_mode = DELETE",
    )?;
    // Changed pages stay in memory until the commit, since writing one early would lock readers out.
    connection.pragma_update(None, "cache_spill", -WRITING_CACHE_KIB)?;
    if is_current {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in &MIGRATIONS[version(&transaction)? as usize..] {
        transaction.execute_batch(step)?;
    }
    if counting_version(&transaction)? < COUNTING_VERSION {
        start_recount(&transaction)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    Ok(transaction.commit()?)
}

/// Has every transcript read again, so that it replaces the rows that earlier rules made of it.
pub(super) fn start_recount(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM cursors", [])?;
    connection.execute(
        "UPDATE state SET counting_version = :current, outdated_until = ( \
             SELECT max(time + claim_delay) FROM requests \
             WHERE counting_version < :current AND typeof(time + claim_delay) = 'integer')",
        named_params! {":current": COUNTING_VERSION},
    )?;
    Ok(())
}

fn version(connection: &Connection) -> Result<u32, StoreError> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) AS objects \
                 FROM pragma_application_id, pragma_user_version";
    let (application_id, version, objects): (i32, u32, u32) = connection
        .query_row(query, [], |row| Ok((row.get("application_id")?, row.get("user_version")?, row.get("objects")?)))?;
    match (application_id, version, objects) {
        (0, 0, 0) => Ok(0),
        (APPLICATION_ID, version, _) if version > VERSION => Err(StoreError::Newer),
        (APPLICATION_ID, version, _) => Ok(version),
        _ => Err(StoreError::Foreign),
    }
}

fn counting_version(connection: &Connection) -> Result<u8, StoreError> {
    let version = connection.query_row("SELECT counting_version FROM state", [], |row| row.get(0))?;
    // Rows that older rules added to a newer store could count a request twice.
    if version > COUNTING_VERSION { Err(StoreError::Newer) } else { Ok(version) }
}
