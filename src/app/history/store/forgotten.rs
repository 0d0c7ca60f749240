//! Keeps transcripts that still exist, and forks of them, from bringing back what was forgotten.

use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, Result, named_params};

use super::database::FolderId;
use crate::app::history::batch::ScanBatch;
use crate::cost::identity::session_hash;
use crate::system::time::Millis;

#[derive(Clone, Copy)]
struct ForgottenSession {
    until: Millis,
    /// Whether its titles were forgotten too.
    is_whole: bool,
}

/// Removes all that was forgotten from a batch that is about to be saved.
pub(super) fn drop_forgotten(connection: &Connection, folder: FolderId, batch: &mut ScanBatch) -> Result<()> {
    let sessions: HashMap<u64, ForgottenSession> = connection
        .prepare_cached("SELECT session_id, until, is_whole FROM forgotten WHERE folder = ?")?
        .query_map([folder.0], |row| {
            let session = ForgottenSession { until: row.get("until")?, is_whole: row.get("is_whole")? };
            Ok((session_hash(row.get_ref("session_id")?.as_bytes()?), session))
        })?
        .collect::<Result<_>>()?;
    let Some(latest) = sessions.values().map(|session| session.until).max() else { return Ok(()) };
    let is_before_end = |session: u64, time: Millis| sessions.get(&session).is_some_and(|it| time < it.until);
    let mut find_key =
        connection.prepare_cached("SELECT 1 FROM forgotten_keys WHERE key = :key AND folder = :folder")?;
    let mut is_forgotten_key =
        |key: u64| find_key.exists(named_params! {":key": key.cast_signed(), ":folder": folder.0});

    let mut kept = Vec::with_capacity(batch.ledger.requests.len());
    for request in std::mem::take(&mut batch.ledger).requests {
        let is_forgotten = is_before_end(session_hash(request.claim.thread.session.as_bytes()), request.time)
            || request.copied_from.is_some_and(|original| is_before_end(original.get(), request.time))
            || (request.time < latest && is_forgotten_key(request.key)?);
        if !is_forgotten {
            kept.push(request);
        }
    }
    let kept_keys: HashSet<u64> = kept.iter().map(|request| request.key).collect();
    batch.ledger.extend(kept);
    // A stored row may make way for a line only if that line's request is saved in its place.
    batch.recounted_lines.retain(|line| kept_keys.contains(&line.key));
    batch.hook_runs.retain(|run| !is_before_end(session_hash(run.thread.session.as_bytes()), run.time));

    for (id, mut summary) in std::mem::take(&mut batch.summaries) {
        match sessions.get(&session_hash(id.as_bytes())).filter(|session| session.is_whole) {
            Some(session) if session.until == 0 => summary.forget_titles(),
            Some(session) if summary.last_at() < Some(session.until) => continue,
            Some(session) => summary.forget_before(session.until),
            None if summary.first_prompt_key().map(&mut is_forgotten_key).transpose()? == Some(true) => {
                summary.forget_titles();
                // The fork will write its title again, in lines that are read without its first prompt.
                connection.execute(
                    "INSERT OR IGNORE INTO forgotten (folder, session_id, until, is_whole) VALUES (:folder, :id, 0, 1)",
                    named_params! {":folder": folder.0, ":id": id},
                )?;
            }
            None => {}
        }
        batch.summaries.insert(id, summary);
    }
    Ok(())
}
