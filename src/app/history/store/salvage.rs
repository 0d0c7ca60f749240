//! Builds a sound database from what can be read of a damaged one.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result, Row, named_params, params_from_iter};
use xxhash_rust::xxh3::xxh3_64;

use super::columns::{Columns, HookRunColumns, RequestColumns, SumColumns};
use super::copy::{SOUND_HEADER, companions, copy_files, in_memory, with_ending};
use super::database::{FolderId, PrivatePlace, Store, create_privately};
use super::error::StoreError;
use super::readable_rows::for_each_readable_row;
use super::rows::{self, NameInterner};
use super::schema;
use super::writer::BatchWriter;
use crate::app::files::identity_at;
use crate::app::history::recount::COUNTING_VERSION;
use crate::app::history::summary::SessionSummary;
use crate::cost::request::{Claim, Request};
use crate::cost::sums::{BucketKey, Counts, UsageAggregator};
use crate::cost::{Call, Tokens};
use crate::system::real_path;
use crate::transcript::Thread;

/// The tables that are carried over. `sums` is worked out again, and `cursors` stays empty, so that every transcript is
/// read again.
const TABLES: [&str; 8] =
    ["folders", "sessions", "threads", "requests", "hook_runs", "five_hour_resets", "forgotten", "forgotten_keys"];
/// A sum that claims more lost requests than this in five minutes is itself damaged.
const MOST_REQUESTS_IN_A_SUM: u64 = 10_000;

/// Gives requests whose thread, session or folder could not be read a new one. Their transcripts, if any remain, take
/// them back, since the new thread has the weakest claim.
const ADOPT_ORPHANS: &str = "
    UPDATE OR IGNORE sessions SET folder = (
        SELECT folder FROM requests WHERE thread IN (SELECT id FROM threads WHERE session = sessions.id)
    ) WHERE folder NOT IN (SELECT id FROM folders);
    DELETE FROM threads WHERE session NOT IN (SELECT id FROM sessions);
    CREATE TEMP TABLE orphans AS
        SELECT thread, folder, min(time) AS first_time, max(time) AS last_time FROM requests
        WHERE thread NOT IN (SELECT id FROM threads) GROUP BY thread;
    INSERT OR IGNORE INTO sessions (folder, session_id, revision, started_at, last_at)
        SELECT folder, 'unknown-' || thread, 0, first_time, last_time FROM orphans;
    INSERT OR IGNORE INTO threads (id, session, agent_id)
        SELECT thread, id, '' FROM orphans JOIN sessions USING (folder) WHERE session_id = 'unknown-' || thread;
    UPDATE requests SET claim_distance = 255 WHERE thread IN (SELECT thread FROM orphans);
    DELETE FROM hook_runs WHERE thread NOT IN (SELECT id FROM threads);
    INSERT OR IGNORE INTO folders (id, path) SELECT folder, CAST('unknown-folder-' || folder AS BLOB) FROM sessions;
    DROP TABLE orphans";

impl Store {
    /// Replaces a damaged database with what can be read of it, and returns where the damaged file is kept.
    /// `with_transcripts` has the ids of the sessions and agents that can be read again.
    pub fn repair(path: &Path, with_transcripts: &HashSet<String>) -> Result<PathBuf, StoreError> {
        let path = &real_path(path)?;
        let identity = identity_at(path)?;
        let kept = unused_name(path);
        let fresh = tempfile::TempPath::try_from_path(with_ending(path, &format!(".new-{}", std::process::id())))?;
        create_privately(&fresh)?;
        let mut store = Self::open(&fresh)?;
        if !store.carry_over(path, with_transcripts)? {
            let name = kept.file_name().unwrap_or_default().to_string_lossy();
            store.connection.execute("UPDATE state SET damaged_file = ?", [name])?;
        }
        drop(store);
        if identity_at(path)? != identity {
            return Err(StoreError::Replaced);
        }
        // The damaged file is copied, not moved, so that no crash can leave the path without a database.
        fs::copy(path, &kept).inspect_err(|_| drop(fs::remove_file(&kept)))?;
        for (companion, kept) in companions(path, &kept).into_iter().filter(|(companion, _)| companion.exists()) {
            fs::rename(companion, kept)?;
        }
        if let Err(failure) = fresh.persist(path) {
            fs::remove_file(&kept)?;
            return Err(failure.error.into());
        }
        Ok(kept)
    }

