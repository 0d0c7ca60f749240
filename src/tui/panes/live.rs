//! The selected session's feed.

use super::{Room, Rows};
use crate::columns::{Column, Fit};
use crate::format;
use crate::session::{Event, EventKind, Session, State};
use crate::text;
use crate::tui::keymap::Toggle;
use crate::tui::state::Target;
use crate::tui::table::{Row, cell};
use crate::tui::theme::{ACCENT, BAD, DOUBTFUL, FAINT, GOOD, NEEDS_YOU, PLAIN, STRONG, span};
use crate::tui::view::View;

pub(in crate::tui) const COLUMNS: &[Column] = &[
    Column::new("time", Fit::Word, 3),
    Column::new("agent", Fit::Word, 1),
    Column::new("text", Fit::Text(24), 0),
    Column::new("ending", Fit::Number, 2),
];

pub(super) fn rows(view: View<'_>, room: Room) -> Rows<'_> {
    let Some(session) = view.session() else {
        return Rows::empty("Prompts, replies, tool calls and hook runs show here once a session starts.");
    };
    let Some(feed) = view.feed() else { return Rows::empty("Reading…").about(session.project_name()) };
    let is_shown = |event: &&Event| match event.kind {
        EventKind::Thinking => view.ui.shows(Toggle::Thinking),
        EventKind::ToolCall { .. } | EventKind::ToolResult { .. } => view.ui.shows(Toggle::Tools),
        EventKind::Hook { .. } => view.ui.shows(Toggle::Hooks),
        _ => true,
    };
    let entries =
        feed.rows.iter().map(|event| &**event).filter(is_shown).map(|event| (Target::Event(event.id), event)).collect();
    let hidden = [(Toggle::Tools, " · no tools"), (Toggle::Hooks, " · no hooks")]
        .into_iter()
        .filter(|(toggle, _)| !view.ui.shows(*toggle));
    let why_empty = match (feed.rows.is_empty(), session.past.outline.last_at()) {
        (false, _) => "All events are hidden by a toggle.",
        (true, None) => "No prompt yet.",
        (true, Some(_)) => "Nothing to show: its transcript is empty or gone. Its cost was kept.",
    };
    let subject = session.project_name() + &hidden.map(|(_, note)| note).collect::<String>();
    Rows::new(COLUMNS, entries, move |event| event_row(view, session, event, room.width))
        .about(subject)
        .or_else(why_empty)
}

pub(in crate::tui) fn event_row(view: View, session: &Session, event: &Event, columns: usize) -> Row {
    let ((word, text), agent) = (event.describe(), event.thread.agent.as_deref());
    let what = match event.kind {
        EventKind::Compaction { .. } => {
            let whose = agent.map(|_| format!("{} ", session.thread_label(agent))).unwrap_or_default();
            let label = format!("──── {whose}{word} {text} ");
            return Row::across(cell(
                format!("{label}{}", "─".repeat(columns.saturating_sub(text::width(&label)))),
                FAINT,
            ));
        }
        EventKind::Prompt => vec![span("› ", ACCENT), span(text, if agent.is_none() { STRONG } else { PLAIN })],
        EventKind::Reply => cell(text, PLAIN),
        EventKind::Thinking => cell(format!("{word} {text}"), FAINT.italic()),
        EventKind::Error => cell(format!("✖ {text}"), BAD),
        EventKind::Retry | EventKind::Interruption => cell(format!("▲ {text}"), DOUBTFUL),
        EventKind::ToolCall { .. } => vec![span(format!("{word} "), ACCENT), span(text, PLAIN)],
        EventKind::Hook { .. } => vec![
            span(format!("{word} "), FAINT),
            span(text, if event.ending().is_some_and(|(is_good, _)| is_good) { FAINT } else { PLAIN }),
        ],
        _ => cell(text, FAINT),
    };
    let ending = match event.ending() {
        Some((true, detail)) => vec![span(format!("{detail} "), FAINT), span("✔", GOOD)],
        Some((false, detail)) => cell(format!("{detail} ✖"), BAD),
        None if is_awaited(session, event) => cell("waits ◆", NEEDS_YOU),
        None if is_running(session, event) => cell(format!("{} ●", format::duration(view.now - event.time)), ACCENT),
        None => Vec::new(),
    };
    let label = cell(text::cut(session.thread_label(agent), 12), if agent.is_some() { PLAIN } else { FAINT });
    Row::of([cell(format::local(event.time, view.zone, "%T"), FAINT), label, what, ending])
}

fn is_awaited(session: &Session, event: &Event) -> bool {
    matches!((&session.awaited, &event.kind), (Some((_, call)), EventKind::ToolCall { call_id, .. }) if call.id == *call_id)
}

/// A call from an earlier turn, or of an agent that has ended, will get no result.
fn is_running(session: &Session, event: &Event) -> bool {
    let work =
        event.thread.agent.as_deref().map_or(Some(&session.main), |id| session.agent(id).map(|agent| &agent.work));
    let is_open = |call_id: &String| work.is_some_and(|work| work.open_calls.contains(call_id));
    session.state() <= State::Working && matches!(&event.kind, EventKind::ToolCall { call_id, .. } if is_open(call_id))
}
