//! Finds the stored history of a config folder, also after the folder or the whole home has moved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use rusqlite::{Connection, Result, TransactionBehavior, named_params};

use super::columns::{Columns, HookRunColumns, RequestColumns};
use super::database::{FolderId, Store};
use super::error::StoreError;
use super::forgotten::drop_forgotten;
use super::rows::{self, NameInterner};
use super::writer::BatchWriter;
use crate::app::files::path_from_bytes;
use crate::app::history::batch::ScanBatch;
use crate::app::history::recount::COUNTING_VERSION;
use crate::system::real_path;
use crate::transcript::files::{FileKind, projects_of};
use crate::transcript::{Listing, TranscriptFile};

/// A config folder that a report is about.
#[derive(Clone, Debug, Default)]
pub(crate) struct CurrentFolder {
    /// The path with its links resolved.
    pub path: PathBuf,
    /// The path as it was given, with `~` for the home. This stays the same when the home moves.
    pub name: Option<String>,
    /// `None` until a listing of the folder is started.
    pub listed: Option<Arc<ListedFiles>>,
}

/// What a listing of a folder found.
#[derive(Debug, Default)]
pub(crate) struct ListedFiles {
    files: OnceLock<Vec<TranscriptFile>>,
    /// These are worked out when they are first needed, which most runs never do.
    sessions: OnceLock<HashSet<String>>,
}

/// Where a listing puts the files of a folder.
pub(crate) struct ExpectedFiles(Arc<ListedFiles>);

impl ExpectedFiles {
    pub fn fill(self, files: Vec<TranscriptFile>) {
        self.0.files.get_or_init(|| files);
    }
}

impl Drop for ExpectedFiles {
    /// A listing that panics must not leave the store waiting for ever.
    fn drop(&mut self) {
        self.0.files.get_or_init(Vec::new);
    }
}

impl CurrentFolder {
    pub fn expect_files(&mut self) -> ExpectedFiles {
        ExpectedFiles(self.listed.insert(Arc::default()).clone())
    }

    /// The ids of the sessions and agents that have transcripts in it. This waits for the listing.
    pub fn wait_for_sessions(&self) -> Option<&HashSet<String>> {
        let ListedFiles { files, sessions } = self.listed.as_deref()?;
        Some(sessions.get_or_init(|| {
            let transcripts = files.wait().iter().filter(|file| matches!(file.kind, FileKind::Main | FileKind::Agent));
            transcripts.filter_map(|file| file.agent_id().or(file.session_id())).map(str::to_owned).collect()
        }))
    }
}

/// Stored history that reports leave out, although it may belong to a current folder.
#[derive(Clone, Debug)]
pub(crate) struct StrandedFolder {
    pub path: PathBuf,
    pub requests: usize,
    /// What is so about the folder, as words that follow "which".
    pub state: &'static str,
}

struct StoredFolder {
    id: FolderId,
    path: PathBuf,
    name: Option<String>,
}

impl Store {
    /// Finds or creates the row of each folder, after giving it the history of any folder that it was moved from.
    pub fn attach(&mut self, folders: &[CurrentFolder]) -> Result<Vec<FolderId>, StoreError> {
        for stored in stored_folders(&self.connection)? {
            if folders.iter().any(|current| current.path == stored.path) {
                continue;
            }
            for current in folders {
                if has_moved_to(&self.connection, &stored, current)? {
                    self.move_history(&stored.path, &current.path)?;
                    break;
                }
            }
        }
        Ok(folders.iter().map(|current| find_or_create(&self.connection, current)).collect::<Result<_>>()?)
    }

