//! Groups spend into the rows of a report. Each usage bucket goes to exactly one row, so all groupings have one total.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use jiff::ToSpan;
use jiff::tz::TimeZone;

use super::period::date_of;
use crate::app::history::batch::SessionHistories;
use crate::app::history::projects::Projects;
use crate::app::history::report::blocks::Blocks;
use crate::cost::sums::{BucketKey, UsageBucket};
use crate::cost::total::Pricer;
use crate::cost::{Money, Prices, Total};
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
    /// The folder that a session started in, with a repository's worktrees counted as one
    Project,
    /// The same, with each worktree apart
    Worktree,
    Session,
    Agent,
    Model,
}

#[derive(Debug)]
pub(crate) struct ReportRow {
    /// A key for each of the report's groupings.
    pub keys: Vec<String>,
    /// What a session or an agent was about.
    pub label: Option<String>,
    pub total: Total,
}

pub(crate) struct Report<'a> {
    pub sums: &'a [UsageBucket],
    pub period: Range<Millis>,
    pub blocks: &'a Blocks,
    /// Only the groupings that need names look at these two.
    pub histories: &'a SessionHistories,
    pub projects: &'a Projects,
    pub prices: &'a Prices,
    pub zone: &'a TimeZone,
}

impl Grouping {
    pub fn needs_names(self) -> bool {
        matches!(self, Self::Project | Self::Worktree | Self::Session | Self::Agent)
    }

    fn is_by_time(self) -> bool {
        matches!(self, Self::Day | Self::Week | Self::Month | Self::Block)
    }

    /// Its name on the command line.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl ReportRow {
    /// Its keys as one text.
    pub fn key(&self) -> String {
        self.keys.join(" / ")
    }
}

impl Report<'_> {
    pub fn buckets_in_period(&self) -> impl Iterator<Item = &UsageBucket> {
        self.sums.iter().filter(|bucket| self.period.contains(&bucket.key.time))
    }

    pub fn total(&self) -> Total {
        Pricer::new(self.prices).total(self.buckets_in_period())
    }

    /// Periods of time come oldest first, and all else most expensive first. With two groupings, the rows that share
    /// their first key stay together.
    pub fn rows(&self, groupings: &[Grouping]) -> Vec<ReportRow> {
        let mut pricer = Pricer::new(self.prices);
        let mut labels = Labels { histories: self.histories, agents: HashMap::default() };
        let mut rows = BTreeMap::<Vec<String>, ReportRow>::new();
        // Neighbouring buckets mostly share their row, whose keys are slow to make.
        let buckets: Vec<_> = self.buckets_in_period().collect();
        let shares_row = |a: &&UsageBucket, b: &&UsageBucket| {
            let (a, b) = (&a.key, &b.key);
            let is_same = |grouping: &Grouping| match grouping {
                Grouping::Day | Grouping::Week | Grouping::Month => {
                    date_of(a.time, self.zone) == date_of(b.time, self.zone)
                }
                Grouping::Block => a.time == b.time,
                Grouping::Model => a.model == b.model,
                Grouping::Project | Grouping::Worktree | Grouping::Session | Grouping::Agent => a.thread == b.thread,
            };
            groupings.iter().all(is_same)
        };
        for neighbours in buckets.chunk_by(shares_row) {
            let first = &neighbours[0].key;
            let keys = groupings.iter().map(|&grouping| self.key(grouping, first)).collect();
            let row = rows.entry(keys).or_insert_with_key(|keys| ReportRow {
                keys: keys.clone(),
                label: labels.of(groupings, &first.thread),
                total: Total::default(),
            });
            for bucket in neighbours {
                pricer.add(&mut row.total, bucket);
            }
        }

        // The rows are in the order of their keys, which for periods is the order of time. Both sorts are stable.
        let mut rows: Vec<ReportRow> = rows.into_values().collect();
        let is_by_cost = |grouping: Option<&Grouping>| grouping.is_some_and(|grouping| !grouping.is_by_time());
        let mut group_costs = HashMap::<String, Money>::default();
        for group in rows.chunk_by_mut(|a, b| a.keys[0] == b.keys[0]) {
            group_costs.insert(group[0].keys[0].clone(), group.iter().map(|row| row.total.cost).sum());
            if is_by_cost(groupings.get(1)) {
                group.sort_by_key(|row| Reverse(row.total.cost));
            }
        }
        if is_by_cost(groupings.first()) {
            rows.sort_by_key(|row| Reverse(group_costs[&row.keys[0]]));
        }
        rows
    }

    fn key(&self, grouping: Grouping, bucket: &BucketKey) -> String {
        let day = || date_of(bucket.time, self.zone);
        let folders = || self.projects.of(&bucket.thread.session);
        match grouping {
            Grouping::Day => day().to_string(),
            Grouping::Week => {
                day().saturating_sub(i64::from(day().weekday().to_monday_zero_offset()).days()).to_string()
            }
            Grouping::Month => format!("{:04}-{:02}", day().year(), day().month()),
            Grouping::Block => {
                timestamp(self.blocks.containing(bucket.time).map_or(bucket.time, |block| block.start)).to_string()
            }
            Grouping::Project => folders().map_or("unknown", |folders| &folders.project).to_owned(),
            Grouping::Worktree => folders().map_or("unknown", |folders| &folders.start).to_owned(),
            Grouping::Session => bucket.thread.session.clone(),
            Grouping::Agent => bucket.thread.agent.as_deref().unwrap_or("main").to_owned(),
            Grouping::Model => self.prices.display_name(&bucket.model),
        }
    }
}

/// Says what the session or the agent of a row was about.
struct Labels<'a> {
    histories: &'a SessionHistories,
    /// The label of each agent, by session and agent id. Linking a session's agents is too slow to do for each row.
    agents: HashMap<&'a str, HashMap<&'a str, String>>,
}

impl<'a> Labels<'a> {
    fn of(&mut self, groupings: &[Grouping], thread: &'a Thread) -> Option<String> {
        let summary = &self.histories.get(&thread.session)?.summary;
        match &thread.agent {
            Some(id) if groupings.contains(&Grouping::Agent) => {
                let agents = self.agents.entry(&thread.session).or_insert_with(|| {
                    let linked = summary.linked_agents().into_iter();
                    let label = |parts: [Option<&str>; 2]| parts.into_iter().flatten().collect::<Vec<_>>().join(": ");
                    linked.map(|agent| (agent.id, label([agent.kind, agent.description]))).collect()
                });
                agents.get(id.as_str()).cloned()
            }
            _ if groupings.contains(&Grouping::Session) => summary.title().map(str::to_owned),
            _ => groupings.contains(&Grouping::Agent).then(|| "the main threads of all sessions".to_owned()),
        }
    }
}
