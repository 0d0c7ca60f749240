//! Spend by time, project, session, agent or model.

pub(crate) mod blocks;
mod grouping;
mod period;
mod recent;

pub(crate) use grouping::{Grouping, Report, Row};
pub(crate) use period::{Days, date_of, end_of, parse_zone, start_of};
pub(crate) use recent::Recent;

use crate::cost::Total;
use crate::text::count;

/// Why a total is lower than what was really spent, a reason to a sentence.
pub(crate) fn reasons_for_floor(total: &Total, skipped_lines: u64) -> Vec<String> {
    let models = total.unpriced_models.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    let reasons = [
        (total.unpriced_models.len() as u64, format!("No price for {models}: add one in config.toml.")),
        (
            total.unconfirmed_requests,
            format!("{} never recorded a final output count.", count(total.unconfirmed_requests as usize, "request")),
        ),
        (
            total.unpriced_fast_requests,
            format!("{} in fast mode had no fast rate.", count(total.unpriced_fast_requests as usize, "request")),
        ),
        (skipped_lines, format!("{} could not be read.", count(skipped_lines as usize, "line"))),
    ];
    reasons.into_iter().filter(|(number, _)| *number > 0).map(|(_, reason)| reason).collect()
}
