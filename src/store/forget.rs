//! Deletes history on request.

use std::path::{MAIN_SEPARATOR_STR, PathBuf};

use rusqlite::{TransactionBehavior, named_params};

use super::{FolderId, Store, StoreError};
use crate::time::Millis;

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
}

impl Store {
    /// The cursors stay, so that transcripts which still exist are not read in again.
    pub fn forget(&mut self, folders: &[FolderId], what: &Forget) -> Result<Forgotten, StoreError> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let sessions = "SELECT id FROM sessions WHERE folder = :folder \
                        AND (:project IS NULL OR substr(cwd || :slash, 1, length(:project)) = :project)";
        let threads = format!("SELECT id FROM threads WHERE session IN ({sessions})");
        let over = format!("{sessions} AND coalesce(last_at, 0) < :before");
        let project = what.project.as_ref().map(|path| path.join("").to_string_lossy().into_owned());
        let before = what.before.unwrap_or(Millis::MAX);

        let mut forgotten = Forgotten::default();
        for folder in folders {
            let values = named_params! {":folder": folder.0, ":project": project, ":slash": MAIN_SEPARATOR_STR, ":before": before};
            let delete = |from: String| transaction.execute(&format!("DELETE FROM {from}"), values);
            // A line with no timestamp can give a request a later time than its session's last.
            let early = format!(
                "thread IN ({threads}) AND time < :before OR thread IN (SELECT id FROM threads WHERE session IN ({over}))"
            );
            forgotten.requests += delete(format!("requests WHERE {early}"))?;
            delete(format!("sums WHERE {early}"))?;
            delete(format!("hook_runs WHERE {early}"))?;
            delete(format!("threads WHERE session IN ({over})"))?;
            forgotten.sessions += delete(format!("sessions WHERE id IN ({over})"))?;
            if project.is_none() {
                transaction
                    .execute("DELETE FROM five_hour_resets WHERE folder = ? AND time < ?", [folder.0, before])?;
            }
        }
        transaction.execute("UPDATE state SET revision = revision + 1, forgotten_at = revision + 1", [])?;
        transaction.commit()?;
        // Deleted titles would otherwise linger in free pages and in the log.
        self.connection.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")?;
        Ok(forgotten)
    }
}
