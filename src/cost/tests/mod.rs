//! Tests of the cost code that only the program uses. The public API is tested in `tests/library/cost.rs`.

mod copies;
mod figures;

use serde_json::Value;

use super::{Ledger, Money};
use crate::support::Home;
use crate::support::lines::{TRANSCRIPT, jsonl};
use crate::system::time::Millis;

fn ledger(lines: impl IntoIterator<Item = Value>) -> Ledger {
    let (home, mut ledger) = (Home::new(), Ledger::default());
    ledger.read(home.write(TRANSCRIPT, jsonl(lines))).unwrap();
    ledger
}

fn usd(dollars: f64) -> Money {
    Money::from_picodollars((dollars * 1e12).round() as u128)
}

/// A time of one day, given as `12:30`.
fn clock(time: &str) -> Millis {
    format!("2026-11-10T{time}Z").parse::<jiff::Timestamp>().unwrap().as_millisecond()
}