    /// Like `repair`, for a damaged database that cannot be replaced.
    pub fn private_repair(
        path: &Path,
        place: PrivatePlace,
        with_transcripts: &HashSet<String>,
    ) -> Result<Self, StoreError> {
        let mut store = Self::private(place)?;
        store.carry_over(path, with_transcripts)?;
        Ok(store)
    }

    /// The damaged files that were kept beside a database, and what an interrupted repair left there.
    pub fn damaged_files(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let path = real_path(path).unwrap_or_else(|_| path.to_owned());
        let prefixes = [".damaged", ".new-"].map(|ending| with_ending(&path, ending));
        let siblings = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let is_left_by_repair = move |file: &PathBuf| {
            prefixes.iter().any(|it| file.as_os_str().as_encoded_bytes().starts_with(it.as_os_str().as_encoded_bytes()))
        };
        siblings.map(|entry| entry.path()).filter(is_left_by_repair)
    }

    /// Returns whether all spend was recovered.
    fn carry_over(&mut self, path: &Path, with_transcripts: &HashSet<String>) -> Result<bool, StoreError> {
        // A copy is read, so that no lock of another process can pass for damage.
        let copy = copy_files(path);
        let mut damaged = match &copy {
            Ok((_, file)) => Connection::open(file)?,
            Err(_) => in_memory(path, &SOUND_HEADER[..20])?,
        };
        // This makes SQLite read on in a file that is shorter than its header says.
        let read_leniently = "PRAGMA writable_schema = ON; SELECT count(*) FROM sqlite_schema";
        if damaged.execute_batch(read_leniently).is_err() {
            damaged = in_memory(path, &SOUND_HEADER).unwrap_or(damaged);
            // If this fails too, each table counts as lost.
            let _ = damaged.execute_batch(read_leniently);
        }
        let transaction = self.connection.transaction()?;
        let mut has_all_requests = true;
        for table in TABLES {
            let is_whole = copy_table(&damaged, &transaction, table)?;
            has_all_requests &= is_whole || table != "requests";
        }
        transaction.execute_batch(ADOPT_ORPHANS)?;
        has_all_requests &= delete_undecodable_rows(&transaction)?;
        rebuild_summaries(&transaction)?;
        let sums = rebuild_sums(&transaction)?;
        let has_all_spend = has_all_requests || restore_from_sums(&damaged, &transaction, &sums, with_transcripts)?;
        schema::start_recount(&transaction)?;
        transaction.commit()?;
        Ok(has_all_spend)
    }
}

fn unused_name(path: &Path) -> PathBuf {
    let numbered = (1..u32::MAX).map(|number| with_ending(path, &format!(".damaged-{number}")));
    numbered.into_iter().find(|name| !name.exists()).unwrap_or_else(|| with_ending(path, ".damaged"))
}

