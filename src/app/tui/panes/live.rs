//! The selected session's feed.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use ratatui::style::Style;

use super::row_list::Rows;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::history::report::{date_of, end_of};
use crate::app::insight::replay::Anchor;
use crate::app::insight::why::PricedRebuild;
use crate::app::live::{FeedEntry, FeedKind, OpenCall, Session, State};
use crate::app::tui::keymap::Toggle;
use crate::app::tui::layout::Size;
use crate::app::tui::table::{Cell, TableRow, cell};
use crate::app::tui::target::Target;
use crate::app::tui::theme::{ACCENT, BAD, DOUBTFUL, FAINT, GOOD, NEEDS_YOU, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::text;

pub(in crate::app::tui) const COLUMNS: &[Column] = &[
    Column::new("time", Fit::Word, 3),
    Column::new("agent", Fit::Word, 1),
    Column::new("text", Fit::Text(20), 0),
    Column::new("ending", Fit::Number, 2),
];

pub(in crate::app::tui) const TIME_COLUMN: usize = 0;
pub(in crate::app::tui) const AGENT_COLUMN: usize = 1;

pub(super) fn rows(view: View<'_>, size: Size) -> Rows<'_> {
    let Some(session) = view.session() else {
        return Rows::empty("Prompts, replies, tool calls and hook runs show here once a session starts.");
    };
    let Some(events) = view.events() else { return Rows::empty("Reading…").about(session.project_name()) };
    let why_empty = match (events.is_empty(), session.has_activity()) {
        (false, _) => "All events are hidden by a toggle: press T, C or H.",
        (true, false) => "No prompt yet.",
        (true, true) if view.ui.narrowed.is_some() => "No lines of this agent. Esc shows all again.",
        (true, true) => "Nothing to show: its transcript is empty or gone. Its cost was kept.",
    };
    let is_reading = view.replayed(&view.ui.scope(session)).is_some_and(|replayed| !replayed.is_caught_up);
    let notes = [
        view.ui.paused_at.as_ref().map(|_| "paused".to_owned()),
        view.ui.narrowed.as_deref().map(|agent| format!("only {}", session.thread_label(Some(agent)))),
        Some(view.live().name_of(session)),
        (!view.ui.shows(Toggle::Tools)).then(|| "no tools".to_owned()),
        (!view.ui.shows(Toggle::Hooks)).then(|| "no hooks".to_owned()),
        is_reading.then(|| "reading…".to_owned()),
    ];
    let shown: Vec<_> = events.into_iter().filter(|event| is_shown(view, event)).collect();
    let rebuilds = rebuilds_after_rows(view, session, &shown);
    let new_days = days_after_rows(view, &shown);
    let last_day =
        shown.last().map(|last| date_of(last.time, view.zone)).filter(|day| *day != date_of(view.now, view.zone));
    let notes = notes.into_iter().chain([last_day.map(|day| day.strftime("%b %-d").to_string())]);
    let row = move |event: &&Arc<FeedEntry>| {
        let mut row = event_row(view, session, event, size.width);
        row.lines.extend(
            new_days.get(&event.id).map(|day| rule(&day.strftime("%A, %B %-d").to_string(), size.width, FAINT)),
        );
        let rebuilds = rebuilds.get(&event.id).into_iter().flatten();
        row.lines.extend(rebuilds.map(|priced| rebuild_line(session, priced, size.width)));
        row
    };
    Rows::new(COLUMNS, shown.into_iter().map(|event| (Target::FeedEntry(event.id), event)).collect(), row)
        .about(notes.flatten().collect::<Vec<_>>().join(" · "))
        .when_empty(why_empty)
}

/// Each day that starts within these rows, by the id of the last row before it.
fn days_after_rows(view: View, rows: &[&Arc<FeedEntry>]) -> HashMap<u64, Date> {
    let (mut days, mut rest) = (HashMap::default(), rows);
    while let Some(first) = rest.first() {
        let end = end_of(date_of(first.time, view.zone), view.zone);
        let (same_day, later) = rest.split_at(rest.partition_point(|row| row.time < end).max(1));
        days.extend(same_day.last().zip(later.first()).map(|(last, next)| (last.id, date_of(next.time, view.zone))));
        rest = later;
    }
    days
}

/// A line across the feed, with a label.
fn rule(label: &str, columns: usize, style: Style) -> Cell {
    let start = format!("──── {label} ");
    cell(format!("{start}{}", "─".repeat(columns.saturating_sub(text::width(&start)))), style)
}

/// The rebuilds of the cache that are within these rows, by the id of the last row before each.
fn rebuilds_after_rows<'a>(
    view: View<'a>,
    session: &Session,
    rows: &[&Arc<FeedEntry>],
) -> HashMap<u64, Vec<&'a PricedRebuild>> {
    let (scope, mut placed) = (view.ui.scope(session), HashMap::<u64, Vec<_>>::default());
    let is_covered =
        |agent: &Option<String>| scope.agents.is_empty() || agent.iter().any(|it| scope.agents.contains(it));
    for priced in view.why().into_iter().flat_map(|why| &why.explanation.rebuilds).filter(|it| is_covered(&it.agent)) {
        let after = rows.partition_point(|row| row.time < priced.time);
        if after > 0 && after < rows.len() {
            placed.entry(rows[after - 1].id).or_default().push(priced);
        }
    }
    placed
}

