//! Deletes history on request, and keeps transcripts that still exist from bringing it back.

use std::path::PathBuf;

use rusqlite::{Connection, TransactionBehavior, named_params};

use super::database::{FolderId, Store};
use super::error::StoreError;
use crate::cost::sums::SLOT;
use crate::system::FolderKey;
use crate::system::time::Millis;

/// What to forget. A record must meet every condition that is given.
pub(crate) struct ForgetScope {
    /// Sessions that started in this folder, or below it.
    pub project: Option<PathBuf>,
    /// Records before this time. It must be the start of a day, so that it does not split a row of `sums`.
    pub before: Option<Millis>,
}

/// How much was deleted.
#[derive(Debug, Default)]
pub(crate) struct Forgotten {
    pub sessions: usize,
    pub requests: usize,
    /// Why the deleted rows could not be wiped from the file.
    pub wipe_error: Option<StoreError>,
}

impl Store {
    pub fn forget(&mut self, folders: &[FolderId], scope: &ForgetScope) -> Result<Forgotten, StoreError> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let chosen_sessions = "SELECT id FROM sessions WHERE folder = :folder \
                      AND (:cwds IS NULL OR cwd IN (SELECT value FROM json_each(:cwds)))";
        let is_earlier_record =
            format!("thread IN (SELECT id FROM threads WHERE session IN ({chosen_sessions})) AND time < :before");
        // A request from a line with no timestamp can be dated after its session's `last_at`, so check `sums` too.
        let last_sum_time =
            "(SELECT max(time) FROM threads JOIN sums ON thread = threads.id WHERE session = sessions.id)";
        let ended_sessions =
            format!("{chosen_sessions} AND coalesce(last_at, 0) < :before AND {last_sum_time} IS NULL");
        let cwds =
            scope.project.as_ref().map(|project| cwds_within(&transaction, FolderKey::new(project))).transpose()?;
        let before = scope.before.unwrap_or(Millis::MAX);

        let mut forgotten = Forgotten::default();
        for folder in folders {
            let values = named_params! {":folder": folder.0, ":cwds": cwds, ":before": before};
            let run = |statement: String| transaction.execute(&statement, values);
            run(format!(
                "INSERT INTO forgotten (folder, session_id, until) \
                 SELECT folder, session_id, min(:before, coalesce(last_at + 1, {last_sum_time} + {SLOT}, 0)) \
                 FROM sessions WHERE id IN ({chosen_sessions}) AND coalesce(started_at, 0) < :before \
                 ON CONFLICT DO UPDATE SET until = max(until, excluded.until)"
            ))?;
            forgotten.requests += run(format!("DELETE FROM requests WHERE {is_earlier_record}"))?;
            run(format!("DELETE FROM sums WHERE {is_earlier_record}"))?;
            run(format!("DELETE FROM hook_runs WHERE {is_earlier_record}"))?;
            run(format!("DELETE FROM threads WHERE session IN ({ended_sessions})"))?;
            forgotten.sessions += run(format!("DELETE FROM sessions WHERE id IN ({ended_sessions})"))?;
            if cwds.is_none() {
                transaction.execute(
                    "DELETE FROM five_hour_resets WHERE folder = :folder AND time < :before",
                    named_params! {":folder": folder.0, ":before": before},
                )?;
            }
        }
        transaction.execute("UPDATE state SET revision = revision + 1, forgotten_at = revision + 1", [])?;
        transaction.commit()?;
        // Deleted titles would otherwise remain in free pages and in the log.
        forgotten.wipe_error = self.wipe().err();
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
