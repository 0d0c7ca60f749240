//! An explanation as JSON.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::app::insight::context::{Part, PartKind};
use crate::app::insight::why::{Explanation, findings};
use crate::cost::{Money, Total};
use crate::system::time::timestamp;

const MICRODOLLAR: u128 = 1_000_000;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    cost_usd: Money,
    unexplained_usd: Money,
    unpriced_models: &'a BTreeSet<String>,
    hidden_output_usd: Money,
    prompts: Vec<PromptRow<'a>>,
    parts: Vec<PartRow>,
    rebuilds: Vec<Value>,
    loops: Vec<Value>,
    agent_models: Vec<Value>,
    findings: Vec<String>,
}

#[derive(Serialize)]
struct PromptRow<'a> {
    session_id: &'a str,
    time: Timestamp,
    text: &'a str,
    requests: u64,
    cost_usd: Money,
    agents: usize,
    agents_usd: Money,
}

#[derive(Serialize)]
struct PartRow {
    kind: PartKind,
    name: String,
    cost_usd: Money,
    tokens: u64,
}

pub(super) fn report<'a>(explanation: &'a Explanation, total: &'a Total) -> Report<'a> {
    let in_microdollars = |amount: Money| (amount.picodollars() + MICRODOLLAR / 2) / MICRODOLLAR;
    let explained = in_microdollars(explanation.cost) - in_microdollars(explanation.unexplained);
    let prompt_costs = rounded(explanation.prompts.iter().map(|prompt| prompt.cost), explained);
    let prompts = explanation.prompts.iter().zip(prompt_costs).map(|(prompt, cost_usd)| PromptRow {
        session_id: &prompt.session,
        time: timestamp(prompt.time),
        text: prompt.text(),
        requests: prompt.requests,
        cost_usd,
        agents: prompt.agents.count,
        agents_usd: prompt.agents.cost.min(cost_usd),
    });
    let parts = explanation.parts_by(Part::as_reported);
    let part_costs = rounded(parts.iter().map(|(_, part)| part.cost), explained);
    let parts = parts.into_iter().zip(part_costs);
    let rebuilds = explanation.rebuilds.iter().map(|it| {
        json!({"session_id": it.session, "agent_id": it.agent, "time": timestamp(it.time), "cause": it.rebuild.cause,
            "tokens": it.rebuild.tokens, "extra_usd": it.extra, "pause_ms": it.rebuild.pause})
    });
    let loops = explanation.loops.iter().map(|it| {
        json!({"session_id": it.session, "agent_id": it.agent, "time": timestamp(it.time), "name": it.call.name,
            "failures": it.failures, "cost_usd": it.cost})
    });
    let mut models = Vec::from_iter(&explanation.agent_models);
    models.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.cost));
    Report {
        cost_usd: explanation.cost,
        unexplained_usd: explanation.unexplained,
        unpriced_models: &total.unpriced_models,
        hidden_output_usd: explanation.hidden_output.cost,
        prompts: prompts.collect(),
        parts: Vec::from_iter(parts.map(|((Part { kind, name }, part), cost_usd)| PartRow {
            kind,
            name,
            cost_usd,
            tokens: part.tokens,
        })),
        rebuilds: rebuilds.collect(),
        loops: loops.collect(),
        agent_models: Vec::from_iter(
            models.into_iter().map(|(model, it)| json!({"model": model, "agents": it.count, "cost_usd": it.cost})),
        ),
        findings: findings(explanation),
    }
}

/// Rounds each amount up or down to six places, so that they add up to `microdollars`. Those nearest to the next
/// higher figure go up, which also keeps a sorted list sorted.
fn rounded(amounts: impl Iterator<Item = Money>, microdollars: u128) -> Vec<Money> {
    let amounts: Vec<u128> = amounts.map(Money::picodollars).collect();
    let mut rounded: Vec<u128> = amounts.iter().map(|amount| amount / MICRODOLLAR).collect();
    let missing = microdollars.saturating_sub(rounded.iter().sum());
    let mut order = Vec::from_iter(0..amounts.len());
    order.sort_by_key(|&index| std::cmp::Reverse(amounts[index] % MICRODOLLAR));
    for index in order.into_iter().take(missing as usize) {
        rounded[index] += 1;
    }
    rounded.into_iter().map(|amount| Money::from_picodollars(amount * MICRODOLLAR)).collect()
}
