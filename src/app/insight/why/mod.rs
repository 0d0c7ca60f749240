//! Where the money went: by prompt, by part of the context, and in rebuilds of the cache.
//!
//! History says what a session cost, and which requests are its own. `budget` picks those requests from the session's
//! transcripts, and `explain` prices them. Whatever the transcripts no longer hold is unexplained.

mod budget;
mod chart;
mod explain;
mod explanation;
mod findings;
mod part_rows;
mod period;
#[cfg(test)]
mod property_tests;
mod rates;
mod request;

pub(crate) use chart::ChartPoint;
pub(crate) use explain::explain;
pub(crate) use explanation::{Explanation, PricedRebuild, PromptCost};
pub(crate) use findings::{findings, note_on_members, notes};
pub(crate) use part_rows::{PartRow, part_rows};
pub(crate) use period::{SessionSource, explain_sessions};
pub(crate) use request::{SessionWhy, WhyRequest};