    /// The other folders with spend that may belong to a current one: those that are gone or empty, and those that a
    /// current one is a copy of.
    pub fn stranded_folders(&self, current: &[CurrentFolder]) -> Result<Vec<StrandedFolder>, StoreError> {
        let mut count = self.connection.prepare(
            "SELECT session_id, total(requests) FROM sessions CROSS JOIN threads ON session = sessions.id \
             CROSS JOIN sums ON thread = threads.id WHERE folder = ? GROUP BY sessions.id",
        )?;
        let is_current = |session: &String| {
            current.iter().filter_map(CurrentFolder::wait_for_sessions).any(|ids| ids.contains(session))
        };
        let mut stranded = Vec::new();
        for StoredFolder { id, path, .. } in stored_folders(&self.connection)? {
            let state = match projects_of(&path).read_dir().is_ok_and(|mut projects| projects.next().is_some()) {
                _ if current.iter().any(|folder| folder.path == path) => continue,
                _ if !path.exists() => "no longer exists",
                false => "has no transcripts left",
                true if session_ids(&self.connection, id)?.iter().any(is_current) => "shares sessions with this folder",
                true => continue,
            };
            let sessions: Vec<(String, f64)> =
                count.query_map([id.0], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_>>()?;
            let requests = sessions.iter().filter(|(id, _)| !is_current(id)).map(|(_, count)| *count as usize).sum();
            stranded.extend((requests > 0).then_some(StrandedFolder { path, requests, state }));
        }
        Ok(stranded)
    }

    /// Gives all history of one config folder to another. Returns whether there was any.
    pub fn move_history(&mut self, from: &Path, to: &Path) -> Result<bool, StoreError> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let folders = stored_folders(&transaction)?;
        let id_at = |path: &Path| folders.iter().find(|folder| folder.path == path).map(|folder| folder.id);
        match (id_at(from), id_at(to)) {
            (None, _) => return Ok(false),
            (Some(source), Some(target)) => merge_folder(&transaction, source, target)?,
            (Some(source), None) => {
                let values = named_params! {":path": to.as_os_str().as_encoded_bytes(), ":id": source.0};
                transaction.execute("UPDATE folders SET path = :path WHERE id = :id", values)?;
            }
        }
        transaction.commit()?;
        Ok(true)
    }
}

fn stored_folders(connection: &Connection) -> Result<Vec<StoredFolder>> {
    let mut select = connection.prepare("SELECT id, path, name FROM folders")?;
    let folders = select.query_map([], |row| {
        let path = path_from_bytes(row.get_ref("path")?.as_bytes()?);
        Ok(StoredFolder { id: FolderId(row.get("id")?), path, name: row.get("name")? })
    })?;
    folders.collect()
}

fn find_or_create(connection: &Connection, current: &CurrentFolder) -> Result<FolderId> {
    let is_recorded =
        |stored: &StoredFolder| stored.path == current.path && (current.name.is_none() || stored.name.is_some());
    if let Some(stored) = stored_folders(connection)?.into_iter().find(is_recorded) {
        return Ok(stored.id);
    }
    connection.query_row(
        "INSERT INTO folders (path, name) VALUES (:path, :name) \
         ON CONFLICT DO UPDATE SET name = coalesce(name, :name) RETURNING id",
        named_params! {":path": current.path.as_os_str().as_encoded_bytes(), ":name": current.name},
        |row| row.get("id").map(FolderId),
    )
}

/// A folder has moved if its old path now leads to the new one, or if it is gone and the new one is called the same. It
/// has also moved if the new one holds some of its sessions, and the old one is gone or holds only new ones.
fn has_moved_to(connection: &Connection, stored: &StoredFolder, current: &CurrentFolder) -> Result<bool> {
    if real_path(&stored.path).is_ok_and(|target| target == current.path)
        || (stored.name.is_some() && stored.name == current.name && !stored.path.exists())
    {
        return Ok(true);
    }
    let sessions = session_ids(connection, stored.id)?;
    if current.wait_for_sessions().is_none_or(|ids| sessions.is_disjoint(ids)) {
        return Ok(false);
    }
    let projects = projects_of(&stored.path);
    let remaining = Listing::under(&projects, &projects).files;
    // A folder that is still there but empty may only be unmounted, while its backup is looked at.
    let is_used_anew = !remaining.is_empty()
        && !remaining.iter().filter_map(TranscriptFile::session_id).any(|session| sessions.contains(session));
    Ok(is_used_anew || !stored.path.exists())
}

/// This includes the sessions that were forgotten.
fn session_ids(connection: &Connection, folder: FolderId) -> Result<HashSet<String>> {
    let query = "SELECT session_id FROM sessions WHERE folder = ?1 \
                 UNION ALL SELECT session_id FROM forgotten WHERE folder = ?1";
    connection.prepare_cached(query)?.query_map([folder.0], |row| row.get(0))?.collect()
}

