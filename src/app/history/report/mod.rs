//! Spend by time, project, session, agent or model.

pub(crate) mod blocks;
mod grouping;
mod period;
mod recent;

pub(crate) use grouping::{Grouping, Report, ReportRow};
pub(crate) use period::{Days, date_of, end_of, parse_zone, start_of};
pub(crate) use recent::RecentSpend;

use crate::cost::Total;
use crate::text::count;

/// The reasons why a total is lower than what was really spent, each as one sentence.
pub(crate) fn undercount_reasons(total: &Total, skipped_lines: u64) -> Vec<String> {
    let mut reasons = Vec::new();
    if !total.unpriced_models.is_empty() {
        let models = total.unpriced_models.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        reasons.push(format!("No price for {models}: add one in config.toml."));
    }
    if total.unconfirmed_requests > 0 {
        let requests = count(total.unconfirmed_requests as usize, "request");
        reasons.push(format!("{requests} never recorded a final output count."));
    }
    if total.unpriced_fast_requests > 0 {
        let requests = count(total.unpriced_fast_requests as usize, "request");
        reasons.push(format!("{requests} in fast mode had no fast rate."));
    }
    if skipped_lines > 0 {
        reasons.push(format!("{} could not be read.", count(skipped_lines as usize, "line")));
    }
    reasons
}
