//! Turns rows back into requests, sums and hook runs.

use std::sync::Arc;

use rusqlite::types::Type;
use rusqlite::{Error, Result, Row};

use crate::app::history::SessionSummary;
use crate::cost::{BucketKey, Call, Claim, Counts, PriceClass, Request, Tokens, UsageBucket};
use crate::transcript::{HandlerKey, HookOutcome, HookRun, Thread};

/// The columns that the functions below read. Each list starts with the row's thread.
pub(super) const REQUEST: &str = "thread, time, model, price_class, input_tokens, output_tokens, cache_write_5m_tokens, \
    cache_write_1h_tokens, cache_read_tokens, web_searches, confirmed, other_calls, claim_distance, claim_delay, \
    claim_background, claim_file_born, key";
pub(super) const SUM: &str = "thread, time, model, price_class, input_tokens, output_tokens, cache_write_5m_tokens, \
    cache_write_1h_tokens, cache_read_tokens, web_searches, requests, unconfirmed";
pub(super) const HOOK_RUN: &str = "thread, time, name, handler_hash, outcome, duration, offset, key";

/// SQLite's integers are signed, so a hash or a count is stored as the same 64 bits.
pub(super) fn unsigned(row: &Row, column: usize) -> Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}

/// Shares one allocation between the rows that repeat a name.
#[derive(Default)]
pub(super) struct Names(foldhash::HashSet<Arc<str>>);

impl Names {
    fn get(&mut self, row: &Row, column: usize) -> Result<Arc<str>> {
        let name = row.get_ref(column)?.as_str()?;
        Ok(self.0.get(name).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            self.0.insert(name.clone());
            name
        }))
    }
}

pub(super) fn thread(row: &Row, first_column: usize) -> Result<Arc<Thread>> {
    let agent = Some(row.get::<_, String>(first_column + 1)?).filter(|agent| !agent.is_empty());
    Ok(Arc::new(Thread { session: row.get(first_column)?, agent }))
}

fn tokens(row: &Row) -> Result<Tokens> {
    Ok(Tokens::from_counts([
        unsigned(row, 4)?,
        unsigned(row, 5)?,
        unsigned(row, 6)?,
        unsigned(row, 7)?,
        unsigned(row, 8)?,
    ]))
}

fn from_json<T: serde::de::DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    serde_json::from_str(text).map_err(|error| Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

pub(super) fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}

/// Model, price class, and the five counts of tokens.
type StoredCall = (Arc<str>, u8, [u64; 5]);

fn call((model, class, counts): StoredCall) -> Call {
    Call { model, class: PriceClass(class), tokens: Tokens::from_counts(counts), web_searches: 0 }
}

pub(super) fn calls_to_json(calls: &[Call]) -> Result<String> {
    to_json(
        &calls.iter().map(|call| (call.model.clone(), call.class.0, call.tokens.counts())).collect::<Vec<StoredCall>>(),
    )
}

pub(super) fn summary(row: &Row, column: usize) -> Result<SessionSummary> {
    from_json(row, column)
}

pub(super) fn request(row: &Row, thread: Arc<Thread>, names: &mut Names) -> Result<Request> {
    let time: i64 = row.get(1)?;
    Ok(Request {
        key: unsigned(row, 16)?,
        time,
        call: Call {
            model: names.get(row, 2)?,
            class: PriceClass(row.get(3)?),
            tokens: tokens(row)?,
            web_searches: row.get(9)?,
        },
        is_confirmed: row.get(10)?,
        other_calls: from_json::<Option<Vec<StoredCall>>>(row, 11)?
            .map(|calls| Box::new(calls.into_iter().map(call).collect())),
        claim: Claim {
            distance: row.get(12)?,
            time: time.saturating_add(row.get(13)?),
            is_background: row.get(14)?,
            file_born: row.get(15)?,
            thread,
        },
    })
}

pub(super) fn sum(row: &Row, thread: Arc<Thread>, names: &mut Names) -> Result<UsageBucket> {
    Ok(UsageBucket {
        key: BucketKey { thread, time: row.get(1)?, model: names.get(row, 2)?, class: PriceClass(row.get(3)?) },
        counts: Counts {
            tokens: tokens(row)?,
            web_searches: unsigned(row, 9)?,
            requests: unsigned(row, 10)?,
            unconfirmed: unsigned(row, 11)?,
        },
    })
}

pub(super) fn hook_run(row: &Row, thread: Arc<Thread>, names: &mut Names) -> Result<HookRun> {
    let outcome: u8 = row.get(4)?;
    Ok(HookRun {
        exit_code: None,
        thread,
        time: row.get(1)?,
        name: names.get(row, 2)?,
        handler: HandlerKey(unsigned(row, 3)?),
        outcome: *HookOutcome::ALL
            .get(usize::from(outcome))
            .ok_or(Error::IntegralValueOutOfRange(4, outcome.into()))?,
        duration: row.get(5)?,
        offset: unsigned(row, 6)?,
        key: unsigned(row, 7)?,
    })
}
