//! Visits the rows of a damaged table that can still be read.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result, Row};

/// Calls `visit` for each row that SQLite can reach, and returns whether that was all of them. A row next to the damage
/// may be visited twice. `key` must be the first column of the table's primary key, and hold integers.
///
/// A scan ends at a damaged page. It is then tried from ever larger keys, until one lies beyond that page.
pub(super) fn for_each_readable_row(
    connection: &Connection,
    table: &str,
    key: &str,
    mut visit: impl FnMut(&Row) -> Result<()>,
) -> Result<bool> {
    let Ok(mut select) =
        connection.prepare(&format!("SELECT * FROM {table} NOT INDEXED WHERE {key} >= ? ORDER BY {key}"))
    else {
        return Ok(false);
    };
    let mut is_whole = true;
    let mut from = if key == "key" { i64::MIN } else { 0 };
    let mut gap: u64 = 1;
    loop {
        let mut rows = select.query([from])?;
        loop {
            match rows.next() {
                Ok(Some(row)) => {
                    if let Ok(ValueRef::Integer(reached)) = row.get_ref(key)
                        && reached > from
                    {
                        (from, gap) = (reached, 1);
                    }
                    visit(row)?;
                }
                Ok(None) => return Ok(is_whole),
                Err(_) => break,
            }
        }
        is_whole = false;
        let Some(beyond) = from.checked_add_unsigned(gap) else { return Ok(false) };
        // The gap grows slowly, so that few good rows are skipped after the damage.
        (from, gap) = (beyond, gap.saturating_add(gap / 64 + 1));
    }
}
