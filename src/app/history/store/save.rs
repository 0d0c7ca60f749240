//! Writes what was read, together with the cursors that it was read up to.

use std::sync::Arc;

use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension, Result, Statement, TransactionBehavior, params};

use super::rows::{self, HOOK_RUN, Names, REQUEST, SUM};
use super::{FolderId, Mark, Store, StoreError};
use crate::app::history::{ScanBatch, SessionSummary};
use crate::cost::{Request, UsageAggregator, UsageBucket};
use crate::system::time::Millis;
use crate::transcript::{HookRun, Thread};

/// SQLite would turn a sum that overflows into a float.
const LARGEST_SUM: i64 = i64::MAX / 2;

impl Store {
    /// All or nothing. Everything merges with what is there, so another process may have saved the same lines.
    /// A mark of `None` is for a file that is gone. `digest` is emptied, unless the database is busy.
    pub fn save(
        &mut self,
        folder: FolderId,
        batch: &mut ScanBatch,
        marks: &[(Vec<u8>, Option<Mark>)],
    ) -> Result<(), StoreError> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut writer = Writer::new(&transaction, folder)?;
        let ScanBatch { ledger, summaries, hook_runs } = std::mem::take(batch);
        let mut forgotten = transaction.prepare_cached("SELECT session_id, until FROM forgotten WHERE folder = ?")?;
        let until: HashMap<String, Millis> =
            forgotten.query_map([folder.0], |row| row.try_into())?.collect::<Result<_>>()?;
        drop(forgotten);
        let is_kept = |session: &str, time: Option<Millis>| until.get(session).is_none_or(|&until| time >= Some(until));

        for (session, summary) in summaries {
            if is_kept(&session, summary.last_at()) || writer.has_session(&session)? {
                writer.summary(&session, summary)?;
            }
        }
        let mut requests = ledger.requests;
        requests.retain(|request| is_kept(&request.claim.thread.session, Some(request.time)));
        writer.requests(&requests)?;
        writer.hook_runs(hook_runs.iter().filter(|run| is_kept(&run.thread.session, Some(run.time))).collect())?;
        writer.marks(marks)?;
        transaction.commit()?;
        // A log makes small writes cheap, but would write the large first batch twice. If it is busy, a later try will do.
        let _ = self.connection.pragma_update(None, "journal_mode", "WAL");
        Ok(())
    }
}

pub(super) struct Writer<'a> {
    connection: &'a Connection,
    folder: i64,
    revision: i64,
    threads: HashMap<Arc<Thread>, i64>,
    names: Names,
}

impl<'a> Writer<'a> {
    fn new(connection: &'a Connection, folder: FolderId) -> Result<Self> {
        let mut next = connection.prepare_cached("UPDATE state SET revision = revision + 1 RETURNING revision")?;
        let revision = next.query_row([], |row| row.get(0))?;
        Ok(Self { connection, folder: folder.0, revision, threads: HashMap::default(), names: Names::default() })
    }

    fn has_session(&self, session: &str) -> Result<bool> {
        self.connection
            .prepare_cached("SELECT 1 FROM sessions WHERE folder = ? AND session_id = ?")?
            .exists(params![self.folder, session])
    }

    /// The session's row, which is marked as changed.
    fn session_id(&self, session: &str) -> Result<i64> {
        let find = "SELECT id, revision FROM sessions WHERE folder = ? AND session_id = ?";
        let found = self
            .connection
            .prepare_cached(find)?
            .query_row(params![self.folder, session], |row| <(i64, i64)>::try_from(row));
        let Some((id, revision)) = found.optional()? else {
            let insert = "INSERT INTO sessions (folder, session_id, revision) VALUES (?, ?, ?)";
            return self.connection.prepare_cached(insert)?.insert(params![self.folder, session, self.revision]);
        };
        if revision != self.revision {
            self.connection
                .prepare_cached("UPDATE sessions SET revision = ? WHERE id = ?")?
                .execute([self.revision, id])?;
        }
        Ok(id)
    }

