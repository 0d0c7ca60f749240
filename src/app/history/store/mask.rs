//! Masks stored text again, when masking has improved or the configuration has gained a secret.

use foldhash::HashSet;
use rusqlite::{Connection, Result, Row, TransactionBehavior, named_params};

use super::database::Store;
use super::error::StoreError;
use super::rows;
use crate::app::history::summary::SessionSummary;
use crate::text::secret::KnownSecrets;

/// Raise this when `text::secret` learns to hide more, so that stored text is masked again.
const MASKING_VERSION: u32 = 2;

impl Store {
    /// The folders that the stored sessions started in.
    pub fn projects(&self) -> Result<Vec<String>, StoreError> {
        let mut select = self.connection.prepare("SELECT DISTINCT cwd FROM sessions WHERE cwd IS NOT NULL")?;
        Ok(select.query_map([], |row| text_in(row, "cwd"))?.collect::<Result<_>>()?)
    }

    /// Masks the stored text of every config folder.
    ///
    /// Nothing is written if nothing needs masking. If this call fails part of the way, the next one finishes the job.
    pub fn mask_again(&mut self, secrets: &KnownSecrets) -> Result<(), StoreError> {
        let mut find_version = self.connection.prepare("SELECT 1 FROM state WHERE masking_version >= ?")?;
        let is_current = find_version.exists([MASKING_VERSION])?;
        drop(find_version);
        if is_current && !holds_secret(&self.connection, secrets)? {
            return Ok(());
        }
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let revision: i64 = transaction.query_row("SELECT revision FROM state", [], |row| row.get("revision"))?;
        let changed = mask_rows(&transaction, secrets)?;
        if is_current && changed.is_empty() {
            return Ok(());
        }
        for session in &changed {
            let values = named_params! {":revision": revision + 1, ":id": session};
            transaction.execute("UPDATE sessions SET revision = :revision WHERE id = :id", values)?;
        }
        if !changed.is_empty() {
            transaction.execute("UPDATE state SET revision = revision + 1, masking_version = 0", [])?;
        }
        transaction.commit()?;
        // Even if no row has changed, a free page may hold a title that was replaced long ago.
        if revision > 0 {
            self.wipe()?;
        }
        self.connection.execute("UPDATE state SET masking_version = ?", [MASKING_VERSION])?;
        Ok(())
    }

    /// Removes the bytes of deleted and overwritten rows from the file.
    pub(super) fn wipe(&self) -> Result<(), StoreError> {
        Ok(self.connection.execute_batch("VACUUM")?)
    }
}

/// A value that is not text counts as empty, so that a damaged row does not keep the others from being masked.
fn text_in(row: &Row, column: &str) -> Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes().unwrap_or_default()).into_owned())
}

/// Returns `None` if masking changes nothing.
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

/// Whether any stored text holds a known secret. Every run asks this, so a summary is parsed only if it may.
fn holds_secret(connection: &Connection, secrets: &KnownSecrets) -> Result<bool> {
    if secrets.is_empty() {
        return Ok(false);
    }
    let mut select =
        connection.prepare("SELECT title AS text FROM sessions UNION ALL SELECT description FROM threads")?;
    let mut texts = select.query([])?;
    while let Some(row) = texts.next()? {
        let text = text_in(row, "text")?;
        if secrets.is_in(&text) && masked(&text, secrets).is_some() {
            return Ok(true);
        }
    }
    let mut select = connection.prepare("SELECT outline FROM sessions")?;
    let mut summaries = select.query([])?;
    while let Some(row) = summaries.next()? {
        let summary = text_in(row, "outline")?;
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
        let mut select = connection.prepare(&format!("SELECT id, {session} AS session, {column} FROM {table}"))?;
        let mut found = select.query([])?;
        while let Some(row) = found.next()? {
            let text = text_in(row, column)?;
            let masked = if column == "outline" { masked_summary(&text, secrets)? } else { masked(&text, secrets) };
            if let Some(masked) = masked {
                updates.push((row.get("id")?, masked));
                changed.insert(row.get("session").unwrap_or_default());
            }
        }
        let mut update = connection.prepare(&format!("UPDATE {table} SET {column} = :text WHERE id = :id"))?;
        for (id, text) in updates {
            update.execute(named_params! {":text": text, ":id": id})?;
        }
    }
    changed.extend(mask_hook_names(connection, secrets)?);
    Ok(changed)
}

/// Many runs share each name, so each name is masked once. Returns the ids of the sessions that changed.
fn mask_hook_names(connection: &Connection, secrets: &KnownSecrets) -> Result<Vec<i64>> {
    let mut select = connection.prepare("SELECT DISTINCT name FROM hook_runs")?;
    let names = select.query_map([], |row| text_in(row, "name"))?.collect::<Result<Vec<_>>>()?;
    let mut update = connection.prepare(
        "UPDATE hook_runs SET name = :masked WHERE name = :name \
         RETURNING coalesce((SELECT session FROM threads WHERE id = thread), 0) AS session",
    )?;
    let mut sessions = Vec::new();
    for name in names {
        if let Some(masked) = masked(&name, secrets) {
            for session in
                update.query_map(named_params! {":masked": masked, ":name": name}, |row| row.get("session"))?
            {
                sessions.push(session?);
            }
        }
    }
    Ok(sessions)
}
