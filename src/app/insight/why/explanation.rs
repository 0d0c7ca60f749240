//! The explanation of what one session, or several, cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::sync::Arc;

use foldhash::HashMap;

use crate::app::display::format;
use crate::app::insight::context::{Part, Rebuild, RebuildCause};
use crate::app::live::FeedEntry;
use crate::cost::Money;
use crate::system::time::Millis;

/// `prompts` add up to `cost` less `unexplained`, and so do `parts`.
#[derive(Clone, Default)]
pub(crate) struct Explanation {
    pub cost: Money,
    pub unexplained: Money,
    /// After `sort`, each list has its dearest item first.
    pub prompts: Vec<PromptCost>,
    pub parts: HashMap<Part, PartCost>,
    pub rebuilds: Vec<PricedRebuild>,
    pub loops: Vec<PricedLoop>,
    /// The number of subagents that used each model, and what that cost.
    pub agent_models: BTreeMap<String, Tally>,
    /// The requests whose context was over `LONG_CONTEXT`, and what it cost to carry the tokens beyond that.
    pub long_contexts: Tally,
    /// The requests that lack a final output count, and an estimate of what that hides. It is in no total.
    pub hidden_output: Tally,
    /// The time and the cost of each request that counts. It is kept for one session only.
    pub(super) spending: Vec<(Millis, Money)>,
    /// Why some files could not be read.
    pub errors: Vec<String>,
}

pub(super) const LONG_CONTEXT: u64 = 200_000;

#[derive(Clone)]
pub(crate) struct PromptCost {
    pub session: Arc<str>,
    /// `None` for requests that come before any prompt.
    pub entry: Option<Arc<FeedEntry>>,
    pub time: Millis,
    /// The requests and the cost include those of its subagents.
    pub requests: u64,
    pub cost: Money,
    /// Whether a model with no price made some of its requests.
    pub has_unpriced: bool,
    pub agents: Tally,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct PartCost {
    pub cost: Money,
    /// All tokens that entered a context as this part, however long they stayed.
    pub tokens: u64,
}

#[derive(Clone)]
pub(crate) struct PricedRebuild {
    pub session: Arc<str>,
    pub agent: Option<String>,
    pub time: Millis,
    pub rebuild: Rebuild,
    /// `None` if the model has no price.
    pub extra: Option<Money>,
}

#[derive(Clone)]
pub(crate) struct PricedLoop {
    pub session: Arc<str>,
    pub agent: Option<String>,
    pub time: Millis,
    pub call: Part,
    pub failures: usize,
    /// The cost of the requests that repeated the call.
    pub cost: Money,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub count: usize,
    pub cost: Money,
    /// Whether the cost leaves out a model with no price.
    pub has_unpriced: bool,
}

impl Tally {
    pub fn one(cost: Money) -> Self {
        Self { count: 1, cost, has_unpriced: false }
    }

    pub fn describe_cost(self) -> String {
        format::marked_cost(self.cost, !self.has_unpriced)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.has_unpriced |= other.has_unpriced;
        self.cost += other.cost;
    }
}

impl AddAssign for PartCost {
    fn add_assign(&mut self, other: Self) {
        self.cost += other.cost;
        self.tokens = self.tokens.saturating_add(other.tokens);
    }
}

impl PromptCost {
    pub fn text(&self) -> &str {
        self.entry.as_ref().map_or("(no prompt recorded)", |entry| &entry.text)
    }

    /// `3 for $1.20`, or nothing if it started none.
    pub fn describe_agents(&self) -> String {
        if self.agents.count == 0 {
            String::new()
        } else {
            format!("{} for {}", self.agents.count, self.agents.describe_cost())
        }
    }

    pub fn describe_cost(&self) -> String {
        format::marked_cost(self.cost, !self.has_unpriced)
    }
}

impl PricedRebuild {
    pub fn tally(&self) -> Tally {
        Tally { count: 1, cost: self.extra.unwrap_or_default(), has_unpriced: self.extra.is_none() }
    }

    /// Words that follow "after".
    pub fn describe_cause(&self) -> String {
        match self.rebuild.cause {
            RebuildCause::Idle => format!("{} idle", format::duration(self.rebuild.pause)),
            other => other.describe().to_owned(),
        }
    }
}

impl Explanation {
    pub fn merge(&mut self, other: Self) {
        self.cost += other.cost;
        self.unexplained += other.unexplained;
        self.prompts.extend(other.prompts);
        for (part, cost) in other.parts {
            *self.parts.entry(part).or_default() += cost;
        }
        self.rebuilds.extend(other.rebuilds);
        self.loops.extend(other.loops);
        for (model, tally) in other.agent_models {
            *self.agent_models.entry(model).or_default() += tally;
        }
        self.long_contexts += other.long_contexts;
        self.hidden_output += other.hidden_output;
        self.errors.extend(other.errors);
    }

    pub fn sort(&mut self) {
        self.prompts.sort_by(|a, b| (b.cost, a.time, &a.session).cmp(&(a.cost, b.time, &b.session)));
        self.rebuilds.sort_by(|a, b| (b.extra, a.time, &a.session).cmp(&(a.extra, b.time, &b.session)));
        self.loops.sort_by(|a, b| (b.cost, a.time, &a.call).cmp(&(a.cost, b.time, &b.call)));
    }

    /// The parts under the names that `name` gives them, the dearest first.
    pub fn parts_by<K: Ord>(&self, name: impl Fn(&Part) -> K) -> Vec<(K, PartCost)> {
        let mut merged = BTreeMap::<K, PartCost>::new();
        for (part, cost) in &self.parts {
            *merged.entry(name(part)).or_default() += *cost;
        }
        let mut parts = Vec::from_iter(merged);
        parts.sort_by_key(|(_, part)| Reverse(part.cost));
        parts
    }

    /// The dearest cause first.
    pub fn rebuilds_by_cause(&self) -> Vec<(RebuildCause, Tally)> {
        let mut causes = BTreeMap::<RebuildCause, Tally>::new();
        for priced in &self.rebuilds {
            *causes.entry(priced.rebuild.cause).or_default() += priced.tally();
        }
        let mut causes = Vec::from_iter(causes);
        causes.sort_by_key(|(_, tally)| Reverse(tally.cost));
        causes
    }
}
