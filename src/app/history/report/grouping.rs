//! Groups spend into the rows of a report. Each usage bucket goes to exactly one row, so all groupings have one total.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use jiff::ToSpan;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::period::date_of;
use crate::app::history::batch::SessionHistories;
use crate::app::history::report::blocks::Blocks;
use crate::cost::sums::UsageBucket;
use crate::cost::total::Pricer;
use crate::cost::{Prices, Total};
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
pub(crate) struct ReportRow {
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
    fn buckets_in_period(&self) -> impl Iterator<Item = &UsageBucket> {
        self.sums.iter().filter(|bucket| self.period.contains(&bucket.key.time))
    }

    pub fn total(&self) -> Total {
        Pricer::new(self.prices).total(self.buckets_in_period())
    }

    /// Rows for periods of time come oldest first. All others come most expensive first.
    pub fn rows(&self, grouping: Grouping) -> Vec<ReportRow> {
        let projects = if grouping == Grouping::Project { project_labels(self.histories) } else { HashMap::default() };
        let mut pricer = Pricer::new(self.prices);
        let mut rows = BTreeMap::<String, ReportRow>::new();
        for bucket in self.buckets_in_period() {
            let thread = &bucket.key.thread;
            let day = || date_of(bucket.key.time, self.zone);
            let time = self
                .blocks
                .containing(bucket.key.time)
                .filter(|_| grouping == Grouping::Block)
                .map_or(bucket.key.time, |block| block.start);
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
                Grouping::Model => self.prices.display_name(&bucket.key.model),
            };
            let row = rows.entry(key).or_insert_with_key(|key| ReportRow {
                key: key.clone(),
                label: self.label(grouping, thread),
                total: Total::default(),
                time,
            });
            row.time = row.time.min(time);
            pricer.add(&mut row.total, bucket);
        }
        let mut rows: Vec<ReportRow> = rows.into_values().collect();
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

/// Gives each folder of `projects/` a readable path. A folder's name cannot be decoded, so the label is the working
/// directory of one of its sessions: one that encodes to the folder's name, or else that of the earliest session.
fn project_labels(histories: &SessionHistories) -> HashMap<&str, &str> {
    let matches_folder =
        |cwd: &str, folder: &str| cwd.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-") == folder;
    let mut candidates: Vec<_> = (histories.values().map(|history| &history.summary))
        .filter_map(|summary| Some((summary.project.as_deref()?, summary.cwd()?, summary.first_at())))
        .map(|(folder, cwd, start)| (!matches_folder(cwd, folder), start, folder, cwd))
        .collect();
    candidates.sort_unstable();
    // The best candidate is inserted last, and so replaces the others.
    candidates.into_iter().rev().map(|(_, _, folder, cwd)| (folder, cwd)).collect()
}
