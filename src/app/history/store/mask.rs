//! Masks stored text again, when masking has improved or the configuration has gained a secret.

use foldhash::HashSet;
use rusqlite::{Connection, Result, Row, TransactionBehavior, params};

use super::{FolderId, Store, StoreError, rows};
use crate::app::history::SessionSummary;
use crate::text::secret::{KnownSecrets, RULES_VERSION};

/// A folder has a cursor with an empty path once the file has been masked and wiped. Its stamp is the version of the
/// rules. A release that knows nothing of this deletes it as a file that is gone, so what that release wrote is checked.
const MARK_AS_MASKED: &str = "REPLACE INTO cursors VALUES (?, x'', ?, 0, 0, 0)";
const IS_MARKED: &str = "SELECT 1 FROM cursors WHERE folder = ? AND path = x'' AND stamp >= ?";

impl Store {
    /// The folders that the stored sessions started in.
    pub fn projects(&self) -> Result<Vec<String>, StoreError> {
        let mut select = self.connection.prepare("SELECT DISTINCT cwd FROM sessions WHERE cwd IS NOT NULL")?;
        Ok(select.query_map([], |row| text_in(row, 0))?.collect::<Result<_>>()?)
    }

    /// Covers the sessions of every config folder. It writes nothing if there is nothing to do, and what it could not
    /// finish is done by the next call.
    pub fn mask_again(&mut self, folders: &[FolderId], secrets: &KnownSecrets) -> Result<(), StoreError> {
        let mut is_marked = true;
        for folder in folders {
            is_marked &= self.connection.prepare(IS_MARKED)?.exists(params![folder.0, RULES_VERSION])?;
        }
        if is_marked && !shows_secret(&self.connection, secrets)? {
            return Ok(());
        }
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let revision: i64 = transaction.query_row("SELECT revision FROM state", [], |row| row.get(0))?;
        let changed = mask_rows(&transaction, secrets)?;
        if is_marked && changed.is_empty() {
            return Ok(());
        }
        for session in &changed {
            transaction.execute("UPDATE sessions SET revision = ? WHERE id = ?", [revision + 1, *session])?;
        }
        if !changed.is_empty() {
            transaction.execute("UPDATE state SET revision = revision + 1", [])?;
            transaction.execute("DELETE FROM cursors WHERE path = x''", [])?;
        }
        transaction.commit()?;
        // Even if no row has changed, a free page may hold a title that was replaced long ago.
        if revision > 0 {
            self.wipe()?;
        }
        for folder in folders {
            self.connection.execute(MARK_AS_MASKED, params![folder.0, RULES_VERSION])?;
        }
        Ok(())
    }

    /// Rids the file and its log of the bytes of what was deleted or overwritten.
    pub(super) fn wipe(&self) -> Result<(), StoreError> {
        self.connection.execute_batch("VACUUM")?;
        let is_blocked: bool = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_blocked { Err(StoreError::Busy) } else { Ok(()) }
    }
}

/// A value that is not text counts as empty, so that a damaged row does not keep the others from being masked.
fn text_in(row: &Row, column: usize) -> Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes().unwrap_or_default()).into_owned())
}

/// `None` if masking changes nothing.
fn masked(text: &str, secrets: &KnownSecrets) -> Option<String> {
    let mut masked = text.to_owned();
    secrets.mask_for_storage(&mut masked);
    (masked != text).then_some(masked)
}

fn masked_summary(json: &str, secrets: &KnownSecrets) -> Result<Option<String>> {
    let Ok(mut summary) = serde_json::from_str::<SessionSummary>(json) else { return Ok(masked(json, secrets)) };
    let mut has_changed = false;
    summary.for_each_text(|text| {
        if let Some(masked) = masked(text, secrets) {
            *text = masked;
            has_changed = true;
        }
    });
    has_changed.then(|| rows::to_json(&summary)).transpose()
}

/// The check of every run, which is quick since it parses an outline only if a known secret is in it.
fn shows_secret(connection: &Connection, secrets: &KnownSecrets) -> Result<bool> {
    let mut select = connection.prepare("SELECT title FROM sessions UNION ALL SELECT description FROM threads")?;
    let mut texts = select.query([])?;
    while let Some(row) = texts.next()? {
        if masked(&text_in(row, 0)?, secrets).is_some() {
            return Ok(true);
        }
    }
    if secrets.is_empty() {
        return Ok(false);
    }
    let mut select = connection.prepare("SELECT outline FROM sessions")?;
    let mut summaries = select.query([])?;
    while let Some(row) = summaries.next()? {
        let summary = text_in(row, 0)?;
        if secrets.is_in(&summary) && masked_summary(&summary, secrets)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns the ids of the sessions that changed.
fn mask_rows(connection: &Connection, secrets: &KnownSecrets) -> Result<HashSet<i64>> {
    let mut changed = HashSet::default();
    for (table, session, column) in [
        ("sessions", "id", "title"),
        ("sessions", "id", "outline"),
        ("threads", "session", "type"),
        ("threads", "session", "description"),
    ] {
        let mut updates: Vec<(i64, String)> = Vec::new();
        let mut select = connection.prepare(&format!("SELECT id, {session}, {column} FROM {table}"))?;
        let mut found = select.query([])?;
        while let Some(row) = found.next()? {
            let text = text_in(row, 2)?;
            let masked = if column == "outline" { masked_summary(&text, secrets)? } else { masked(&text, secrets) };
            if let Some(masked) = masked {
                updates.push((row.get(0)?, masked));
                changed.insert(row.get(1).unwrap_or_default());
            }
        }
        let mut update = connection.prepare(&format!("UPDATE {table} SET {column} = ? WHERE id = ?"))?;
        for (id, text) in updates {
            update.execute(params![text, id])?;
        }
    }
    changed.extend(mask_hook_names(connection, secrets)?);
    Ok(changed)
}

/// Many runs share each name, so they are masked name by name.
fn mask_hook_names(connection: &Connection, secrets: &KnownSecrets) -> Result<Vec<i64>> {
    let mut select = connection.prepare("SELECT DISTINCT name FROM hook_runs")?;
    let names = select.query_map([], |row| text_in(row, 0))?.collect::<Result<Vec<_>>>()?;
    let mut update = connection.prepare(
        "UPDATE hook_runs SET name = ? WHERE name = ? \
         RETURNING coalesce((SELECT session FROM threads WHERE id = thread), 0)",
    )?;
    let mut sessions = Vec::new();
    for name in names {
        if let Some(masked) = masked(&name, secrets) {
            for session in update.query_map([masked, name], |row| row.get(0))? {
                sessions.push(session?);
            }
        }
    }
    Ok(sessions)
}
