//! Merges records into the tables of one config folder, and keeps `sums` in step with `requests`.

use std::sync::Arc;

use foldhash::HashMap;
use rusqlite::{CachedStatement, Connection, OptionalExtension, Result, named_params};

use super::columns::{Columns, CursorColumns, HookRunColumns, Insertion, RequestColumns, RowWriter, SumColumns};
use super::database::FolderId;
use super::rows::{self, MAX_COUNTER, NameInterner, SumChange};
use crate::app::history::batch::ScanBatch;
use crate::app::history::checkpoint::CheckpointChange;
use crate::app::history::summary::SessionSummary;
use crate::cost::request::Request;
use crate::cost::sums::{UsageAggregator, UsageBucket};
use crate::transcript::{HookRun, Thread};

/// The primary key of `sums`. Its other columns are counters.
const SUM_KEY: [&str; 5] = ["thread", "time", "model", "requested_model", "price_class"];

pub(super) struct BatchWriter<'a> {
    connection: &'a Connection,
    folder: i64,
    /// The revision that this write creates. Every session that it changes is marked with it.
    pub revision: i64,
    session_ids: HashMap<String, i64>,
    thread_ids: HashMap<Arc<Thread>, i64>,
    names: NameInterner,
}

impl<'a> BatchWriter<'a> {
    pub fn new(connection: &'a Connection, folder: FolderId) -> Result<Self> {
        let mut next = connection.prepare_cached("UPDATE state SET revision = revision + 1 RETURNING revision")?;
        let revision = next.query_row([], |row| row.get("revision"))?;
        Ok(Self {
            connection,
            folder: folder.0,
            revision,
            session_ids: HashMap::default(),
            thread_ids: HashMap::default(),
            names: NameInterner::default(),
        })
    }

    /// Saves a batch's summaries, requests and hook runs. Its requests were counted by the rules of this version.
    pub fn save_records(&mut self, batch: ScanBatch, counting_version: u8) -> Result<()> {
        for (session, summary) in batch.summaries {
            self.save_summary(&session, summary)?;
        }
        self.save_requests(&batch.ledger.requests, counting_version)?;
        self.save_hook_runs(batch.hook_runs.iter().collect())
    }

    /// Finds or creates the session's row, marks it as changed, and returns its id.
    fn touch_session(&mut self, session: &str) -> Result<i64> {
        if let Some(&id) = self.session_ids.get(session) {
            return Ok(id);
        }
        let id = self.touch_session_row(session)?;
        self.session_ids.insert(session.to_owned(), id);
        Ok(id)
    }

    fn touch_session_row(&self, session: &str) -> Result<i64> {
        let found: Option<(i64, i64)> = self
            .connection
            .prepare_cached("SELECT id, revision FROM sessions WHERE folder = :folder AND session_id = :session_id")?
            .query_row(named_params! {":folder": self.folder, ":session_id": session}, |row| {
                Ok((row.get("id")?, row.get("revision")?))
            })
            .optional()?;
        let Some((id, revision)) = found else {
            let insert = "INSERT INTO sessions (folder, session_id, revision) VALUES (:folder, :session_id, :revision)";
            let values = named_params! {":folder": self.folder, ":session_id": session, ":revision": self.revision};
            return self.connection.prepare_cached(insert)?.insert(values);
        };
        if revision != self.revision {
            self.connection
                .prepare_cached("UPDATE sessions SET revision = :revision WHERE id = :id")?
                .execute(named_params! {":revision": self.revision, ":id": id})?;
        }
        Ok(id)
    }

    /// Finds or creates the thread's row, marks its session as changed, and returns the thread's id.
    fn touch_thread(&mut self, thread: &Arc<Thread>) -> Result<i64> {
        if let Some(&id) = self.thread_ids.get(thread) {
            return Ok(id);
        }
        let key = named_params! {
            ":session": self.touch_session(&thread.session)?,
            ":agent_id": thread.agent.as_deref().unwrap_or_default(),
        };
        let find = "SELECT id FROM threads WHERE session = :session AND agent_id = :agent_id";
        let insert = "INSERT INTO threads (session, agent_id) VALUES (:session, :agent_id)";
        let id = match self.connection.prepare_cached(find)?.query_row(key, |row| row.get("id")).optional()? {
            Some(id) => id,
            None => self.connection.prepare_cached(insert)?.insert(key)?,
        };
        self.thread_ids.insert(thread.clone(), id);
        Ok(id)
    }

