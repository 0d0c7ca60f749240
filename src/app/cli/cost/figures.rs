//! The figures of a cost report, which each format prints in its own way.

use std::path::Path;

use crate::app::cli::period::Period;
use crate::app::display::format;
use crate::app::history::report::blocks::ActiveBlock;
use crate::app::history::report::{Grouping, ReportRow, price_warnings};
use crate::cost::Total;
use crate::system::time::Millis;

pub(super) struct CostReport<'a> {
    pub groupings: &'a [Grouping],
    pub period: &'a Period,
    pub project: Option<&'a Path>,
    /// The time of the earliest request in the period.
    pub first_request: Option<Millis>,
    pub rows: Vec<ReportRow>,
    pub total: Total,
    pub active_block: Option<ActiveBlock>,
    pub skipped_lines: u64,
    /// What could not be read or stored. These have been printed on stderr.
    pub reading_warnings: Vec<String>,
    pub now: Millis,
}

impl CostReport<'_> {
    /// Everything that makes the report incomplete.
    pub fn warnings(&self) -> Vec<String> {
        self.reading_warnings.iter().cloned().chain(price_warnings(&self.total)).collect()
    }

    /// A row's keys as people read them.
    pub fn readable_keys(&self, row: &ReportRow) -> Vec<String> {
        let readable = |(grouping, key): (&Grouping, &String)| match (grouping, key.parse::<jiff::Timestamp>()) {
            (Grouping::Block, Ok(start)) => format::local(start.as_millisecond(), &self.period.zone, "%F %H:%M"),
            (Grouping::Session, _) => format::short_id(key),
            _ => key.clone(),
        };
        self.groupings.iter().zip(&row.keys).map(readable).collect()
    }
}

/// The requests, input, output, cache writes, cache reads and cost, as people read them.
pub(super) fn readable_figures(total: &Total) -> Vec<String> {
    let tokens = total.tokens;
    let cache_writes = tokens.cache_write_5m.saturating_add(tokens.cache_write_1h);
    let counts = [total.requests, tokens.input, tokens.output, cache_writes, tokens.cache_read];
    counts.into_iter().map(format::number).chain([format::cost(total)]).collect()
}
