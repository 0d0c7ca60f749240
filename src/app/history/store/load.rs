//! Reads history back from the store, for the config folders that were asked for.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, Result, Row, named_params};

use super::columns::{Columns, CursorColumns, HookRunColumns, RequestColumns, SumColumns};
use super::database::{FolderId, Store};
use super::error::StoreError;
use super::rows::{self, NameInterner};
use crate::app::history::batch::{SessionHistories, gather_histories};
use crate::app::history::checkpoint::Checkpoints;
use crate::app::history::hook_tally::HookTallies;
use crate::app::history::summary::SessionSummary;
use crate::cost::request::Request;
use crate::cost::sums::{UsageAggregator, UsageBucket};
use crate::system::time::Millis;
use crate::transcript::{HookRun, Thread};

const FIND_FOLDER: &str = "SELECT 1 FROM threads JOIN sessions ON sessions.id = session \
    JOIN folders ON folders.id = folder WHERE threads.id = ?";

/// Which sessions to load.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Selection {
    All,
    /// Sessions that were written after this revision.
    ChangedSince(i64),
    /// Sessions with a line at or after this time.
    ActiveSince(Millis),
}

/// What a cost report needs: the usage of all sessions, and the recorded ends of five-hour blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct SpendHistory {
    pub sums: Vec<UsageBucket>,
    pub five_hour_resets: Vec<Millis>,
}

/// The spend that the store held at one revision.
pub(crate) struct StoredSpend {
    pub spend: SpendHistory,
    revision: i64,
}

/// The sessions that were loaded for a [`Selection`].
#[derive(Debug, Default)]
pub(crate) struct LoadedSessions {
    pub histories: SessionHistories,
    /// Whether `histories` has every session, and not only the selected ones.
    pub is_complete: bool,
    /// Pass this in [`Selection::ChangedSince`] to load only later changes.
    pub revision: i64,
}

/// What the store says of itself.
pub(crate) struct StoreState {
    /// Requests up to this time may have been counted by earlier rules.
    pub outdated_until: Option<Millis>,
    /// The name of the damaged file that this one replaced, if some spend could not be read from it.
    pub damaged_file: Option<String>,
}

impl Store {
    pub fn state(&self) -> Result<StoreState, StoreError> {
        Ok(self.connection.query_row("SELECT outdated_until, damaged_file FROM state", [], |row| {
            Ok(StoreState { outdated_until: row.get("outdated_until")?, damaged_file: row.get("damaged_file")? })
        })?)
    }

    /// The checkpoint of each file, by its path under `projects/`.
    pub fn checkpoints(&self, folder: FolderId) -> Result<Checkpoints, StoreError> {
        let mut select = self.connection.prepare("SELECT * FROM cursors WHERE folder = :folder")?;
        let columns = CursorColumns::in_results_of(&select)?;
        let checkpoints = select
            .query_map(named_params! {":folder": folder.0}, |row| Ok((row.get(columns.path)?, columns.read(row)?)))?;
        // Knowing the number of rows saves growing the map step by step.
        Ok(checkpoints.collect::<Result<Vec<_>>>()?.into_iter().collect())
    }

    /// Given an `earlier` answer to the same question, it loads only the sessions that have changed since. For
    /// `unusual_tiers`, see `Prices::unusual_tiers`.
    pub fn spend(
        &mut self,
        folders: &[FolderId],
        unusual_tiers: &[u64],
        earlier: Option<StoredSpend>,
    ) -> Result<StoredSpend, StoreError> {
        let snapshot = self.connection.transaction()?;
        let wanted = earlier.as_ref().map_or(Selection::All, |earlier| Selection::ChangedSince(earlier.revision));
        let (selection, revision) = selection_to_load(&snapshot, folders, wanted)?;
        let mut sums = earlier.filter(|_| selection != Some(Selection::All)).map_or(Vec::new(), |it| it.spend.sums);
        if let Some(selection) = selection {
            let loader = SessionLoader::new(&snapshot, folders, selection)?;
            if sums.is_empty() {
                sums = loader.usage_buckets(unusual_tiers)?;
            } else {
                let changed: HashSet<&String> = loader.threads.values().map(|thread| &thread.session).collect();
                sums.retain(|sum| !changed.contains(&sum.key.thread.session));
                sums.extend(loader.usage_buckets(unusual_tiers)?);
            }
        }
        let mut resets =
            snapshot.prepare(&format!("SELECT time FROM five_hour_resets WHERE folder IN ({})", sql_list(folders)))?;
        let five_hour_resets = resets.query_map([], |row| row.get("time"))?.collect::<Result<_>>()?;
        Ok(StoredSpend { spend: SpendHistory { sums, five_hour_resets }, revision })
    }