    fn thread_id(&mut self, thread: &Arc<Thread>) -> Result<i64> {
        if let Some(&id) = self.threads.get(thread) {
            return Ok(id);
        }
        let key = params![self.session_id(&thread.session)?, thread.agent.as_deref().unwrap_or_default()];
        let mut find = self.connection.prepare_cached("SELECT id FROM threads WHERE session = ? AND agent_id = ?")?;
        let id = match find.query_row(key, |row| row.get(0)).optional()? {
            Some(id) => id,
            None => {
                self.connection.prepare_cached("INSERT INTO threads (session, agent_id) VALUES (?, ?)")?.insert(key)?
            }
        };
        self.threads.insert(thread.clone(), id);
        Ok(id)
    }

    fn summary(&mut self, session: &str, later: SessionSummary) -> Result<()> {
        let id = self.session_id(session)?;
        let mut find = self.connection.prepare_cached("SELECT outline FROM sessions WHERE id = ?")?;
        let mut summary = find.query_row([id], |row| rows::summary(row, 0))?;
        summary.merge(later);

        let update = "UPDATE sessions SET cwd = ?, title = ?, started_at = ?, last_at = ?, outline = ? WHERE id = ?";
        let values = params![
            summary.cwd(),
            summary.title(),
            summary.first_at(),
            summary.last_at(),
            rows::to_json(&summary)?,
            id
        ];
        self.connection.prepare_cached(update)?.execute(values)?;
        let mut describe = self.connection.prepare_cached(
            "INSERT INTO threads (session, agent_id, parent_id, type, description) VALUES (?1, ?2, ?3, ?4, ?5) \
             ON CONFLICT DO UPDATE SET parent_id = ?3, type = ?4, description = ?5",
        )?;
        for agent in summary.linked_agents() {
            describe.execute(params![id, agent.id, agent.parent, agent.kind, agent.description])?;
        }
        let mut reset = self.connection.prepare_cached("INSERT OR IGNORE INTO five_hour_resets VALUES (?, ?)")?;
        summary.five_hour_resets.iter().try_for_each(|&time| reset.execute([self.folder, time]).map(drop))
    }

    fn requests(&mut self, requests: &[Request]) -> Result<()> {
        let values = format!("INTO requests (folder, {REQUEST}) VALUES ({})", ["?"; 18].join(", "));
        let mut insert = self.connection.prepare_cached(&format!("INSERT OR IGNORE {values}"))?;
        let mut replace = self.connection.prepare_cached(&format!("REPLACE {values}"))?;
        let mut find = self.connection.prepare_cached(&with_thread("requests", REQUEST))?;

        // In key order, each page of the table is visited once.
        let mut order = Vec::with_capacity(requests.len());
        for (index, request) in requests.iter().enumerate() {
            order.push((request.key.cast_signed(), index as u32, self.thread_id(&request.claim.thread)?));
        }
        order.sort_unstable();
        let (mut added, mut removed) = (UsageAggregator::default(), UsageAggregator::default());
        let mut is_new = vec![true; requests.len()];
        for (key, index, thread) in order {
            let request = &requests[index as usize];
            if self.write_request(&mut insert, request, thread)? {
                continue;
            }
            is_new[index as usize] = false;
            let known =
                find.query_row([key, self.folder], |row| rows::request(row, rows::thread(row, 17)?, &mut self.names))?;
            let mut merged = known.clone();
            merged.absorb(request.clone());
            if merged != known {
                let thread = self.thread_id(&merged.claim.thread)?;
                self.write_request(&mut replace, &merged, thread)?;
                added.add(&merged);
                removed.add(&known);
            }
        }
        requests.iter().zip(is_new).filter(|(_, is_new)| *is_new).for_each(|(request, _)| added.add(request));
        self.change_sums(added.finish(), 1)?;
        self.change_sums(removed.finish(), -1)
    }

    /// Whether a row was written.
    fn write_request(&self, statement: &mut Statement, request: &Request, thread: i64) -> Result<bool> {
        let Request { call, claim, time, .. } = request;
        let [input, output, short, long, read] = call.tokens.counts().map(u64::cast_signed);
        let others = request.other_calls.as_ref().map(|calls| rows::calls_to_json(calls)).transpose()?;
        let values = params![
            self.folder,
            thread,
            time,
            &*call.model,
            call.class.0,
            input,
            output,
            short,
            long,
            read,
            call.web_searches,
            request.is_confirmed,
            others,
            claim.distance,
            claim.time - time,
            claim.is_background,
            claim.file_born,
            request.key.cast_signed(),
        ];
        Ok(statement.execute(values)? > 0)
    }

