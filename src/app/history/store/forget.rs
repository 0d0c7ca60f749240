//! Deletes history on request. `forgotten.rs` keeps it from coming back.

use foldhash::HashSet;
use rusqlite::{TransactionBehavior, named_params};

use super::database::{FolderId, Store};
use super::error::StoreError;
use super::rows;
use super::writer::BatchWriter;
use crate::app::history::summary::SessionSummary;
use crate::cost::sums::SLOT;
use crate::system::time::Millis;

/// What to forget. A record must meet every condition that is given.
pub(crate) struct ForgetScope {
    /// The ids of the sessions.
    pub sessions: Option<Vec<String>>,
    /// Records before this time. It must be the start of a day, so that it does not split a row of `sums`.
    pub before: Option<Millis>,
    /// The ids of the sessions that have not ended. They lose their spend and titles, but keep their state.
    pub running: HashSet<String>,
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
                               AND (:sessions IS NULL OR session_id IN (SELECT value FROM json_each(:sessions)))";
        let is_earlier_record =
            format!("thread IN (SELECT id FROM threads WHERE session IN ({chosen_sessions})) AND time < :before");
        // A request from a line with no timestamp can be dated after its session's `last_at`, so check `sums` too.
        let last_sum_time =
            "(SELECT max(time) FROM threads JOIN sums ON thread = threads.id WHERE session = sessions.id)";
        let emptied_sessions =
            format!("{chosen_sessions} AND coalesce(last_at, 0) < :before AND {last_sum_time} IS NULL");
        let sessions = scope.sessions.as_ref().map(rows::to_json).transpose()?;
        let before = scope.before.unwrap_or(Millis::MAX);

        let mut forgotten = Forgotten::default();
        for &folder in folders {
            let values = named_params! {":folder": folder.0, ":sessions": sessions, ":before": before};
            let run = |statement: String| transaction.execute(&statement, values);
            run(format!(
                "INSERT INTO forgotten (folder, session_id, until) \
                 SELECT folder, session_id, min(:before, coalesce(last_at + 1, {last_sum_time} + {SLOT}, 0)) \
                 FROM sessions WHERE id IN ({chosen_sessions}) AND coalesce(started_at, 0) < :before \
                 ON CONFLICT DO UPDATE SET until = max(until, excluded.until)"
            ))?;
            run(format!(
                "INSERT OR IGNORE INTO forgotten_keys SELECT key, folder FROM requests WHERE {is_earlier_record}"
            ))?;
            forgotten.requests += run(format!("DELETE FROM requests WHERE {is_earlier_record}"))?;
            run(format!("DELETE FROM sums WHERE {is_earlier_record}"))?;
            run(format!("DELETE FROM hook_runs WHERE {is_earlier_record}"))?;

            let emptied: Vec<(String, SessionSummary)> = transaction
                .prepare(&format!("SELECT session_id, outline FROM sessions WHERE id IN ({emptied_sessions})"))?
                .query_map(values, |row| Ok((row.get("session_id")?, rows::read_summary(row)?)))?
                .collect::<Result<_, _>>()?;
            run(format!("DELETE FROM threads WHERE session IN ({emptied_sessions})"))?;
            forgotten.sessions += run(format!("DELETE FROM sessions WHERE id IN ({emptied_sessions})"))?;
            let mut writer = BatchWriter::new(&transaction, folder)?;
            for (id, mut summary) in emptied {
                transaction.execute(
                    "UPDATE forgotten SET is_whole = 1 WHERE folder = :folder AND session_id = :id",
                    named_params! {":folder": folder.0, ":id": id},
                )?;
                if let Some(key) = summary.first_prompt_key() {
                    transaction
                        .execute("INSERT OR IGNORE INTO forgotten_keys VALUES (?, ?)", [key.cast_signed(), folder.0])?;
                }
                if scope.running.contains(&id) {
                    summary.forget_before(Millis::MAX);
                    writer.save_summary(&id, summary)?;
                }
            }
            if sessions.is_none() {
                transaction.execute(
                    "DELETE FROM five_hour_resets WHERE folder = :folder AND time < :before",
                    named_params! {":folder": folder.0, ":before": before},
                )?;
            }
        }
        transaction.execute("UPDATE state SET revision = revision + 1, forgotten_at = revision + 1", [])?;
        transaction.commit()?;
        // Deleted titles would otherwise remain in free pages.
        forgotten.wipe_error = self.wipe().err();
        Ok(forgotten)
    }
}
