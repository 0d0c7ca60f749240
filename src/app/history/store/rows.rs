//! Converts requests, usage buckets, hook runs, checkpoints and summaries to and from rows.
//!
//! SQLite's integers are signed, so a hash or a count is stored as the signed number with the same 64 bits.

use std::sync::Arc;

use rusqlite::types::{Type, ValueRef};
use rusqlite::{Error, Result, Row};

use super::columns::{CursorColumns, HookRunColumns, RequestColumns, RowWriter, SumColumns};
use crate::app::history::checkpoint::Checkpoint;
use crate::app::history::summary::SessionSummary;
use crate::cost::call::PriceClass;
use crate::cost::request::{Claim, Request};
use crate::cost::sums::{BucketKey, Counts, UsageBucket};
use crate::cost::{Call, Tokens};
use crate::transcript::event::hook_run::HandlerKey;
use crate::transcript::{Cursor, HookOutcome, HookRun, Thread};

/// Counters in `sums` stop here, because SQLite would turn a sum that overflows into a float.
pub(super) const MAX_COUNTER: i64 = i64::MAX / 2;

/// Whether a usage bucket is added to its row of `sums` or subtracted from it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SumChange {
    Add,
    Subtract,
}

/// Shares one allocation between all the rows that have the same model or hook name.
#[derive(Default)]
pub(super) struct NameInterner(foldhash::HashSet<Arc<str>>);

impl NameInterner {
    /// An empty name, or a column that the row lacks, gives `None`.
    fn get_optional(&mut self, row: &Row, column: usize) -> Result<Option<Arc<str>>> {
        match row.get_ref(column) {
            Ok(ValueRef::Text(b"")) | Err(_) => Ok(None),
            Ok(_) => self.get(row, column).map(Some),
        }
    }

    fn get(&mut self, row: &Row, column: usize) -> Result<Arc<str>> {
        let name = row.get_ref(column)?.as_str()?;
        if let Some(known) = self.0.get(name) {
            return Ok(known.clone());
        }
        let name = Arc::<str>::from(name);
        self.0.insert(name.clone());
        Ok(name)
    }
}

fn integer(value: impl Into<i64>) -> ValueRef<'static> {
    ValueRef::Integer(value.into())
}

fn text(value: &str) -> ValueRef<'_> {
    value.into()
}

fn unsigned(row: &Row, column: usize) -> Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}

/// The positions of the five columns of tokens, which `requests` and `sums` both have.
macro_rules! token_columns {
    ($columns:expr) => {
        [
            $columns.input_tokens,
            $columns.output_tokens,
            $columns.cache_write_5m_tokens,
            $columns.cache_write_1h_tokens,
            $columns.cache_read_tokens,
        ]
    };
}

/// `columns` must be in the order of `Tokens::counts`.
fn read_tokens(row: &Row, columns: [usize; 5]) -> Result<Tokens> {
    let mut counts = [0; 5];
    for (count, column) in counts.iter_mut().zip(columns) {
        *count = row.get::<_, i64>(column)?.try_into().map_err(|_| Error::IntegralValueOutOfRange(column, -1))?;
    }
    Ok(Tokens::from_counts(counts))
}

fn from_json<T: serde::de::DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    serde_json::from_str(text).map_err(|error| Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

pub(super) fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}

/// A query for the rows of `table` that meet a condition, each with the ids of its session and agent.
pub(super) fn select_with_thread(table: &str, condition: &str) -> String {
    format!(
        "SELECT {table}.*, session_id, agent_id FROM {table} CROSS JOIN threads ON threads.id = thread \
         CROSS JOIN sessions ON sessions.id = session WHERE {condition}"
    )
}

/// Reads a row that joins `threads` with `sessions`.
pub(super) fn read_thread(row: &Row) -> Result<Arc<Thread>> {
    Ok(thread_of(row.get("session_id")?, row.get("agent_id")?))
}

/// The main thread has an empty agent id.
pub(super) fn thread_of(session: String, agent: String) -> Arc<Thread> {
    Arc::new(Thread { session, agent: (!agent.is_empty()).then_some(agent) })
}

