//! Groups spend into the rows of a report. Each sum lands in exactly one row, so every grouping has the same total.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use jiff::ToSpan;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::period::date_of;
use crate::app::history::SessionHistories;
use crate::app::history::report::blocks::Blocks;
use crate::cost::{Pricer, Prices, Total, UsageBucket};
use crate::system::time::{Millis, timestamp};
use crate::transcript::Thread;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Grouping {
    Day,
    /// Weeks start on Monday
    Week,
    Month,
    /// Five-hour blocks
    Block,
    Project,
    Session,
    Agent,
    Model,
}

#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub key: String,
    /// What a session or an agent was about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(flatten)]
    pub total: Total,
    /// When its first request was, or when its block started.
    #[serde(skip)]
    pub time: Millis,
}

pub(crate) struct Report<'a> {
    pub sums: &'a [UsageBucket],
    pub period: Range<Millis>,
    pub blocks: &'a Blocks,
    /// Only the groupings that need names look at these.
    pub histories: &'a SessionHistories,
    pub prices: &'a Prices,
    pub zone: &'a TimeZone,
}

impl Grouping {
    pub fn needs_names(self) -> bool {
        matches!(self, Self::Project | Self::Session | Self::Agent)
    }

    fn is_by_time(self) -> bool {
        matches!(self, Self::Day | Self::Week | Self::Month | Self::Block)
    }
}

impl Report<'_> {
    fn sums_in_period(&self) -> impl Iterator<Item = &UsageBucket> {
        self.sums.iter().filter(|sum| self.period.contains(&sum.key.time))
    }

    pub fn total(&self) -> Total {
        Pricer::new(self.prices).total(self.sums_in_period())
    }

    /// Oldest first if they go by time, and else dearest first.
    pub fn rows(&self, grouping: Grouping) -> Vec<Row> {
        let projects = if grouping == Grouping::Project { project_labels(self.histories) } else { HashMap::default() };
        let (mut pricer, mut rows) = (Pricer::new(self.prices), BTreeMap::<String, Row>::new());
        for sum in self.sums_in_period() {
            let (thread, day) = (&sum.key.thread, || date_of(sum.key.time, self.zone));
            let time = self
                .blocks
                .containing(sum.key.time)
                .filter(|_| grouping == Grouping::Block)
                .map_or(sum.key.time, |block| block.start);
            let key = match grouping {
                Grouping::Day => day().to_string(),
                Grouping::Week => {
                    day().saturating_sub(i64::from(day().weekday().to_monday_zero_offset()).days()).to_string()
                }
                Grouping::Month => format!("{:04}-{:02}", day().year(), day().month()),
                Grouping::Block => timestamp(time).to_string(),
                Grouping::Project => {
                    let folder =
                        self.histories.get(&thread.session).and_then(|history| history.summary.project.as_deref());
                    folder.map_or("unknown", |folder| projects.get(folder).copied().unwrap_or(folder)).to_owned()
                }
                Grouping::Session => thread.session.clone(),
                Grouping::Agent => thread.agent.as_deref().unwrap_or("main").to_owned(),
                Grouping::Model => self.prices.display_name(&sum.key.model),
            };
            let row = rows.entry(key).or_insert_with_key(|key| Row {
                key: key.clone(),
                label: self.label(grouping, thread),
                total: Total::default(),
                time,
            });
            row.time = row.time.min(time);
            pricer.add(&mut row.total, sum);
        }
        let mut rows: Vec<Row> = rows.into_values().collect();
        if !grouping.is_by_time() {
            rows.sort_by_key(|row| std::cmp::Reverse(row.total.cost));
        }
        rows
    }

    fn label(&self, grouping: Grouping, thread: &Thread) -> Option<String> {
        let summary = &self.histories.get(&thread.session)?.summary;
        match (grouping, &thread.agent) {
            (Grouping::Session, _) => summary.title().map(str::to_owned),
            (Grouping::Agent, None) => Some("the main threads of all sessions".to_owned()),
            (Grouping::Agent, Some(id)) => {
                let agent = summary.linked_agents().into_iter().find(|agent| agent.id == id)?;
                Some([agent.kind, agent.description].into_iter().flatten().collect::<Vec<_>>().join(": "))
            }
            _ => None,
        }
    }
}

/// A folder's name cannot be decoded, so it goes by a working directory: the one that spells it, or else the first.
fn project_labels(histories: &SessionHistories) -> HashMap<&str, &str> {
    let spells = |cwd: &str, folder: &str| cwd.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-") == folder;
    let mut candidates: Vec<_> = (histories.values().map(|history| &history.summary))
        .filter_map(|summary| Some((summary.project.as_deref()?, summary.cwd()?, summary.first_at())))
        .map(|(folder, cwd, start)| (!spells(cwd, folder), start, folder, cwd))
        .collect();
    candidates.sort_unstable();
    candidates.into_iter().rev().map(|(_, _, folder, cwd)| (folder, cwd)).collect()
}