    /// The summaries of the sessions whose ids are wanted, without their spend.
    pub fn summaries(
        &self,
        folders: &[FolderId],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<(String, SessionSummary)>, StoreError> {
        let query = format!("SELECT session_id, outline FROM sessions WHERE folder IN ({})", sql_list(folders));
        let (mut select, mut summaries) = (self.connection.prepare(&query)?, Vec::new());
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let id: String = row.get("session_id")?;
            if is_wanted(&id) {
                summaries.push((id, rows::read_summary(row)?));
            }
        }
        Ok(summaries)
    }

    pub fn histories(
        &mut self,
        folders: &[FolderId],
        selection: Selection,
        unusual_tiers: &[u64],
    ) -> Result<LoadedSessions, StoreError> {
        let snapshot = self.connection.transaction()?;
        let (selection, revision) = selection_to_load(&snapshot, folders, selection)?;
        let Some(selection) = selection else { return Ok(LoadedSessions { revision, ..LoadedSessions::default() }) };
        let loader = SessionLoader::new(&snapshot, folders, selection)?;
        let histories =
            gather_histories(loader.summaries()?, loader.usage_buckets(unusual_tiers)?, loader.hook_tallies()?);
        Ok(LoadedSessions { histories, is_complete: selection == Selection::All, revision })
    }
}

/// What has to be loaded to answer for `wanted`, if anything, and the store's present revision.
fn selection_to_load(
    connection: &Connection,
    folders: &[FolderId],
    wanted: Selection,
) -> Result<(Option<Selection>, i64)> {
    let mut state = connection.prepare_cached("SELECT revision, forgotten_at FROM state")?;
    let (revision, forgotten_at): (i64, i64) =
        state.query_row([], |row| Ok((row.get("revision")?, row.get("forgotten_at")?)))?;
    let selection = match wanted {
        Selection::ChangedSince(known) if known == revision => None,
        // Only a complete list shows which sessions were deleted.
        Selection::ChangedSince(known) if known < forgotten_at => Some(Selection::All),
        // A request that is in several folders can move to or from a session that was not written.
        _ if folders.len() > 1 => Some(Selection::All),
        _ => Some(wanted),
    };
    Ok((selection, revision))
}

fn sql_list(folders: &[FolderId]) -> String {
    folders.iter().map(|folder| folder.0.to_string()).collect::<Vec<_>>().join(", ")
}

/// Loads the rows that belong to the selected sessions.
struct SessionLoader<'a> {
    connection: &'a Connection,
    /// An SQL condition on the `sessions` table.
    condition: String,
    has_several_folders: bool,
    selects_all: bool,
    /// The threads of the selected sessions, by the ids of their rows.
    threads: HashMap<i64, Arc<Thread>>,
}

impl<'a> SessionLoader<'a> {
    fn new(connection: &'a Connection, folders: &[FolderId], selection: Selection) -> Result<Self> {
        let in_folders = format!("sessions.folder IN ({})", sql_list(folders));
        let condition = match selection {
            Selection::All => in_folders,
            Selection::ChangedSince(revision) => format!("{in_folders} AND revision > {revision}"),
            Selection::ActiveSince(time) => format!("{in_folders} AND last_at >= {time}"),
        };
        // CROSS JOIN makes SQLite visit the tables in the order in which they are written.
        let threads = connection
            .prepare(&format!(
                "SELECT threads.id AS id, session_id, agent_id \
                 FROM sessions CROSS JOIN threads ON session = sessions.id WHERE {condition}"
            ))?
            .query_map([], |row| Ok((row.get(0)?, rows::thread_of(row.get(1)?, row.get(2)?))))?
            .collect::<Result<_>>()?;
        Ok(Self {
            connection,
            condition,
            has_several_folders: folders.len() > 1,
            selects_all: selection == Selection::All,
            threads,
        })
    }