/// Returns whether every row was copied. A cell of the wrong type gets its column's default. If there is none, and the
/// cell may not be empty, the row is left out.
fn copy_table(damaged: &Connection, fresh: &Connection, table: &str) -> Result<bool> {
    let columns: Vec<(String, String, Option<String>)> = fresh
        .prepare("SELECT name, type, dflt_value FROM pragma_table_info(?)")?
        .query_map([table], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?
        .collect::<Result<_>>()?;
    let values = columns.iter().map(|(.., default)| format!("coalesce(?, {})", default.as_deref().unwrap_or("NULL")));
    let values = values.collect::<Vec<_>>().join(", ");
    let mut insert = fresh.prepare(&format!("INSERT OR IGNORE INTO {table} VALUES ({values})"))?;
    let mut has_dropped_rows = false;
    let is_whole = for_each_readable_row(damaged, table, |row| {
        let cells = columns.iter().map(|(name, declared_type, _)| sound_cell(row, name, declared_type));
        has_dropped_rows |= insert.execute(params_from_iter(cells))? == 0;
        Ok(())
    })?;
    Ok(is_whole && !has_dropped_rows)
}

fn sound_cell(row: &Row, column: &str, declared_type: &str) -> Value {
    match (row.get_ref(column), declared_type) {
        (Ok(ValueRef::Integer(number)), "INTEGER") => Value::Integer(number),
        (Ok(ValueRef::Text(text)), "TEXT") => Value::Text(String::from_utf8_lossy(text).into_owned()),
        (Ok(ValueRef::Blob(bytes) | ValueRef::Text(bytes)), "BLOB") => Value::Blob(bytes.to_vec()),
        _ => Value::Null,
    }
}

/// Deletes the rows whose values are of the right types but make no sense. Returns whether all requests stay.
fn delete_undecodable_rows(fresh: &Connection) -> Result<bool> {
    fn delete<C: Columns>(fresh: &Connection, is_sound: impl Fn(&C, &Row) -> bool) -> Result<bool> {
        let mut select = fresh.prepare(&format!("SELECT * FROM {}", C::TABLE))?;
        let columns = C::in_results_of(&select)?;
        let mut unsound: Vec<[i64; 2]> = Vec::new();
        let mut found = select.query([])?;
        while let Some(row) = found.next()? {
            if !is_sound(&columns, row) {
                unsound.push([row.get("key")?, row.get("folder")?]);
            }
        }
        for primary_key in &unsound {
            fresh.execute(&format!("DELETE FROM {} WHERE key = ? AND folder = ?", C::TABLE), *primary_key)?;
        }
        Ok(unsound.is_empty())
    }
    let names = || NameInterner::default();
    delete(fresh, |columns: &HookRunColumns, row| columns.read(row, Default::default(), &mut names()).is_ok())?;
    delete(fresh, |columns: &RequestColumns, row| columns.read(row, Default::default(), &mut names()).is_ok())
}

/// Replaces each unreadable summary with what the session's other columns say.
fn rebuild_summaries(fresh: &Connection) -> Result<()> {
    let mut select = fresh.prepare("SELECT * FROM sessions")?;
    let mut rebuilt: Vec<(i64, SessionSummary)> = Vec::new();
    let mut found = select.query([])?;
    while let Some(row) = found.next()? {
        if rows::read_summary(row).ok().is_none_or(|summary| summary == SessionSummary::default()) {
            let times = (row.get("started_at")?, row.get("last_at")?);
            rebuilt.push((row.get("id")?, SessionSummary::from_remains(row.get("cwd")?, row.get("title")?, times)));
        }
    }
    for (id, summary) in rebuilt {
        let values = named_params! {":outline": rows::to_json(&summary)?, ":id": id};
        fresh.execute("UPDATE sessions SET outline = :outline WHERE id = :id", values)?;
    }
    Ok(())
}

/// Fills `sums` from `requests`, and returns the sums of each folder.
fn rebuild_sums(fresh: &Connection) -> Result<HashMap<i64, HashMap<BucketKey, Counts>>> {
    let mut by_folder = HashMap::<i64, UsageAggregator>::default();
    let mut select = fresh.prepare(&rows::select_with_thread(RequestColumns::TABLE, "true"))?;
    let columns = RequestColumns::in_results_of(&select)?;
    let mut names = NameInterner::default();
    let mut found = select.query([])?;
    while let Some(row) = found.next()? {
        let request = columns.read(row, rows::read_thread(row)?, &mut names)?;
        by_folder.entry(row.get(columns.folder)?).or_default().add(&request);
    }
    let mut sums = HashMap::default();
    for (folder, aggregator) in by_folder {
        let buckets = aggregator.finish();
        BatchWriter::new(fresh, FolderId(folder))?.add_sums(&buckets)?;
        sums.insert(folder, buckets.into_iter().map(|bucket| (bucket.key, bucket.counts)).collect());
    }
    Ok(sums)
}

/// Where a stored sum is larger than the requests that were recovered, adds requests that make up the difference.
/// Returns whether all sums could be read.
fn restore_from_sums(
    damaged: &Connection,
    fresh: &Connection,
    recovered: &HashMap<i64, HashMap<BucketKey, Counts>>,
    with_transcripts: &HashSet<String>,
) -> Result<bool> {
    let mut find_thread = fresh.prepare(
        "SELECT folder, session_id, agent_id FROM threads JOIN sessions ON sessions.id = session WHERE threads.id = ?",
    )?;
    let mut missing = HashMap::<i64, Vec<Request>>::default();
    let mut names = NameInterner::default();
    let mut are_sound = true;
    let mut read_sum = |row: &Row| {
        let thread_id: i64 = row.get("thread")?;
        let (folder, thread) = find_thread.query_row([thread_id], |row| Ok((row.get(0)?, rows::read_thread(row)?)))?;
        // Format 1 lacks a column. A position that no row has makes it read as absent.
        let columns = SumColumns::locate(|name| Ok(row.as_ref().column_index(name).unwrap_or(usize::MAX)))?;
        Ok::<(i64, _), rusqlite::Error>((folder, columns.read(row, thread, &mut names)?))
    };
    // A subagent of Claude Code 1.0 has a UUID for an id, and its lines are in its session's file.
    let can_be_read_again = |thread: &Thread| {
        with_transcripts.contains(thread.agent.as_ref().filter(|id| id.len() != 36).unwrap_or(&thread.session))
    };
    let is_whole = for_each_readable_row(damaged, SumColumns::TABLE, |row| {
        match read_sum(row) {
            Ok((_, sum)) if can_be_read_again(&sum.key.thread) => {}
            Ok((folder, sum)) => {
                let known = recovered.get(&folder).and_then(|sums| sums.get(&sum.key)).copied().unwrap_or_default();
                missing.entry(folder).or_default().extend(stand_ins(&sum.key, sum.counts, known));
            }
            Err(_) => are_sound = false,
        }
        Ok(())
    })?;
    for (folder, requests) in missing {
        BatchWriter::new(fresh, FolderId(folder))?.save_requests(&requests, COUNTING_VERSION)?;
    }
    Ok(is_whole && are_sound)
}

/// As many requests as `known` lacks of `stored`. The first has all the missing tokens.
fn stand_ins(key: &BucketKey, stored: Counts, known: Counts) -> impl Iterator<Item = Request> {
    let (stored_tokens, known_tokens) = (stored.tokens.counts(), known.tokens.counts());
    let tokens =
        Tokens::from_counts(std::array::from_fn(|kind| stored_tokens[kind].saturating_sub(known_tokens[kind])));
    let web_searches = stored.web_searches.saturating_sub(known.web_searches) as u32;
    let count = Some(stored.requests.saturating_sub(known.requests)).filter(|&count| count <= MOST_REQUESTS_IN_A_SUM);
    (0..count.unwrap_or_default()).map(move |index| Request {
        key: xxh3_64(format!("{key:?} {index} {}", known.requests).as_bytes()),
        time: key.time,
        call: Call {
            model: key.model.clone(),
            requested_model: key.requested_model.clone(),
            tokens: if index == 0 { tokens } else { Tokens::default() },
            web_searches: if index == 0 { web_searches } else { 0 },
            class: key.class,
        },
        other_calls: None,
        is_confirmed: index >= stored.unconfirmed.saturating_sub(known.unconfirmed),
        copied_from: None,
        claim: Claim { distance: 0, time: key.time, is_background: false, file_born: 0, thread: key.thread.clone() },
    })
}
