//! Reads history back, for the config folders that were asked for.

use std::sync::Arc;

use foldhash::HashMap;
use rusqlite::{Connection, Result, Row};

use super::rows::{self, HOOK_RUN, Names, REQUEST, SUM};
use super::{FolderId, Mark, Store, StoreError};
use crate::app::history::{HookTallies, SessionHistories, gather_histories};
use crate::cost::{Request, UsageAggregator, UsageBucket};
use crate::system::time::Millis;
use crate::transcript::{Cursor, HookRun, Thread};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Selection {
    All,
    /// Sessions that were written after this revision.
    ChangedSince(i64),
    /// Sessions with a line at or after this time.
    ActiveSince(Millis),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Spend {
    pub sums: Vec<UsageBucket>,
    pub five_hour_resets: Vec<Millis>,
}

#[derive(Debug, Default)]
pub(crate) struct Update {
    pub histories: SessionHistories,
    /// `pasts` has every session, and not only those that were selected.
    pub is_complete: bool,
    pub revision: i64,
}

impl Store {
    pub fn marks(&self, folder: FolderId) -> Result<HashMap<Vec<u8>, Mark>, StoreError> {
        let mut all = self.connection.prepare(
            "SELECT path, stamp, offset, checksum, skipped_lines FROM cursors WHERE folder = ? AND path != x''",
        )?;
        let marks = all.query_map([folder.0], |row| {
            let cursor = Cursor { offset: rows::unsigned(row, 2)?, check: rows::unsigned(row, 3)? };
            Ok((row.get(0)?, Mark { stamp: rows::unsigned(row, 1)?, cursor, skipped_lines: rows::unsigned(row, 4)? }))
        })?;
        Ok(marks.collect::<Result<_>>()?)
    }

    pub fn spend(&mut self, folders: &[FolderId]) -> Result<Spend, StoreError> {
        let snapshot = self.connection.transaction()?;
        let query = Query::new(&snapshot, folders, Selection::All)?;
        let mut resets =
            snapshot.prepare(&format!("SELECT time FROM five_hour_resets WHERE folder IN ({})", query.folders))?;
        let five_hour_resets = resets.query_map([], |row| row.get(0))?.collect::<Result<_>>()?;
        Ok(Spend { sums: query.sums()?, five_hour_resets })
    }

    pub fn histories(&mut self, folders: &[FolderId], selection: Selection) -> Result<Update, StoreError> {
        let snapshot = self.connection.transaction()?;
        let mut state = snapshot.prepare_cached("SELECT revision, forgotten_at FROM state")?;
        let (revision, forgotten_at) = state.query_row([], |row| <(i64, i64)>::try_from(row))?;
        let selection = match selection {
            Selection::ChangedSince(known) if known == revision => return Ok(Update { revision, ..Update::default() }),
            Selection::ChangedSince(known) if known < forgotten_at => Selection::All,
            // A request in several folders can change hands between sessions that were not written.
            _ if folders.len() > 1 => Selection::All,
            selection => selection,
        };
        let query = Query::new(&snapshot, folders, selection)?;
        let mut summaries =
            snapshot.prepare(&format!("SELECT session_id, outline FROM sessions WHERE {}", query.sessions))?;
        let summaries =
            summaries.query_map([], |row| Ok((row.get(0)?, rows::summary(row, 1)?)))?.collect::<Result<Vec<_>>>()?;
        let histories = gather_histories(summaries, query.sums()?, query.hook_tallies()?);
        Ok(Update { histories, is_complete: selection == Selection::All, revision })
    }
}

struct Query<'a> {
    connection: &'a Connection,
    /// Two pieces of SQL: a list of folder ids, and a condition on `sessions`.
    folders: String,
    sessions: String,
    has_several_folders: bool,
    is_everything: bool,
    threads: HashMap<i64, Arc<Thread>>,
}

impl<'a> Query<'a> {
    fn new(connection: &'a Connection, ids: &[FolderId], selection: Selection) -> Result<Self> {
        let folders = ids.iter().map(|folder| folder.0.to_string()).collect::<Vec<_>>().join(", ");
        let sessions = match selection {
            Selection::All => format!("sessions.folder IN ({folders})"),
            Selection::ChangedSince(revision) => format!("sessions.folder IN ({folders}) AND revision > {revision}"),
            Selection::ActiveSince(time) => format!("sessions.folder IN ({folders}) AND last_at >= {time}"),
        };
        let threads = connection
            .prepare(&format!("SELECT threads.id, session_id, agent_id FROM sessions CROSS JOIN threads ON session = sessions.id WHERE {sessions}"))?
            .query_map([], |row| Ok((row.get(0)?, rows::thread(row, 1)?)))?
            .collect::<Result<_>>()?;
        Ok(Self {
            connection,
            folders,
            sessions,
            has_several_folders: ids.len() > 1,
            is_everything: selection == Selection::All,
            threads,
        })
    }

    /// Goes through the rows of the selected threads: in key order, if everything is selected.
    fn each<T>(
        &self,
        (table, columns): (&str, &str),
        read: fn(&Row, Arc<Thread>, &mut Names) -> Result<T>,
        mut take: impl FnMut(T),
    ) -> Result<()> {
        let query = match (self.is_everything, table) {
            (true, "sums") => format!("SELECT {columns} FROM {table}"),
            (true, _) => format!("SELECT {columns} FROM {table} ORDER BY key"),
            (false, _) => format!(
                "SELECT {columns} FROM sessions CROSS JOIN threads ON session = sessions.id \
                 CROSS JOIN {table} ON thread = threads.id WHERE {}",
                self.sessions
            ),
        };
        let (mut statement, mut names) = (self.connection.prepare(&query)?, Names::default());
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            if let Some(thread) = self.threads.get(&row.get(0)?) {
                take(read(row, thread.clone(), &mut names)?);
            }
        }
        Ok(())
    }

    fn sums(&self) -> Result<Vec<UsageBucket>> {
        if !self.has_several_folders {
            let mut sums = Vec::new();
            self.each(("sums", SUM), rows::sum, |sum| sums.push(sum))?;
            return Ok(sums);
        }
        // The sums of two folders would count a request that both hold twice.
        let (mut aggregator, mut held) = (UsageAggregator::default(), None::<Request>);
        self.each(("requests", REQUEST), rows::request, |request| match &mut held {
            Some(copy) if copy.key == request.key => copy.absorb(request),
            _ => held.replace(request).iter().for_each(|done| aggregator.add(done)),
        })?;
        held.iter().for_each(|last| aggregator.add(last));
        Ok(aggregator.finish())
    }

    fn hook_tallies(&self) -> Result<HookTallies> {
        let (mut tallier, mut held) = (HookTallies::default(), None::<HookRun>);
        self.each(("hook_runs", HOOK_RUN), rows::hook_run, |run| match &mut held {
            Some(copy) if copy.key == run.key => copy.absorb(run),
            _ => held.replace(run).iter().for_each(|done| tallier.add(done)),
        })?;
        held.iter().for_each(|last| tallier.add(last));
        Ok(tallier)
    }
}
