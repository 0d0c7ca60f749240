//! Deletes history on request, and sees to it that transcripts which still exist do not bring it back.

use std::path::PathBuf;

use rusqlite::{Connection, TransactionBehavior, named_params};

use super::{FolderId, Store, StoreError};
use crate::cost::SLOT;
use crate::system::FolderKey;
use crate::system::time::Millis;

/// What meets both conditions is forgotten.
pub(crate) struct Forget {
    /// Sessions that started in this folder, or below it.
    pub project: Option<PathBuf>,
    /// The start of a day, and so of a row of `sums`.
    pub before: Option<Millis>,
}

#[derive(Debug, Default)]
pub(crate) struct Forgotten {
    pub sessions: usize,
    pub requests: usize,
    /// Why the deleted rows could not be wiped from the file.
    pub lingers: Option<StoreError>,
}

impl Store {
    pub fn forget(&mut self, folders: &[FolderId], what: &Forget) -> Result<Forgotten, StoreError> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let chosen = "SELECT id FROM sessions WHERE folder = :folder \
                      AND (:cwds IS NULL OR cwd IN (SELECT value FROM json_each(:cwds)))";
        let early = format!("thread IN (SELECT id FROM threads WHERE session IN ({chosen})) AND time < :before");
        // A line with no timestamp can give a request a later time than its session's last.
        let last_sum = "(SELECT max(time) FROM threads JOIN sums ON thread = threads.id WHERE session = sessions.id)";
        let over = format!("{chosen} AND coalesce(last_at, 0) < :before AND {last_sum} IS NULL");
        let cwds =
            what.project.as_ref().map(|project| cwds_within(&transaction, FolderKey::new(project))).transpose()?;
        let before = what.before.unwrap_or(Millis::MAX);

        let mut forgotten = Forgotten::default();
        for folder in folders {
            let values = named_params! {":folder": folder.0, ":cwds": cwds, ":before": before};
            let run = |statement: String| transaction.execute(&statement, values);
            run(format!(
                "INSERT INTO forgotten SELECT folder, session_id, min(:before, coalesce(last_at + 1, {last_sum} + {SLOT}, 0)) \
                 FROM sessions WHERE id IN ({chosen}) AND coalesce(started_at, 0) < :before \
                 ON CONFLICT DO UPDATE SET until = max(until, excluded.until)"
            ))?;
            forgotten.requests += run(format!("DELETE FROM requests WHERE {early}"))?;
            run(format!("DELETE FROM sums WHERE {early}"))?;
            run(format!("DELETE FROM hook_runs WHERE {early}"))?;
            run(format!("DELETE FROM threads WHERE session IN ({over})"))?;
            forgotten.sessions += run(format!("DELETE FROM sessions WHERE id IN ({over})"))?;
            if cwds.is_none() {
                transaction
                    .execute("DELETE FROM five_hour_resets WHERE folder = ? AND time < ?", [folder.0, before])?;
            }
        }
        transaction.execute("UPDATE state SET revision = revision + 1, forgotten_at = revision + 1", [])?;
        transaction.commit()?;
        // Deleted titles would otherwise linger in free pages and in the log.
        forgotten.lingers = self.wipe().err();
        Ok(forgotten)
    }
}

/// The sessions' folders that are `project` or lie below it, as a JSON array.
fn cwds_within(connection: &Connection, project: FolderKey) -> Result<String, StoreError> {
    let mut statement = connection.prepare("SELECT DISTINCT cwd FROM sessions WHERE cwd IS NOT NULL")?;
    let mut cwds: Vec<String> = statement.query_map([], |row| row.get("cwd"))?.collect::<Result<_, _>>()?;
    cwds.retain(|cwd| project.contains(&FolderKey::new(cwd)));
    Ok(serde_json::Value::from(cwds).to_string())
}
