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

/// Names the models that a total leaves out, and says how to add their prices.
pub(crate) fn missing_prices(total: &Total) -> Option<String> {
    let first = total.unpriced_models.first()?;
    let models = total.unpriced_models.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    Some(format!(
        "No price for {models}: add [prices.\"{first}\"] to config.toml, with `input` and `output` in dollars per \
         million tokens."
    ))
}

/// What the price table lacked for a total, each as one sentence.
pub(crate) fn price_warnings(total: &Total) -> Vec<String> {
    let fast_requests = Some(total.unpriced_fast_requests as usize).filter(|&requests| requests > 0);
    let fast = fast_requests.map(|requests| format!("{} in fast mode had no fast rate.", count(requests, "request")));
    missing_prices(total).into_iter().chain(fast).collect()
}

/// The reasons why a total is lower than what was really spent, each as one sentence.
pub(crate) fn undercount_reasons(total: &Total, skipped_lines: u64) -> Vec<String> {
    let mut reasons = price_warnings(total);
    if total.unconfirmed_requests > 0 {
        let requests = count(total.unconfirmed_requests as usize, "request");
        reasons.push(format!("{requests} never recorded a final output count."));
    }
    if skipped_lines > 0 {
        reasons.push(format!("{} could not be read.", count(skipped_lines as usize, "line")));
    }
    reasons
}