    pub fn save_summary(&mut self, session: &str, later: SessionSummary) -> Result<()> {
        let find = "SELECT id, outline FROM sessions WHERE folder = :folder AND session_id = :session_id";
        let (id, mut summary): (Option<i64>, _) = self
            .connection
            .prepare_cached(find)?
            .query_row(named_params! {":folder": self.folder, ":session_id": session}, |row| {
                Ok((row.get("id")?, rows::read_summary(row)?))
            })
            .optional()?
            .unwrap_or_default();
        summary.merge(later);

        let mut replace = self.connection.prepare_cached(
            "REPLACE INTO sessions (id, folder, session_id, revision, cwd, title, started_at, last_at, outline) \
             VALUES (:id, :folder, :session_id, :revision, :cwd, :title, :started_at, :last_at, :outline)",
        )?;
        let id = replace.insert(named_params! {
            ":id": id,
            ":folder": self.folder,
            ":session_id": session,
            ":revision": self.revision,
            ":cwd": summary.cwd(),
            ":title": summary.title(),
            ":started_at": summary.first_at(),
            ":last_at": summary.last_at(),
            ":outline": rows::to_json(&summary)?,
        })?;
        self.session_ids.insert(session.to_owned(), id);

        let mut save_agent = self.connection.prepare_cached(
            "INSERT INTO threads (session, agent_id, parent_id, type, description) \
             VALUES (:session, :agent_id, :parent_id, :type, :description) \
             ON CONFLICT DO UPDATE SET parent_id = :parent_id, type = :type, description = :description",
        )?;
        for agent in summary.linked_agents() {
            save_agent.execute(named_params! {
                ":session": id,
                ":agent_id": agent.id,
                ":parent_id": agent.parent,
                ":type": agent.kind,
                ":description": agent.description,
            })?;
        }

        let mut save_reset = self
            .connection
            .prepare_cached("INSERT OR IGNORE INTO five_hour_resets (folder, time) VALUES (:folder, :time)")?;
        for time in &summary.five_hour_resets {
            save_reset.execute(named_params! {":folder": self.folder, ":time": time})?;
        }
        Ok(())
    }

    /// Merges the requests with the stored ones, and updates `sums` by the difference.
    pub fn save_requests(&mut self, requests: &[Request], counting_version: u8) -> Result<()> {
        let mut replace = RowWriter::<RequestColumns>::replacing(self.connection)?;
        let mut find = self.prepare_find(RequestColumns::TABLE)?;
        let columns = RequestColumns::in_results_of(&find)?;

        let mut threads = Vec::with_capacity(requests.len());
        for neighbours in requests.chunk_by(|a, b| a.claim.thread == b.claim.thread) {
            threads.resize(threads.len() + neighbours.len(), self.touch_thread(&neighbours[0].claim.thread)?);
        }
        // In the order of the keys, each page of their index is visited once.
        let mut in_key_order: Vec<(i64, usize)> =
            requests.iter().map(|request| request.key.cast_signed()).zip(0..).collect();
        in_key_order.sort_unstable();
        let Insertion { new, known } = RowWriter::<RequestColumns>::insert_new(
            self.connection,
            &in_key_order,
            |&(key, _)| key,
            |insert, &(_, index)| insert.write(self.folder, threads[index], &requests[index], counting_version),
        )?;

        let mut added = UsageAggregator::default();
        let mut removed = UsageAggregator::default();
        // Adding up is quickest in the order of reading, where neighbours share their bucket.
        let mut new: Vec<usize> = new.into_iter().map(|&(_, index)| index).collect();
        new.sort_unstable();
        for index in new {
            added.add(&requests[index]);
        }
        for request in known.into_iter().map(|&(_, index)| &requests[index]) {
            let (stored, stored_version) =
                find.query_row(named_params! {":key": request.key.cast_signed(), ":folder": self.folder}, |row| {
                    Ok((
                        columns.read(row, rows::read_thread(row)?, &mut self.names)?,
                        row.get(columns.counting_version)?,
                    ))
                })?;
            let mut merged = stored.clone();
            merged.absorb(request.clone());
            if merged != stored {
                // A copy does not make an outdated row current. Only the row's own line does, by replacing it.
                let thread = self.touch_thread(&merged.claim.thread)?;
                replace.write(self.folder, thread, &merged, stored_version)?;
                added.add(&merged);
                removed.add(&stored);
            }
        }
        self.add_sums(&added.finish())?;
        self.change_sums(&removed.finish(), SumChange::Subtract)
    }

