//! Prices the requests of one session, and shares each one's cost between prompts and parts.
//!
//! Every token of a request's context is charged the rate of a cache read. What the request cost beyond that goes to
//! the rebuild, if it was one, and to the tokens that were new in it. Its output is a part of its own.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::budget::Budget;
use super::explanation::{Explanation, LONG_CONTEXT, PartCost, PricedLoop, PricedRebuild, PromptCost, Tally};
use super::rates::{RequestCharges, money, picodollars};
use crate::app::history::SessionHistory;
use crate::app::insight::context::{Part, PartId, PartKind, SessionContext, Step, ThreadContext, apportion};
use crate::cost::request::{Claim, Request};
use crate::cost::total::Pricer;
use crate::cost::{Money, Prices};
use crate::system::time::Millis;

/// The parts of a session's cost that are no part of a context, in the order of `Explainer::beside_context`.
const BESIDE_CONTEXT: [(PartKind, &str); 5] = [
    (PartKind::Output, ""),
    (PartKind::Rebuild, ""),
    (PartKind::Other, "web searches"),
    (PartKind::Other, "advisors and further calls"),
    (PartKind::Summary, ""),
];
const OUTPUT: usize = 0;
const REBUILDS: usize = 1;
const SEARCH_FEES: usize = 2;
const FURTHER_CALLS: usize = 3;
const COMPACTIONS: usize = 4;

struct Explainer<'a> {
    session: Arc<str>,
    context: &'a SessionContext,
    prices: &'a Prices,
    pricer: Pricer<'a>,
    budget: Budget<'a>,
    /// When the main thread started each agent, or the agent that led to it.
    launch_times: HashMap<&'a str, Millis>,
    /// Picodollars and tokens, by `PartId`.
    in_context: Vec<(f64, u64)>,
    beside_context: [f64; BESIDE_CONTEXT.len()],
    /// By the number of prompts up to and including it.
    prompts: BTreeMap<usize, PromptCost>,
    agent_models: HashMap<(&'a str, &'a str), Tally>,
    counted_agents: HashSet<&'a str>,
    explanation: Explanation,
}

/// Explains what a session cost in a period. The lists of the result are not sorted.
pub(crate) fn explain(
    session: &str,
    history: &SessionHistory,
    context: &SessionContext,
    period: &Range<Millis>,
    prices: &Prices,
) -> Explanation {
    let mut pricer = Pricer::new(prices);
    let mut launch_times = HashMap::<&str, Millis>::default();
    // Each agent comes after its parent.
    for agent in history.summary.linked_agents() {
        let own = context.threads.get(&Some(agent.id.to_owned())).and_then(|thread| thread.started_at);
        let time = agent.parent.and_then(|parent| launch_times.get(parent).copied()).or(own);
        launch_times.extend(time.map(|time| (agent.id, time)));
    }
    let mut explainer = Explainer {
        session: session.into(),
        context,
        prices,
        budget: Budget::new(session, &history.sums, period, &mut pricer),
        pricer,
        launch_times,
        in_context: vec![(0.0, 0); context.parts().len()],
        beside_context: [0.0; BESIDE_CONTEXT.len()],
        prompts: BTreeMap::new(),
        agent_models: HashMap::default(),
        counted_agents: HashSet::default(),
        explanation: Explanation { errors: context.errors.clone(), ..Explanation::default() },
    };
    explainer.add_compactions();
    for (agent, thread) in &context.threads {
        explainer.add_thread(agent.as_deref(), thread);
    }
    explainer.add_reported_requests();
    explainer.finish()
}

impl<'a> Explainer<'a> {
    fn take(&mut self, request: &'a Request) -> Option<RequestCharges> {
        let charges = self.budget.has_room_for(request).then(|| RequestCharges::of(request, &mut self.pricer))?;
        Some(RequestCharges { total: self.budget.take(request, charges.total)?, ..charges })
    }

    fn prompts_before(&self, time: Millis) -> usize {
        self.context.prompts.iter().rposition(|prompt| prompt.time <= time).map_or(0, |index| index + 1)
    }

