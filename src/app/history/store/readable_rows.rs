//! Visits the rows of a damaged table that can still be read.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result, Row};

/// Calls `visit` for each row that SQLite can reach, and returns whether that was all of them. A row next to the damage
/// may be visited twice.
///
/// A scan ends at a damaged page. It is then tried from ever larger keys, until one lies beyond that page.
pub(super) fn for_each_readable_row(
    connection: &Connection,
    table: &str,
    mut visit: impl FnMut(&Row) -> Result<()>,
) -> Result<bool> {
    let find_key = "SELECT name FROM pragma_table_info(?) WHERE pk = 1";
    let Ok(key) = connection.query_row(find_key, [table], |row| row.get::<_, String>(0)) else { return Ok(false) };
    let query = format!("SELECT * FROM {table} NOT INDEXED WHERE {key} >= ? ORDER BY {key}");
    let Ok(mut select) = connection.prepare(&query) else { return Ok(false) };
    let mut is_whole = true;
    // Only hashes can be negative.
    let mut from = if key == "key" { i64::MIN } else { 0 };
    let mut gap: u64 = 1;
    loop {
        let mut rows = select.query([from])?;
        loop {
            match rows.next() {
                Ok(Some(row)) => {
                    if let Ok(ValueRef::Integer(reached)) = row.get_ref(key.as_str())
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