/// Reads a row of `sessions`, whose `outline` column holds the summary as JSON.
pub(super) fn read_summary(row: &Row) -> Result<SessionSummary> {
    from_json(row, row.as_ref().column_index("outline")?)
}

/// An item of the JSON array in `other_calls`: the model, the price class and the five token counts.
type StoredCall = (Arc<str>, u8, [u64; 5]);

fn read_other_calls(row: &Row, column: usize) -> Result<Option<Vec<Call>>> {
    let to_call = |(model, class, counts): StoredCall| Call {
        model,
        requested_model: None,
        class: PriceClass(class),
        tokens: Tokens::from_counts(counts),
        web_searches: 0,
    };
    let stored: Option<Vec<StoredCall>> = from_json(row, column)?;
    Ok(stored.map(|calls| calls.into_iter().map(to_call).collect()))
}

fn calls_to_json(calls: &[Call]) -> Result<String> {
    let stored: Vec<StoredCall> =
        calls.iter().map(|call| (call.model.clone(), call.class.0, call.tokens.counts())).collect();
    to_json(&stored)
}

impl RequestColumns {
    pub fn read(&self, row: &Row, thread: Arc<Thread>, names: &mut NameInterner) -> Result<Request> {
        let time: i64 = row.get(self.time)?;
        Ok(Request {
            key: unsigned(row, self.key)?,
            time,
            call: Call {
                model: names.get(row, self.model)?,
                requested_model: names.get_optional(row, self.requested_model)?,
                class: PriceClass(row.get(self.price_class)?),
                tokens: read_tokens(row, token_columns!(self))?,
                web_searches: row.get(self.web_searches)?,
            },
            is_confirmed: row.get(self.confirmed)?,
            other_calls: read_other_calls(row, self.other_calls)?.map(Box::new),
            copied_from: None,
            claim: Claim {
                distance: row.get(self.claim_distance)?,
                time: time.saturating_add(row.get(self.claim_delay)?),
                is_background: row.get(self.claim_background)?,
                file_born: row.get(self.claim_file_born)?,
                thread,
            },
        })
    }
}

impl RowWriter<'_, RequestColumns> {
    pub fn write(&mut self, folder: i64, thread: i64, request: &Request, counting_version: u8) -> Result<()> {
        let Request { call, claim, time, .. } = request;
        let other_calls = request.other_calls.as_ref().map(|calls| calls_to_json(calls)).transpose()?;
        let column = &self.parameters;
        self.add_row(&[
            (column.key, integer(request.key.cast_signed())),
            (column.folder, integer(folder)),
            (column.thread, integer(thread)),
            (column.time, integer(*time)),
            (column.model, text(&call.model)),
            (column.requested_model, text(call.requested_model.as_deref().unwrap_or_default())),
            (column.price_class, integer(call.class.0)),
            (column.input_tokens, integer(call.tokens.input.cast_signed())),
            (column.output_tokens, integer(call.tokens.output.cast_signed())),
            (column.cache_write_5m_tokens, integer(call.tokens.cache_write_5m.cast_signed())),
            (column.cache_write_1h_tokens, integer(call.tokens.cache_write_1h.cast_signed())),
            (column.cache_read_tokens, integer(call.tokens.cache_read.cast_signed())),
            (column.web_searches, integer(call.web_searches)),
            (column.confirmed, integer(request.is_confirmed)),
            (column.other_calls, other_calls.as_deref().into()),
            (column.claim_distance, integer(claim.distance)),
            (column.claim_delay, integer(claim.time - time)),
            (column.claim_background, integer(claim.is_background)),
            (column.claim_file_born, integer(claim.file_born)),
            (column.counting_version, integer(counting_version)),
        ])
    }
}

impl SumColumns {
    pub fn read(&self, row: &Row, thread: Arc<Thread>, names: &mut NameInterner) -> Result<UsageBucket> {
        let class = PriceClass(row.get(self.price_class)?);
        Ok(UsageBucket {
            key: BucketKey {
                thread,
                time: row.get(self.time)?,
                model: names.get(row, self.model)?,
                requested_model: names.get_optional(row, self.requested_model)?,
                class,
                prompt_over: class.prompt_over(),
            },
            counts: Counts {
                tokens: read_tokens(row, token_columns!(self))?,
                web_searches: unsigned(row, self.web_searches)?,
                requests: unsigned(row, self.requests)?,
                unconfirmed: unsigned(row, self.unconfirmed)?,
            },
        })
    }
}