    /// `requests` must be as they are stored.
    pub fn delete_requests(&mut self, requests: &[Request]) -> Result<()> {
        let mut delete = self.connection.prepare_cached("DELETE FROM requests WHERE key = ? AND folder = ?")?;
        let mut removed = UsageAggregator::default();
        for request in requests {
            delete.execute([request.key.cast_signed(), self.folder])?;
            removed.add(request);
        }
        self.change_sums(&removed.finish(), SumChange::Subtract)
    }

    pub fn add_sums(&mut self, buckets: &[UsageBucket]) -> Result<()> {
        self.change_sums(buckets, SumChange::Add)
    }

    fn change_sums(&mut self, buckets: &[UsageBucket], change: SumChange) -> Result<()> {
        let counters = SumColumns::NAMES.iter().filter(|column| !SUM_KEY.contains(column));
        let additions: Vec<String> = counters
            .map(|column| format!("{column} = max(0, min({column} + excluded.{column}, {MAX_COUNTER}))"))
            .collect();
        let mut upsert = RowWriter::<SumColumns>::upserting(self.connection, &additions.join(", "))?;
        let mut delete_if_empty = self.connection.prepare_cached(
            "DELETE FROM sums WHERE thread = :thread AND time = :time AND requests = 0 AND web_searches = 0 AND \
             max(input_tokens, output_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cache_read_tokens) = 0",
        )?;

        let mut in_key_order = Vec::with_capacity(buckets.len());
        for bucket in buckets {
            in_key_order.push((self.touch_thread(&bucket.key.thread)?, bucket));
        }
        in_key_order.sort_unstable_by_key(|(thread, bucket)| (*thread, bucket.key.time));
        for (thread, bucket) in in_key_order {
            upsert.write(thread, bucket, change)?;
            if change == SumChange::Subtract {
                delete_if_empty.execute(named_params! {":thread": thread, ":time": bucket.key.time})?;
            }
        }
        Ok(())
    }

    fn save_hook_runs(&mut self, runs: Vec<&HookRun>) -> Result<()> {
        let mut replace = RowWriter::<HookRunColumns>::replacing(self.connection)?;
        let mut find = self.prepare_find(HookRunColumns::TABLE)?;
        let columns = HookRunColumns::in_results_of(&find)?;
        let mut runs =
            runs.into_iter().map(|run| Ok((self.touch_thread(&run.thread)?, run))).collect::<Result<Vec<_>>>()?;
        runs.sort_unstable_by_key(|(thread, _)| *thread);
        let Insertion { known, .. } = RowWriter::<HookRunColumns>::insert_new(
            self.connection,
            &runs,
            |(_, run)| run.key.cast_signed(),
            |insert, (thread, run)| insert.write(self.folder, *thread, run),
        )?;
        for &(_, run) in known {
            let key = named_params! {":key": run.key.cast_signed(), ":folder": self.folder};
            let mut merged = find.query_row(key, |row| columns.read(row, rows::read_thread(row)?, &mut self.names))?;
            // The merge may move the run to another session, so the session that holds it now is marked as changed.
            self.touch_thread(&merged.thread)?;
            merged.absorb(run.clone());
            let thread = self.touch_thread(&merged.thread)?;
            replace.write(self.folder, thread, &merged)?;
        }
        Ok(())
    }

    pub fn save_checkpoints(&self, changes: &[CheckpointChange]) -> Result<()> {
        let mut replace = RowWriter::<CursorColumns>::replacing(self.connection)?;
        let mut delete =
            self.connection.prepare_cached("DELETE FROM cursors WHERE folder = :folder AND path = :path")?;
        for CheckpointChange { path, checkpoint } in changes {
            if let Some(checkpoint) = checkpoint {
                replace.write(self.folder, path, checkpoint)?;
            } else {
                delete.execute(named_params! {":folder": self.folder, ":path": path})?;
            }
        }
        Ok(())
    }

    /// Prepares a query for the row of `table` with a `:key` and a `:folder`, with the ids of its session and agent.
    fn prepare_find(&self, table: &str) -> Result<CachedStatement<'a>> {
        let condition = format!("key = :key AND {table}.folder = :folder");
        self.connection.prepare_cached(&rows::select_with_thread(table, &condition))
    }
}
