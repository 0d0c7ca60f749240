//! The database's format, and the migrations from older formats.

use rusqlite::{Connection, TransactionBehavior};

use super::error::StoreError;

/// The step at index `n` turns format `n` into `n + 1`. A released step never changes: add one, and add a database of
/// the new format to `fixtures/history/`.
const MIGRATIONS: [&str; 1] = [include_str!("schema_1.sql")];
const VERSION: u32 = MIGRATIONS.len() as u32;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"cchT");

pub(super) fn prepare(connection: &mut Connection) -> Result<(), StoreError> {
    // The version is checked first, so that nothing is written to a newer database or to that of another program.
    let is_current = version(connection)? == VERSION;
    // With a write-ahead log, `NORMAL` is safe against crashes. A power cut can lose the last saves, but it loses their
    // checkpoints too, so those lines are read again.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = OFF; PRAGMA secure_delete = FAST")?;
    if is_current {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in &MIGRATIONS[version(&transaction)? as usize..] {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    Ok(transaction.commit()?)
}

fn version(connection: &Connection) -> Result<u32, StoreError> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) AS objects \
                 FROM pragma_application_id, pragma_user_version";
    let (application_id, version, objects): (i32, u32, u32) = connection
        .query_row(query, [], |row| Ok((row.get("application_id")?, row.get("user_version")?, row.get("objects")?)))?;
    match (application_id, version, objects) {
        (0, 0, 0) => Ok(0),
        (APPLICATION_ID, version, _) if version > VERSION => {
            Err(StoreError::Newer { found: version, supported: VERSION })
        }
        (APPLICATION_ID, version, _) => Ok(version),
        _ => Err(StoreError::Foreign),
    }
}
