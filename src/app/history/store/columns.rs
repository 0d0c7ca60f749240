//! Gives access by name to the columns of the large tables.
//!
//! rusqlite searches for a name each time that it is used, and these tables have up to millions of rows. So each name
//! is looked up once for a statement, and its position is kept in a field of that name.

use rusqlite::{CachedStatement, Connection, Error, Result, Statement, ToSql};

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

/// A statement that writes whole rows, with a parameter named after each column.
pub(super) struct RowWriter<'a, C> {
    statement: CachedStatement<'a>,
    pub parameters: C,
}

impl<'a, C: Columns> RowWriter<'a, C> {
    /// Leaves a row that already has the same key as it is.
    pub fn inserting(connection: &'a Connection) -> Result<Self> {
        Self::prepare(connection, &format!("INSERT OR IGNORE {}", Self::target_and_values()))
    }

    /// Replaces a row that already has the same key.
    pub fn replacing(connection: &'a Connection) -> Result<Self> {
        Self::prepare(connection, &format!("REPLACE {}", Self::target_and_values()))
    }

    /// Applies the SQL `assignments` to a row that already has the same key.
    pub fn upserting(connection: &'a Connection, assignments: &str) -> Result<Self> {
        Self::prepare(
            connection,
            &format!("INSERT {} ON CONFLICT DO UPDATE SET {assignments}", Self::target_and_values()),
        )
    }

    fn target_and_values() -> String {
        format!("INTO {} ({}) VALUES (:{})", C::TABLE, C::NAMES.join(", "), C::NAMES.join(", :"))
    }

    fn prepare(connection: &'a Connection, sql: &str) -> Result<Self> {
        let statement = connection.prepare_cached(sql)?;
        let parameters = C::locate(|name| {
            statement.parameter_index(&format!(":{name}"))?.ok_or_else(|| Error::InvalidParameterName(name.to_owned()))
        })?;
        Ok(Self { statement, parameters })
    }

    /// Takes a value for each of `parameters`, and returns whether a row was written.
    pub fn execute(&mut self, values: &[(usize, &dyn ToSql)]) -> Result<bool> {
        // A parameter that is left out would silently keep the value of the previous row.
        debug_assert_eq!(values.len(), C::NAMES.len());
        Ok(self.statement.execute(values)? > 0)
    }
}
