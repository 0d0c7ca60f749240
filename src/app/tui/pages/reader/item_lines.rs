//! How each item of a conversation looks.

use ratatui::style::Style;

use crate::app::display::format;
use crate::app::insight::conversation::Item;
use crate::app::insight::sections::Section;
use crate::app::live::{Agent, FeedKind};
use crate::app::tui::prose::{self, Measure};
use crate::app::tui::table::{Cell, cell, cut, padded, width};
use crate::app::tui::theme::{ACCENT, BAD, DOUBTFUL, FAINT, GOOD, PLAIN, STRONG, span};
use crate::app::tui::view::View;

pub(super) fn lines_of(view: View, item: &Item, measure: Measure) -> Vec<Cell> {
    let sections = item.sections.as_deref().unwrap_or_default();
    let whole = sections.first().map_or("", |section| &section.text);
    let (word, summary) = item.entry.describe();
    match &item.entry.kind {
        _ if item.can_fold() => {
            let opened =
                sections.iter().flat_map(|section| section_lines(section, sections.len(), measure.narrowed(4)));
            let opened = opened.map(|line| [cell("  │ ", FAINT), line].concat());
            let agents = workflow_agents(view, item).into_iter().map(|agent| agent_line(agent, measure.columns));
            [folded_line(view, item, measure.columns)].into_iter().chain(agents).chain(opened).collect()
        }
        FeedKind::Message { from } => {
            [vec![turn_rule(view, item, from, measure.columns)], measure.plain(whole, PLAIN)].concat()
        }
        _ if item.is_prompt => {
            let who = if item.entry.thread.agent.is_some() { "task" } else { "you" };
            [vec![turn_rule(view, item, who, measure.columns)], measure.plain(whole, STRONG)].concat()
        }
        FeedKind::Reply => Some(prose::render(whole, measure))
            .filter(|lines| !lines.is_empty())
            .unwrap_or_else(|| measure.plain(whole, PLAIN)),
        FeedKind::Error => measure.plain(&format!("✖ {whole}"), BAD),
        FeedKind::Interruption => measure.plain(&format!("▲ {summary}"), DOUBTFUL),
        FeedKind::Compaction { .. } => vec![rule(&format!("{word} {summary}"), Cell::new(), measure.columns, FAINT)],
        _ => measure.plain(whole, FAINT),
    }
}

/// The line that starts a turn, with what that turn cost.
fn turn_rule(view: View, item: &Item, who: &str, columns: usize) -> Cell {
    let session = view.session().filter(|session| session.id == item.entry.thread.session);
    let cost = view.why().and_then(|why| why.prompt_costs.get(&item.entry.id)).zip(session);
    let cost = cost.map(|(&cost, session)| cell(format!(" {}", format::derived_cost(cost, &session.total)), PLAIN));
    let time = format::moment(item.entry.time, view.now, view.zone);
    rule(&format!("{who} · {time}"), cost.unwrap_or_default(), columns, ACCENT)
}

fn rule(label: &str, ending: Cell, columns: usize, style: Style) -> Cell {
    let room = columns.saturating_sub(width(&ending));
    let start = cut(cell(format!("── {label} "), style), room);
    let rest = cell("─".repeat(room.saturating_sub(width(&start))), style);
    [start, rest, ending].concat()
}

fn folded_line(view: View, item: &Item, columns: usize) -> Cell {
    let (word, summary) = item.entry.describe();
    let is_call = matches!(item.entry.kind, FeedKind::ToolCall { .. });
    let agent = launched_agent(view, item);
    let marker = match (agent, &item.sections) {
        (Some(_), _) => "→ ",
        (None, Some(_)) => "▾ ",
        (None, None) => "▸ ",
    };
    let start =
        vec![span(marker, FAINT), span(format!("{word} "), if is_call { ACCENT } else { FAINT }), span(summary, FAINT)];
    let mut ending = Vec::from_iter(agent.map(|agent| span(format!(" {}", format::cost(&agent.stats.total)), FAINT)));
    ending.extend(item.entry.ending().map(|(is_good, detail)| match is_good {
        true => span(" ✔", GOOD),
        false => span(format!(" {}", format!("{detail} ✖").trim_start()), BAD),
    }));
    [padded(start, columns.saturating_sub(width(&ending))), ending].concat()
}

fn launched_agent<'a>(view: View<'a>, item: &Item) -> Option<&'a Agent> {
    let FeedKind::ToolCall { call_id, .. } = &item.entry.kind else { return None };
    let agents = &view.live().session(&item.entry.thread.session)?.agents;
    agents.iter().find(|agent| agent.call_id.as_ref() == Some(call_id))
}

/// The agents of the run that a Workflow call started, which is the first run after it.
fn workflow_agents<'a>(view: View<'a>, item: &Item) -> Vec<&'a Agent> {
    let is_workflow = matches!(item.entry.kind, FeedKind::ToolCall { .. }) && item.entry.describe().0 == "Workflow";
    let Some(session) = view.live().session(&item.entry.thread.session).filter(|_| is_workflow) else {
        return Vec::new();
    };
    let later =
        session.agents.iter().filter(|agent| agent.workflow.is_some() && agent.started_at >= Some(item.entry.time));
    let run = later.clone().min_by_key(|agent| agent.started_at).map(|first| &first.workflow);
    later.filter(|agent| Some(&agent.workflow) == run).collect()
}

/// The agent that Enter leads to on a line of an item. A workflow has a line for each, after its own.
pub(in crate::app::tui) fn agent_on_line<'a>(view: View<'a>, item: &Item, line: usize) -> Option<&'a Agent> {
    launched_agent(view, item).or_else(|| workflow_agents(view, item).get(line.checked_sub(1)?).copied())
}

fn agent_line(agent: &Agent, columns: usize) -> Cell {
    let cost = cell(format!(" {}  ", format::cost(&agent.stats.total)), FAINT);
    let name = Vec::from_iter(agent.phase.iter().chain([&agent.label]).map(String::as_str)).join(" › ");
    [padded(cell(format!("  → {name}"), FAINT), columns.saturating_sub(width(&cost))), cost].concat()
}

fn section_lines(section: &Section, sections: usize, measure: Measure) -> Vec<Cell> {
    let mut lines = Vec::from_iter((sections > 1).then(|| cell(format!("{}:", section.heading), FAINT)));
    if !section.is_diff {
        lines.extend(measure.plain(&section.text, PLAIN));
    }
    for line in section.text.lines().filter(|_| section.is_diff) {
        let style = [('+', GOOD), ('-', BAD)].into_iter().find(|(sign, _)| line.starts_with(*sign));
        lines.extend(measure.plain(line, style.map_or(PLAIN, |(_, style)| style)));
    }
    lines
}
