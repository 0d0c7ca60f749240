//! The database's format, and the way from each older one to it.

use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::StoreError;

/// The step at index `n` turns format `n` into `n + 1`. A released step never changes: add one, and add a database of
/// the new format to `fixtures/history/`.
const MIGRATIONS: [&str; 1] = [include_str!("schema_1.sql")];
pub(super) const VERSION: u32 = MIGRATIONS.len() as u32;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"cchT");

pub(super) fn prepare(connection: &mut Connection) -> Result<(), StoreError> {
    // Looking comes first, so that nothing is written to a database that is not ours to change.
    let is_current = version(connection)? == VERSION;
    // With a write-ahead log, a crash cannot hurt at this level, and a power cut loses cursors with their records.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = OFF; PRAGMA secure_delete = FAST")?;
    if is_current {
        return Ok(());
    }
    use_write_ahead_log(connection)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in &MIGRATIONS[version(&transaction)? as usize..] {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    Ok(transaction.commit()?)
}

fn version(connection: &Connection) -> Result<u32, StoreError> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) \
                 FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i32, u32, u32)>::try_from(row))? {
        (0, 0, 0) => Ok(0),
        (APPLICATION_ID, version, _) if version > VERSION => Err(StoreError::Newer(version)),
        (APPLICATION_ID, version, _) => Ok(version),
        _ => Err(StoreError::Foreign),
    }
}

/// SQLite does not wait for the lock that this needs, and several first runs can start at once.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let switch = || connection.pragma_update(None, "journal_mode", "WAL");
    for _ in 0..500 {
        match switch() {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                std::thread::sleep(Duration::from_millis(10))
            }
            done => return done,
        }
    }
    switch()
}