    fn add_to_prompt(&mut self, prompts_before: usize, request: &'a Request, charges: &RequestCharges) {
        let (cost, has_unpriced) = (charges.total, !charges.is_priced);
        self.explanation.spending.push((request.time, cost));
        let entry = prompts_before.checked_sub(1).map(|index| &self.context.prompts[index]);
        let prompt = self.prompts.entry(prompts_before).or_insert_with(|| PromptCost {
            session: self.session.clone(),
            entry: entry.cloned(),
            time: entry.map_or(request.time, |entry| entry.time),
            requests: 0,
            cost: Money::ZERO,
            has_unpriced: false,
            agents: Tally::default(),
        });
        prompt.requests += 1;
        prompt.cost += cost;
        prompt.has_unpriced |= has_unpriced;
        if let Some(agent) = request.claim.thread.agent.as_deref() {
            prompt.agents += Tally { count: self.counted_agents.insert(agent).into(), cost, has_unpriced };
            *self.agent_models.entry((&request.call.model, agent)).or_default() +=
                Tally { count: 0, cost, has_unpriced };
        }
    }

    fn add_compactions(&mut self) {
        for request in &self.context.compactions.requests {
            let Some(charges) = self.take(request) else { continue };
            self.beside_context[COMPACTIONS] += picodollars(charges.total);
            self.add_to_prompt(self.prompts_before(request.time), request, &charges);
        }
    }

    /// These count only if the subagent's own transcript lacks them. Nothing is known of their context.
    fn add_reported_requests(&mut self) {
        for request in &self.context.reported_requests.requests {
            let thread = self.context.threads.get(&request.claim.thread.agent);
            let is_known = thread.is_some_and(|thread| thread.step_of(request.key).is_some());
            let Some(charges) = (!is_known).then(|| self.take(request)).flatten() else { continue };
            self.add_beside_context(&charges);
            self.in_context[PartId::UNKNOWN.0 as usize].0 += charges.prompt;
            self.add_to_prompt(self.prompts_before(request.time), request, &charges);
        }
    }

    fn add_beside_context(&mut self, charges: &RequestCharges) {
        self.beside_context[OUTPUT] += charges.output;
        self.beside_context[SEARCH_FEES] += charges.search_fees;
        self.beside_context[FURTHER_CALLS] += charges.further_calls;
    }

    fn add_thread(&mut self, agent: Option<&'a str>, thread: &'a ThreadContext) {
        let launched_at = agent.and_then(|agent| self.launch_times.get(agent).copied().or(thread.started_at));
        let launching_prompt = agent.map(|_| launched_at.map_or(0, |time| self.prompts_before(time)));
        let main = self.context.threads.get(&None).filter(|_| agent.is_some());
        let is_copy = |step: &Step| step.request.claim.distance & Claim::FORKED != 0;
        let steps = thread.steps.iter().enumerate().rev();
        // The cost of each step that counts, and what it was charged for each token of its context.
        let mut counted: Vec<Option<(Money, f64)>> = vec![None; thread.steps.len()];
        for (index, step) in steps.clone().filter(|it| !is_copy(it.1)).chain(steps.filter(|it| is_copy(it.1))) {
            let is_of_main = main.is_some_and(|main| main.step_of(step.request.key).is_some());
            let Some(charges) = (!is_of_main).then(|| self.take(&step.request)).flatten() else { continue };
            self.add_to_prompt(launching_prompt.unwrap_or(step.prompts_before), &step.request, &charges);
            counted[index] = Some((charges.total, self.add_step(thread, index, &charges)));
        }

        // A change to the context is paid for by its own step, and by every later one.
        let mut later_rates = 0.0;
        for (index, step) in counted.iter().enumerate().rev() {
            later_rates += step.map_or(0.0, |(_, rate)| rate);
            for change in thread.changes_of(index) {
                self.in_context[change.part.0 as usize].0 += change.tokens as f64 * later_rates;
            }
        }
        for found in thread.loops() {
            let mut repeats = found.steps[1..].to_vec();
            repeats.dedup();
            let costs: Vec<Money> = repeats.iter().filter_map(|&step| Some((*counted.get(step)?)?.0)).collect();
            if let Some(first) = thread.steps.get(found.steps[0]).filter(|_| !costs.is_empty()) {
                self.explanation.loops.push(PricedLoop {
                    session: self.session.clone(),
                    agent: agent.map(str::to_owned),
                    time: first.request.time,
                    call: self.context.part(found.part).clone(),
                    failures: found.steps.len(),
                    cost: costs.into_iter().sum(),
                });
            }
        }
    }

