//! Finds the rows that earlier counting rules made of lines that have just been read again.

use std::collections::BTreeMap;

use rusqlite::{Connection, Result, named_params};

use super::columns::{Columns, RequestColumns};
use super::database::FolderId;
use super::rows::{self, NameInterner};
use super::writer::BatchWriter;
use crate::app::history::recount::{COUNTING_VERSION, RecountedLine};
use crate::cost::request::Request;

/// What happens to the outdated rows of one config folder.
#[derive(Default)]
struct Changes {
    deleted: Vec<Request>,
    /// Rows that are stored again under a new key, by the version of the rules that counted them.
    rekeyed: BTreeMap<u8, Vec<Request>>,
}

/// Call this before the requests of `lines` are saved.
///
/// A row is deleted if the line that it came from is among `lines`. If only a copy of that line is, the row may be all
/// that is left of the original. It then gets the copy's key, so that the two are merged. That is done in
/// every folder, since a report on several merges their rows by key.
pub(super) fn remove_replaced_rows(connection: &Connection, folder: FolderId, lines: &[RecountedLine]) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let mut by_key: Vec<(i64, &RecountedLine)> =
        lines.iter().flat_map(|line| line.possible_keys().map(move |key| (key.cast_signed(), line))).collect();
    by_key.sort_unstable_by_key(|(key, _)| *key);

    let condition = "key = :key AND counting_version < :current";
    let mut find = connection.prepare(&rows::select_with_thread(RequestColumns::TABLE, condition))?;
    let columns = RequestColumns::in_results_of(&find)?;
    let mut names = NameInterner::default();
    let mut by_folder = BTreeMap::<i64, Changes>::new();
    for candidates in by_key.chunk_by(|a, b| a.0 == b.0) {
        let mut found = find.query(named_params! {":key": candidates[0].0, ":current": COUNTING_VERSION})?;
        while let Some(row) = found.next()? {
            let stored = columns.read(row, rows::read_thread(row)?, &mut names)?;
            let stored_folder: i64 = row.get(columns.folder)?;
            let changes = by_folder.entry(stored_folder).or_default();
            let lines = candidates.iter().map(|(_, line)| *line);
            if stored_folder == folder.0 && lines.clone().any(|line| line.is_source_of(&stored)) {
                changes.deleted.push(stored);
            } else if let Some(copy) = copy_of(&stored, lines).filter(|line| line.key != stored.key) {
                let rekeyed = changes.rekeyed.entry(row.get(columns.counting_version)?).or_default();
                rekeyed.push(Request { key: copy.key, ..stored.clone() });
                changes.deleted.push(stored);
            }
        }
    }
    for (folder, changes) in by_folder {
        let mut writer = BatchWriter::new(connection, FolderId(folder))?;
        writer.delete_requests(&changes.deleted)?;
        for (version, requests) in changes.rekeyed {
            writer.save_requests(&requests, version)?;
        }
    }
    Ok(())
}

/// If a gateway gave several requests one id, their row has the time of the first and the usage of the largest.
fn copy_of<'a>(stored: &Request, lines: impl Iterator<Item = &'a RecountedLine> + Clone) -> Option<&'a RecountedLine> {
    let same_time = lines.clone().filter(|line| line.has_time_of(stored)).min_by_key(|line| line.key == stored.key)?;
    let mut in_same_thread = std::iter::once(same_time).chain(lines).filter(|line| line.thread == same_time.thread);
    in_same_thread.find(|line| line.prompt_tokens == stored.call.tokens.prompt()).or(Some(same_time))
}
