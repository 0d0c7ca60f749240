//! An explanation in sentences: notes, and the few things that a user can change, each with its cost.

use std::cmp::Reverse;

use super::explanation::{Explanation, LONG_CONTEXT, PricedRebuild, Tally};
use super::part_rows::part_rows;
use crate::app::display::format::{self, money};
use crate::app::insight::context::{PartKind, RebuildCause};
use crate::app::live::Session;
use crate::app::time::HOUR;
use crate::cost::{Money, Total};
use crate::text::{count, cut};

const MOST_FINDINGS: usize = 3;
/// A finding must be worth a cent, and a fiftieth of the whole.
const LEAST_COST: Money = Money::from_picodollars(10_000_000_000);
const LEAST_SHARE: u128 = 50;
const NAME_COLUMNS: usize = 60;

type Finding = (Money, String);

/// Whole sentences, the dearest first.
pub(crate) fn findings(explanation: &Explanation) -> Vec<String> {
    let mut all = about_rebuilds(explanation);
    all.extend(about_parts(explanation));
    all.extend(explanation.loops.first().map(|found| {
        let (call, failures) = (cut(&found.call.label(), NAME_COLUMNS).into_owned(), found.failures);
        (found.cost, format!("{call} failed {failures} times unchanged, and the repeats cost {}.", money(found.cost)))
    }));
    // There is no cheaper model to move these to.
    let dear_models = explanation.agent_models.iter().filter(|(model, _)| !model.contains("haiku"));
    all.extend(dear_models.max_by_key(|(_, tally)| tally.cost).map(|(model, tally)| {
        (tally.cost, format!("{} on {model} cost {}.", count(tally.count, "subagent"), money(tally.cost)))
    }));
    let Tally { count: requests, cost, .. } = explanation.long_contexts;
    let (requests, limit) = (count(requests, "request"), format::tokens(LONG_CONTEXT));
    all.push((cost, format!("Carrying context beyond {limit} tokens, in {requests}, cost {}.", money(cost))));

    all.retain(|(cost, _)| *cost >= LEAST_COST && *cost >= explanation.cost.scaled(1, LEAST_SHARE));
    all.sort_by_key(|(cost, _)| Reverse(*cost));
    all.into_iter().take(MOST_FINDINGS).map(|(_, sentence)| sentence).collect()
}

fn about_rebuilds(explanation: &Explanation) -> Vec<Finding> {
    let finding = |(cause, tally): (RebuildCause, Tally)| {
        let is_short_break = |it: &PricedRebuild| it.rebuild.cause == cause && it.rebuild.pause <= HOUR;
        let breaks = if tally.count == 1 { "a break" } else { "breaks" };
        let after = match cause {
            RebuildCause::Idle if explanation.rebuilds.iter().any(is_short_break) => {
                format!("{breaks} of over five minutes")
            }
            RebuildCause::Idle => format!("{breaks} of over an hour"),
            RebuildCause::Unknown => return None,
            other => other.describe().to_owned(),
        };
        Some((tally.cost, format!("{} after {after} cost {}.", count(tally.count, "rebuild"), money(tally.cost))))
    };
    explanation.rebuilds_by_cause().into_iter().filter_map(finding).collect()
}

/// The dearest output of a tool, and the dearest thing that the configuration adds.
fn about_parts(explanation: &Explanation) -> Vec<Finding> {
    use PartKind::{Agents, Hook, Instructions, Mcp, SkillBody, Skills};

    let parts = explanation.parts_by(|part| (part.kind, part.label(), part.name.is_empty()));
    let dearest =
        |kinds: &[PartKind]| parts.iter().find(|((kind, _, is_nameless), _)| kinds.contains(kind) && !is_nameless);
    let results = part_rows(explanation, usize::MAX).into_iter().find(|row| row.is_tool_result).map(|row| {
        let (label, tokens, cost) = (cut(&row.label, NAME_COLUMNS), format::tokens(row.part.tokens), row.part.cost);
        let verb = if row.count == 1 { "returned" } else { "held" };
        (cost, format!("{label} {verb} {tokens} tokens in all, which cost {} to carry.", money(cost)))
    });
    let configured = dearest(&[Mcp, Instructions, Skills, SkillBody, Agents, Hook]).map(|((_, label, _), part)| {
        (part.cost, format!("Sending {label} with each request cost {}.", money(part.cost)))
    });
    results.into_iter().chain(configured).collect()
}

/// Says what a session's teammates and earlier parts cost, which its own explanation leaves out.
pub(crate) fn note_on_members(session: &Session) -> Option<String> {
    let member = |(id, total): &(String, Total)| format!("{} ({})", format::short_id(id), format::cost(total));
    let members = Vec::from_iter(session.members.iter().map(member)).join(", ");
    (!members.is_empty()).then(|| format!("Linked sessions, each with a why of its own: {members}."))
}

/// What the tables of prompts and parts do not show, as a line for each topic.
pub(crate) fn notes(explanation: &Explanation) -> Vec<String> {
    let list = |topic: &str, items: Vec<String>| (!items.is_empty()).then(|| format!("{topic}: {}.", items.join(", ")));
    let rebuilds = explanation.rebuilds_by_cause().into_iter().map(|(cause, tally)| {
        format!("{} {} ({})", tally.count, format!("{cause:?}").to_lowercase(), tally.describe_cost())
    });
    let mut models = Vec::from_iter(&explanation.agent_models);
    models.sort_by_key(|(_, tally)| Reverse(tally.cost));
    let models =
        models.iter().take(3).map(|(model, tally)| format!("{} on {model} ({})", tally.count, tally.describe_cost()));
    let loops = explanation.loops.iter().take(2).map(|found| {
        format!("{} failed {} times ({})", cut(&found.call.label(), 24), found.failures, money(found.cost))
    });
    let (hidden, unexplained) = (explanation.hidden_output, explanation.unexplained);
    let hidden = (hidden.count > 0).then(|| {
        let requests = count(hidden.count, "request");
        format!("Not in the total: roughly {} of output, in {requests} with no final count.", money(hidden.cost))
    });
    let unexplained = (unexplained > Money::ZERO)
        .then(|| format!("Unexplained: {}, whose transcripts are gone or cannot be read.", money(unexplained)));
    let lists = [("Cache rebuilds", rebuilds.collect()), ("Subagents", models.collect()), ("Loops", loops.collect())];
    lists.map(|(topic, items)| list(topic, items)).into_iter().chain([unexplained, hidden]).flatten().collect()
}