    fn summaries(&self) -> Result<Vec<(String, SessionSummary)>> {
        self.connection
            .prepare(&format!("SELECT session_id, outline FROM sessions WHERE {}", self.condition))?
            .query_map([], |row| Ok((row.get("session_id")?, rows::read_summary(row)?)))?
            .collect()
    }

    fn usage_buckets(&self, unusual_tiers: &[u64]) -> Result<Vec<UsageBucket>> {
        if !self.has_several_folders && unusual_tiers.is_empty() {
            let mut buckets = Vec::new();
            self.for_each_record(SumColumns::read, |bucket| buckets.push(bucket))?;
            return Ok(buckets);
        }
        // Adding up the `sums` of two folders would count a request twice if both hold it. And `sums` knows only
        // the usual prompt sizes.
        let mut aggregator = UsageAggregator::with_tiers(unusual_tiers);
        let mut current: Option<Request> = None;
        self.for_each_record(RequestColumns::read, |request| {
            if let Some(copy) = current.as_mut().filter(|copy| copy.key == request.key) {
                copy.absorb(request);
            } else if let Some(finished) = current.replace(request) {
                aggregator.add(&finished);
            }
        })?;
        if let Some(last) = current {
            aggregator.add(&last);
        }
        Ok(aggregator.finish())
    }

    fn hook_tallies(&self) -> Result<HookTallies> {
        let mut tallies = HookTallies::default();
        let mut current: Option<HookRun> = None;
        self.for_each_record(HookRunColumns::read, |run| {
            if let Some(copy) = current.as_mut().filter(|copy| copy.key == run.key) {
                copy.absorb(run);
            } else if let Some(finished) = current.replace(run) {
                tallies.add(&finished);
            }
        })?;
        if let Some(last) = current {
            tallies.add(&last);
        }
        Ok(tallies)
    }

    /// Visits the records of the selected threads in one table.
    ///
    /// With several folders they come in key order, so that copies are next to each other.
    fn for_each_record<C: Columns, T>(
        &self,
        read: impl Fn(&C, &Row, Arc<Thread>, &mut NameInterner) -> Result<T>,
        mut visit: impl FnMut(T),
    ) -> Result<()> {
        let table = C::TABLE;
        // `requests` has no index by thread, since that would slow down every save.
        let query = if !self.selects_all && table != RequestColumns::TABLE {
            format!(
                "SELECT {table}.* FROM sessions CROSS JOIN threads ON session = sessions.id \
                 CROSS JOIN {table} ON thread = threads.id WHERE {}",
                self.condition
            )
        } else if self.has_several_folders {
            format!("SELECT * FROM {table} ORDER BY key")
        } else {
            format!("SELECT * FROM {table}")
        };
        let mut statement = self.connection.prepare(&query)?;
        let columns = C::in_results_of(&statement)?;
        let thread_column = statement.column_index("thread")?;
        let mut names = NameInterner::default();
        let mut rows = statement.query([])?;
        let mut other_threads = HashSet::default();
        while let Some(row) = rows.next()? {
            let id: i64 = row.get(thread_column)?;
            if let Some(thread) = self.threads.get(&id) {
                visit(read(&columns, row, thread.clone(), &mut names)?);
            } else if other_threads.insert(id) {
                // This fails if the row belongs to no folder at all, which is damage.
                self.connection.prepare_cached(FIND_FOLDER)?.query_row([id], |_| Ok(()))?;
            }
        }
        Ok(())
    }
}