impl RowWriter<'_, SumColumns> {
    pub fn write(&mut self, thread: i64, bucket: &UsageBucket, change: SumChange) -> Result<()> {
        let UsageBucket { key, counts } = bucket;
        let sign = if change == SumChange::Add { 1 } else { -1 };
        let signed = |count: u64| count.min(MAX_COUNTER as u64).cast_signed() * sign;
        let column = &self.parameters;
        self.add_row(&[
            (column.thread, integer(thread)),
            (column.time, integer(key.time)),
            (column.model, text(&key.model)),
            (column.requested_model, text(key.requested_model.as_deref().unwrap_or_default())),
            (column.price_class, integer(key.class.0)),
            (column.input_tokens, integer(signed(counts.tokens.input))),
            (column.output_tokens, integer(signed(counts.tokens.output))),
            (column.cache_write_5m_tokens, integer(signed(counts.tokens.cache_write_5m))),
            (column.cache_write_1h_tokens, integer(signed(counts.tokens.cache_write_1h))),
            (column.cache_read_tokens, integer(signed(counts.tokens.cache_read))),
            (column.web_searches, integer(signed(counts.web_searches))),
            (column.requests, integer(signed(counts.requests))),
            (column.unconfirmed, integer(signed(counts.unconfirmed))),
        ])
    }
}

impl HookRunColumns {
    pub fn read(&self, row: &Row, thread: Arc<Thread>, names: &mut NameInterner) -> Result<HookRun> {
        let code: u8 = row.get(self.outcome)?;
        let Some(&outcome) = HookOutcome::ALL.get(usize::from(code)) else {
            return Err(Error::IntegralValueOutOfRange(self.outcome, code.into()));
        };
        Ok(HookRun {
            exit_code: None,
            key: unsigned(row, self.key)?,
            thread,
            time: row.get(self.time)?,
            name: names.get(row, self.name)?,
            handler: HandlerKey(unsigned(row, self.handler_hash)?),
            outcome,
            duration: row.get(self.duration)?,
            offset: unsigned(row, self.offset)?,
        })
    }
}

impl RowWriter<'_, HookRunColumns> {
    pub fn write(&mut self, folder: i64, thread: i64, run: &HookRun) -> Result<()> {
        let column = &self.parameters;
        self.add_row(&[
            (column.key, integer(run.key.cast_signed())),
            (column.folder, integer(folder)),
            (column.thread, integer(thread)),
            (column.time, integer(run.time)),
            (column.name, text(&run.name)),
            (column.handler_hash, integer(run.handler.0.cast_signed())),
            (column.outcome, integer(run.outcome as u8)),
            (column.duration, run.duration.map_or(ValueRef::Null, integer)),
            (column.offset, integer(run.offset.cast_signed())),
        ])
    }
}

impl CursorColumns {
    pub fn read(&self, row: &Row) -> Result<Checkpoint> {
        Ok(Checkpoint {
            stamp: unsigned(row, self.stamp)?,
            cursor: Cursor { offset: unsigned(row, self.offset)?, check: unsigned(row, self.checksum)? },
            skipped_lines: unsigned(row, self.skipped_lines)?,
        })
    }
}

impl RowWriter<'_, CursorColumns> {
    pub fn write(&mut self, folder: i64, path: &[u8], checkpoint: &Checkpoint) -> Result<()> {
        let column = &self.parameters;
        self.add_row(&[
            (column.folder, integer(folder)),
            (column.path, ValueRef::Blob(path)),
            (column.stamp, integer(checkpoint.stamp.cast_signed())),
            (column.offset, integer(checkpoint.cursor.offset.cast_signed())),
            (column.checksum, integer(checkpoint.cursor.check.cast_signed())),
            (column.skipped_lines, integer(checkpoint.skipped_lines.cast_signed())),
        ])
    }
}
