//! Gives access by name to the columns of the large tables.
//!
//! rusqlite searches for a name each time that it is used, and these tables have up to millions of rows. So each name
//! is looked up once for a statement, and its position is kept in a field of that name.

use foldhash::HashSet;
use rusqlite::types::ValueRef;
use rusqlite::{CachedStatement, Connection, Result, Statement};

/// The position of each of a table's columns among one statement's results or parameters.
pub(super) trait Columns: Sized {
    const TABLE: &str;
    const NAMES: &[&str];

    fn locate(position_of: impl Fn(&str) -> Result<usize>) -> Result<Self>;

    fn in_results_of(statement: &Statement) -> Result<Self> {
        Self::locate(|name| statement.column_index(name))
    }
}

macro_rules! columns {
    ($name:ident for $table:literal { $($column:ident),+ $(,)? }) => {
        pub(super) struct $name {
            $(pub $column: usize),+
        }

        impl Columns for $name {
            const TABLE: &str = $table;
            const NAMES: &[&str] = &[$(stringify!($column)),+];

            fn locate(position_of: impl Fn(&str) -> Result<usize>) -> Result<Self> {
                Ok(Self { $($column: position_of(stringify!($column))?),+ })
            }
        }
    };
}

columns!(CursorColumns for "cursors" { folder, path, stamp, offset, checksum, skipped_lines });

columns!(RequestColumns for "requests" {
    key, folder, thread, time, model, requested_model, price_class,
    input_tokens, output_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cache_read_tokens, web_searches,
    confirmed, other_calls, claim_distance, claim_delay, claim_background, claim_file_born, counting_version,
});

columns!(SumColumns for "sums" {
    thread, time, model, requested_model, price_class,
    input_tokens, output_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cache_read_tokens, web_searches,
    requests, unconfirmed,
});

columns!(HookRunColumns for "hook_runs" { key, folder, thread, time, name, handler_hash, outcome, duration, offset });

/// One statement for this many rows takes about a third less time than a statement for each.
const ROWS_AT_ONCE: usize = 32;

/// A statement that writes whole rows, with a parameter for each column.
pub(super) struct RowWriter<'a, C> {
    statement: CachedStatement<'a>,
    pub parameters: C,
    /// How many rows the statement takes, and how many of them it has been given.
    rows: usize,
    given_rows: usize,
    /// What each parameter is bound to. Many values are those of the row before, and comparing is quicker than binding.
    bound: Vec<Bound>,
    /// How many rows the statement's last run has changed.
    changes: usize,
}

pub(super) struct Insertion<'i, T> {
    pub new: Vec<&'i T>,
    /// The items whose keys the table had already. They were not inserted.
    pub known: Vec<&'i T>,
}

#[derive(Clone)]
enum Bound {
    Null,
    Integer(i64),
    Text(Vec<u8>),
    Other,
}

impl<'a, C: Columns> RowWriter<'a, C> {
    /// Replaces a row that already has the same key.
    pub fn replacing(connection: &'a Connection) -> Result<Self> {
        Self::prepare(connection, "REPLACE", 1, "")
    }

    /// Applies the SQL `assignments` to a row that already has the same key.
    pub fn upserting(connection: &'a Connection, assignments: &str) -> Result<Self> {
        Self::prepare(connection, "INSERT", 1, &format!("ON CONFLICT DO UPDATE SET {assignments}"))
    }

    /// Inserts the items whose keys the table lacks. The table must have a `serial`.
    pub fn insert_new<'i, T>(
        connection: &'a Connection,
        items: &'i [T],
        key_of: impl Fn(&T) -> i64,
        write: impl Fn(&mut Self, &T) -> Result<()>,
    ) -> Result<Insertion<'i, T>> {
        let mut latest = connection.prepare_cached(&format!("SELECT key FROM {} ORDER BY serial DESC", C::TABLE))?;
        let (mut new, mut known) = (Vec::with_capacity(items.len()), Vec::new());
        let (many, rest) = items.split_at(items.len() - items.len() % ROWS_AT_ONCE);
        for (items, rows) in [(many, ROWS_AT_ONCE), (rest, 1)].into_iter().filter(|(items, _)| !items.is_empty()) {
            let mut writer = Self::prepare(connection, "INSERT OR IGNORE", rows, "")?;
            for group in items.chunks(rows) {
                group.iter().try_for_each(|item| write(&mut writer, item))?;
                if writer.changes == rows {
                    new.extend(group);
                    continue;
                }
                let added = latest.query_map([], |row| row.get(0))?.take(writer.changes);
                let mut added: HashSet<i64> = added.collect::<Result<_>>()?;
                for item in group {
                    if added.remove(&key_of(item)) { new.push(item) } else { known.push(item) }
                }
            }
        }
        Ok(Insertion { new, known })
    }

    fn prepare(connection: &'a Connection, verb: &str, rows: usize, ending: &str) -> Result<Self> {
        let row = format!("({})", vec!["?"; C::NAMES.len()].join(", "));
        let (names, values) = (C::NAMES.join(", "), vec![row; rows].join(", "));
        let statement =
            connection.prepare_cached(&format!("{verb} INTO {} ({names}) VALUES {values} {ending}", C::TABLE))?;
        let parameters = C::locate(|name| Ok(1 + C::NAMES.iter().take_while(|other| **other != name).count()))?;
        let bound = vec![Bound::Other; rows * C::NAMES.len()];
        Ok(Self { statement, parameters, rows, given_rows: 0, bound, changes: 0 })
    }

    /// Takes a value for each of `parameters`, and runs the statement once it has all its rows.
    pub fn add_row(&mut self, values: &[(usize, ValueRef)]) -> Result<()> {
        // A parameter that is left out would silently keep the value of the previous row.
        debug_assert_eq!(values.len(), C::NAMES.len());
        for &(position, value) in values {
            let position = self.given_rows * C::NAMES.len() + position;
            if self.bound[position - 1].update(value) {
                self.statement.raw_bind_parameter(position, value)?;
            }
        }
        self.given_rows += 1;
        if self.given_rows == self.rows {
            self.given_rows = 0;
            self.changes = self.statement.raw_execute()?;
        }
        Ok(())
    }
}

impl Bound {
    /// Returns whether the value is a new one.
    #[inline(always)]
    fn update(&mut self, value: ValueRef) -> bool {
        match (&mut *self, value) {
            (Self::Null, ValueRef::Null) => return false,
            (Self::Integer(known), ValueRef::Integer(new)) => return std::mem::replace(known, new) != new,
            // Comparing two empty slices can cost as much as a page fault, since neither points to any memory.
            (Self::Text(known), ValueRef::Text([])) if known.is_empty() => return false,
            (Self::Text(known), ValueRef::Text(new)) if known == new => return false,
            (Self::Text(known), ValueRef::Text(new)) => new.clone_into(known),
            (_, ValueRef::Null) => *self = Self::Null,
            (_, ValueRef::Integer(new)) => *self = Self::Integer(new),
            (_, ValueRef::Text(new)) => *self = Self::Text(new.to_vec()),
            (_, ValueRef::Real(_) | ValueRef::Blob(_)) => *self = Self::Other,
        }
        true
    }
}