fn rebuild_line(session: &Session, priced: &PricedRebuild, columns: usize) -> Cell {
    let whose = priced.agent.as_deref().map(|agent| format!("{} ", session.thread_label(Some(agent))));
    let (cause, cost) = (priced.describe_cause(), priced.tally().describe_cost());
    rule(&format!("{cost}: {}cache rebuilt after {cause}", whose.unwrap_or_default()), columns, DOUBTFUL)
}

pub(in crate::app::tui) fn is_shown(view: View, event: &FeedEntry) -> bool {
    match event.kind {
        FeedKind::Thinking => view.ui.shows(Toggle::Thinking),
        FeedKind::ToolCall { .. } | FeedKind::ToolResult { .. } => view.ui.shows(Toggle::Tools),
        FeedKind::Hook { .. } => view.ui.shows(Toggle::Hooks),
        _ => true,
    }
}

/// The row to highlight when none is selected, or when the selected one is not loaded.
pub(super) fn anchored_row(view: View, rows: &[Target]) -> Option<usize> {
    match &view.ui.anchor {
        None => rows.len().checked_sub(1),
        Some(Anchor::First) => Some(0),
        Some(Anchor::Near(anchor)) => {
            let later: HashSet<u64> =
                view.events()?.iter().filter(|event| event.time > anchor.time).map(|event| event.id).collect();
            rows.iter().rposition(|row| matches!(row, Target::FeedEntry(id) if !later.contains(id)))
        }
    }
}

pub(in crate::app::tui) fn event_row(view: View, session: &Session, event: &FeedEntry, columns: usize) -> TableRow {
    let (word, text) = event.describe();
    let agent = event.thread.agent.as_deref();
    let what = match event.kind {
        FeedKind::Compaction { .. } => {
            let whose = agent.map(|_| format!("{} ", session.thread_label(agent))).unwrap_or_default();
            return TableRow::across(rule(&format!("{whose}{word} {text}"), columns, FAINT));
        }
        FeedKind::Prompt => vec![span("› ", ACCENT), span(text, if agent.is_none() { STRONG } else { PLAIN })],
        FeedKind::Message { .. } => vec![span("message ", ACCENT), span(text, PLAIN)],
        FeedKind::Reply => cell(text, PLAIN),
        FeedKind::Thinking => cell(format!("{word} {text}"), FAINT.italic()),
        FeedKind::Error => cell(format!("✖ {text}"), BAD),
        FeedKind::Retry | FeedKind::Interruption => cell(format!("▲ {text}"), DOUBTFUL),
        FeedKind::ToolCall { .. } => vec![span(format!("{word} "), ACCENT), span(text, PLAIN)],
        FeedKind::Hook { .. } => vec![
            span(format!("{word} "), FAINT),
            span(text, if event.ending().is_some_and(|(is_good, _)| is_good) { FAINT } else { PLAIN }),
        ],
        _ => cell(text, FAINT),
    };
    let ending = match event.ending() {
        Some((true, detail)) => vec![span(format!("{detail} "), FAINT), span("✔", GOOD)],
        Some((false, detail)) => cell(format!("{detail} ✖"), BAD),
        None if is_awaited(session, event) => cell("waits ◆", NEEDS_YOU),
        None if matches!(event.kind, FeedKind::ToolCall { .. }) => {
            progress_of_call(view, session, event).unwrap_or_default()
        }
        None => {
            let cost = view.why().and_then(|why| why.prompt_costs.get(&event.id));
            cost.map(|&cost| cell(format::derived_cost(cost, &session.total), PLAIN)).unwrap_or_default()
        }
    };
    let label = cell(
        text::cut(session.thread_label(agent), (columns / 6).clamp(8, 20)),
        if agent.is_some() { PLAIN } else { FAINT },
    );
    TableRow::of([cell(format::local(event.time, view.zone, "%T"), FAINT), label, what, ending])
}

fn is_awaited(session: &Session, event: &FeedEntry) -> bool {
    matches!((&session.awaited, &event.kind), (Some((_, call)), FeedKind::ToolCall { call_id, .. }) if call.id == *call_id)
}

/// A call from an earlier turn, or of an agent that has ended, will get no result.
fn progress_of_call(view: View, session: &Session, event: &FeedEntry) -> Option<Cell> {
    let FeedKind::ToolCall { call_id, .. } = &event.kind else { return None };
    let stats =
        event.thread.agent.as_deref().map_or(Some(&session.main), |id| session.agent(id).map(|agent| &agent.stats));
    let calls = &stats.filter(|_| session.state() <= State::Working)?.open_calls;
    let position = calls.iter().position(|call| call.id == *call_id)?;
    // A call whose start is recorded runs alone, and so does one that awaits permission.
    let is_awaited = |call: &OpenCall| session.awaited.as_ref().is_some_and(|(_, awaited)| awaited.id == call.id);
    let blocks = |call: &OpenCall| !call.launches_agent() && (call.has_started() || is_awaited(call));
    if !calls[position].has_started() && calls[..position].iter().any(blocks) {
        return Some(cell("queued", FAINT));
    }
    Some(cell(format!("{} ●", format::duration(view.now - calls[position].since())), ACCENT))
}