    fn change_sums(&mut self, sums: Vec<UsageBucket>, sign: i64) -> Result<()> {
        let counters = SUM
            .split(", ")
            .skip(4)
            .map(|column| format!("{column} = max(0, min({column} + excluded.{column}, {LARGEST_SUM}))"));
        let mut add = self.connection.prepare_cached(&format!(
            "INSERT INTO sums ({SUM}) VALUES ({}) ON CONFLICT DO UPDATE SET {}",
            ["?"; 12].join(", "),
            counters.collect::<Vec<_>>().join(", "),
        ))?;
        let mut drop_empty = self.connection.prepare_cached(
            "DELETE FROM sums WHERE thread = ? AND time = ? AND requests = 0 AND web_searches = 0 AND \
             max(input_tokens, output_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cache_read_tokens) = 0",
        )?;
        let mut sums =
            sums.iter().map(|sum| Ok((self.thread_id(&sum.key.thread)?, sum))).collect::<Result<Vec<_>>>()?;
        sums.sort_unstable_by_key(|(thread, sum)| (*thread, sum.key.time));
        for (thread, UsageBucket { key, counts }) in sums {
            let signed = |count: u64| count.min(LARGEST_SUM as u64).cast_signed() * sign;
            let [input, output, short, long, read] = counts.tokens.counts().map(signed);
            let [searches, requests, unconfirmed] =
                [counts.web_searches, counts.requests, counts.unconfirmed].map(signed);
            add.execute(params![
                thread,
                key.time,
                &*key.model,
                key.class.0,
                input,
                output,
                short,
                long,
                read,
                searches,
                requests,
                unconfirmed
            ])?;
            if sign < 0 {
                drop_empty.execute([thread, key.time])?;
            }
        }
        Ok(())
    }

    fn hook_runs(&mut self, mut runs: Vec<&HookRun>) -> Result<()> {
        let values = format!("INTO hook_runs (folder, {HOOK_RUN}) VALUES ({})", ["?"; 9].join(", "));
        let mut insert = self.connection.prepare_cached(&format!("INSERT OR IGNORE {values}"))?;
        let mut replace = self.connection.prepare_cached(&format!("REPLACE {values}"))?;
        let mut find = self.connection.prepare_cached(&with_thread("hook_runs", HOOK_RUN))?;
        runs.sort_unstable_by_key(|run| run.key.cast_signed());
        for run in runs {
            if !self.write_hook_run(&mut insert, run)? {
                let key = [run.key.cast_signed(), self.folder];
                let mut merged =
                    find.query_row(key, |row| rows::hook_run(row, rows::thread(row, 8)?, &mut self.names))?;
                // Its session may be about to lose it, and so has changed.
                self.thread_id(&merged.thread)?;
                merged.absorb(run.clone());
                self.write_hook_run(&mut replace, &merged)?;
            }
        }
        Ok(())
    }

    fn write_hook_run(&mut self, statement: &mut Statement, run: &HookRun) -> Result<bool> {
        let [handler, offset, key] = [run.handler.0, run.offset, run.key].map(u64::cast_signed);
        let thread = self.thread_id(&run.thread)?;
        Ok(statement.execute(params![
            self.folder,
            thread,
            run.time,
            &*run.name,
            handler,
            run.outcome as u8,
            run.duration,
            offset,
            key
        ])? > 0)
    }

    fn marks(&self, marks: &[(Vec<u8>, Option<Mark>)]) -> Result<()> {
        let mut replace = self.connection.prepare_cached("REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?)")?;
        let mut delete = self.connection.prepare_cached("DELETE FROM cursors WHERE folder = ? AND path = ?")?;
        for (path, mark) in marks {
            match mark.map(|mark| {
                [mark.stamp, mark.cursor.offset, mark.cursor.check, mark.skipped_lines].map(u64::cast_signed)
            }) {
                Some([stamp, offset, check, skipped]) => {
                    replace.execute(params![self.folder, path, stamp, offset, check, skipped])?
                }
                None => delete.execute(params![self.folder, path])?,
            };
        }
        Ok(())
    }
}

/// Finds a row by key and folder, followed by the ids of its session and agent.
fn with_thread(table: &str, columns: &str) -> String {
    format!(
        "SELECT {columns}, session_id, agent_id FROM {table} AS own JOIN threads ON threads.id = thread \
         JOIN sessions ON sessions.id = session WHERE key = ? AND own.folder = ?"
    )
}