    /// Adds all that the step cost, except what is charged to each token of its context. Returns that rate.
    fn add_step(&mut self, thread: &ThreadContext, index: usize, charges: &RequestCharges) -> f64 {
        let (step, tokens) = (&thread.steps[index], thread.steps[index].request.call.tokens);
        self.add_beside_context(charges);
        let hidden = step.visible_output - tokens.output as f64;
        if !step.request.is_confirmed && hidden > 0.0 {
            self.explanation.hidden_output += Tally::one(money(hidden * charges.output_rate));
        }
        if step.tokens == 0 {
            self.in_context[PartId::UNKNOWN.0 as usize].0 += charges.prompt;
            return 0.0;
        }

        let mut left = charges.prompt;
        let mut uncached = tokens.prompt().saturating_sub(tokens.cache_read);
        if let Some(rebuild) = step.rebuild {
            let extra = (rebuild.tokens as f64 * (charges.write_rate - charges.read_rate)).clamp(0.0, left);
            self.beside_context[REBUILDS] += extra;
            left -= extra;
            uncached = uncached.saturating_sub(rebuild.tokens);
            let (session, agent) = (self.session.clone(), step.request.claim.thread.agent.clone());
            let time = step.request.time;
            let extra = charges.is_priced.then(|| money(extra));
            self.explanation.rebuilds.push(PricedRebuild { session, agent, time, rebuild, extra });
        }
        let premium = (left - step.tokens as f64 * charges.read_rate).max(0.0) / uncached.max(1) as f64;
        for change in thread.changes_of(index).iter().rev().filter(|change| change.tokens > 0) {
            let new = uncached.min(change.tokens as u64);
            let (cost, added) = &mut self.in_context[change.part.0 as usize];
            *cost += new as f64 * premium;
            *added = added.saturating_add(change.tokens as u64);
            left -= new as f64 * premium;
            uncached -= new;
        }
        let rate = left / step.tokens as f64;
        if step.tokens > LONG_CONTEXT {
            self.explanation.long_contexts += Tally::one(money((step.tokens - LONG_CONTEXT) as f64 * rate));
        }
        rate
    }

    fn finish(mut self) -> Explanation {
        let explained: Money = self.prompts.values().map(|prompt| prompt.cost).sum();
        let in_context = self.context.parts().iter().cloned().zip(self.in_context);
        let beside = BESIDE_CONTEXT.map(|(kind, name)| Part::new(kind, name)).into_iter().zip(self.beside_context);
        // What is under a picodollar is what rounding left of a part that came and went.
        let amounts = in_context.chain(beside.map(|(part, cost)| (part, (cost, 0)))).filter(|(_, it)| it.0 >= 1.0);
        let amounts: Vec<_> = amounts.collect();
        let weights: Vec<f64> = amounts.iter().map(|(_, (cost, _))| *cost).collect();
        for ((part, (_, tokens)), share) in amounts.into_iter().zip(apportion(explained.picodollars(), &weights)) {
            *self.explanation.parts.entry(part).or_default() +=
                PartCost { cost: Money::from_picodollars(share), tokens };
        }
        for ((model, _), tally) in self.agent_models {
            let name = self.prices.display_name(model).trim_start_matches("claude-").to_owned();
            *self.explanation.agent_models.entry(name).or_default() += Tally { count: 1, ..tally };
        }
        Explanation {
            cost: self.budget.total,
            unexplained: self.budget.total.saturating_sub(explained),
            prompts: self.prompts.into_values().collect(),
            ..self.explanation
        }
    }
}