/// Adds the records of `source` to `target`, each request once, and deletes `source`.
fn merge_folder(connection: &Connection, source: FolderId, target: FolderId) -> Result<()> {
    // What either folder has forgotten must go from both, so the target's own records may have to be saved anew.
    let has_forgotten = connection.prepare("SELECT 1 FROM forgotten WHERE folder = ?")?.exists([source.0])?;
    let mut batches = if has_forgotten { take_records(connection, target)? } else { Vec::new() };
    batches.extend(take_records(connection, source)?);
    connection.execute(
        "UPDATE forgotten SET until = max(forgotten.until, other.until), is_whole = forgotten.is_whole | other.is_whole \
         FROM forgotten AS other WHERE forgotten.folder = ? AND other.folder = ? \
         AND other.session_id = forgotten.session_id",
        [target.0, source.0],
    )?;
    for table in ["five_hour_resets", "forgotten", "forgotten_keys"] {
        connection
            .execute(&format!("UPDATE OR IGNORE {table} SET folder = ? WHERE folder = ?"), [target.0, source.0])?;
        connection.execute(&format!("DELETE FROM {table} WHERE folder = ?"), [source.0])?;
    }
    // The target's transcripts are read again, so that they replace any outdated rows that it gains.
    connection.execute("DELETE FROM cursors WHERE folder IN (?, ?)", [source.0, target.0])?;
    let mut writer = BatchWriter::new(connection, target)?;
    for (version, mut batch) in batches {
        drop_forgotten(connection, target, &mut batch)?;
        writer.save_records(batch, version)?;
    }
    connection.execute("DELETE FROM folders WHERE id = ?", [source.0])?;
    // Open screens must load all sessions again, as after `forget`.
    connection.execute("UPDATE state SET forgotten_at = revision", []).map(drop)
}

/// Deletes a folder's sessions, requests and hook runs, and returns them by the version of their counting rules.
fn take_records(connection: &Connection, folder: FolderId) -> Result<Vec<(u8, ScanBatch)>> {
    let mut batch = ScanBatch::default();
    let mut names = NameInterner::default();
    let mut summaries = connection.prepare("SELECT session_id, outline FROM sessions WHERE folder = ?")?;
    for summary in summaries.query_map([folder.0], |row| Ok((row.get("session_id")?, rows::read_summary(row)?)))? {
        batch.add_summaries([summary?]);
    }
    let mut runs = connection.prepare(&rows::select_with_thread(HookRunColumns::TABLE, "hook_runs.folder = ?"))?;
    let columns = HookRunColumns::in_results_of(&runs)?;
    for run in runs.query_map([folder.0], |row| columns.read(row, rows::read_thread(row)?, &mut names))? {
        batch.add_hook_run(run?);
    }
    let mut requests = connection.prepare(&rows::select_with_thread(RequestColumns::TABLE, "requests.folder = ?"))?;
    let columns = RequestColumns::in_results_of(&requests)?;
    let mut by_version = BTreeMap::<u8, ScanBatch>::from([(COUNTING_VERSION, batch)]);
    let mut found = requests.query([folder.0])?;
    while let Some(row) = found.next()? {
        let request = columns.read(row, rows::read_thread(row)?, &mut names)?;
        by_version.entry(row.get(columns.counting_version)?).or_default().ledger.extend([request]);
    }

    let its_sessions = "SELECT id FROM sessions WHERE folder = ?";
    let its_threads = format!("SELECT id FROM threads WHERE session IN ({its_sessions})");
    connection.execute(&format!("DELETE FROM sums WHERE thread IN ({its_threads})"), [folder.0])?;
    connection.execute(&format!("DELETE FROM threads WHERE session IN ({its_sessions})"), [folder.0])?;
    for table in ["requests", "hook_runs", "sessions"] {
        connection.execute(&format!("DELETE FROM {table} WHERE folder = ?"), [folder.0])?;
    }
    Ok(by_version.into_iter().collect())
}
