//! Sessions, with their subagents as a tree.

use std::cmp::Reverse;

use ratatui::style::Style;

use super::{Pane, Room, Rows};
use crate::columns::{Column, Fit};
use crate::session::{Agent, AgentState, Doing, Session, State, Work, tree_branches};
use crate::time::{MINUTE, Millis};
use crate::tui::keymap::Toggle;
use crate::tui::marks;
use crate::tui::state::Target;
use crate::tui::table::{Cell, Row, cell};
use crate::tui::theme::{ACCENT, BAD, DOUBTFUL, FAINT, NEEDS_YOU, PLAIN, STRONG, span};
use crate::tui::view::View;
use crate::{format, text};

const COLUMNS: &[Column] = &[
    Column::new("name", Fit::Text(22), 0),
    Column::new("action", Fit::Text(16), 1),
    Column::new("time", Fit::Number, 2),
    Column::new("context", Fit::Number, 3),
    Column::new("cost", Fit::Number, 0),
];
/// In a narrower pane, the action gets a line of its own.
const ACTION_COLUMN_FROM: usize = 76;
/// How long what has ended stays in view before it is folded away.
const LINGER: Millis = 10 * MINUTE;
const LONG_CALL: Millis = 2 * MINUTE;
const FULL_CONTEXT_PERCENT: u64 = 80;

enum Entry<'a> {
    Session(&'a Session),
    Agent(&'a Session, &'a Agent, String),
    Fold { count: usize, is_open: bool },
    Warning(String),
}

pub(super) fn rows(view: View<'_>, room: Room) -> Rows<'_> {
    let entries = entries(view);
    let is_busy = |(_, entry): &&(Target, Entry)| match entry {
        Entry::Session(session) => session.state() != State::Ended,
        Entry::Agent(_, agent, _) => agent.state == AgentState::Running,
        _ => false,
    };
    let has_spare_lines = entries.len() + entries.iter().filter(is_busy).count() <= room.height;
    let place = move |mut row: Row, action: Cell, indent: String, is_vital: bool| {
        if room.width >= ACTION_COLUMN_FROM {
            row.cells[1] = action;
        } else if !action.is_empty() && (is_vital || has_spare_lines) {
            row.lines.push([cell(indent, FAINT), action].concat());
        }
        row
    };
    let rows = Rows::new(COLUMNS, entries, move |entry| match entry {
        Entry::Session(session) => {
            let is_vital = session.state() <= State::Working || session.limited_until.is_some() || session.has_failed();
            place(session_row(view, session), session_action(view, session), "  ".to_owned(), is_vital)
        }
        Entry::Agent(session, agent, branch) => {
            let trunk = format!("  {}  ", branch.replace('├', "│").replace('└', " "));
            place(
                agent_row(view, session, agent, branch),
                agent.work.doing.as_ref().map(|doing| doing_cell(view, doing)).unwrap_or_default(),
                trunk,
                false,
            )
        }
        Entry::Fold { count, is_open } => {
            Row::across(cell(format!("{} {count} ended", if *is_open { "▾" } else { "▸" }), FAINT))
        }
        Entry::Warning(warning) => Row::across(vec![span("▲ ", DOUBTFUL), span(view.with_short_paths(warning), PLAIN)]),
    });
    let folders = view.snapshot.config_dirs.iter().map(|folder| view.short_path(folder)).collect::<Vec<_>>().join(", ");
    rows.or_else(if view.live().reading.has_begun {
        format!("No sessions yet. Watching {folders} for Claude Code.")
    } else {
        format!("Reading {folders}…")
    })
}

fn entries(view: View<'_>) -> Vec<(Target, Entry<'_>)> {
    let is_selected = |session: &Session| view.ui.session.as_ref() == Some(&session.id);
    let is_recent = |time: Option<Millis>| time > Some(view.now - LINGER);
    let all = view.live().sessions.iter().map(|session| &**session);
    let (mut current, mut ended): (Vec<_>, Vec<_>) =
        all.partition(|session| session.state() != State::Ended || is_recent(session.last_at));
    current.sort_by_key(|session| (session.state(), Reverse(session.started_at)));
    let is_open = view.ui.shows(Toggle::EndedSessions) || !view.ui.list(Pane::Sessions).search.is_empty();
    let fold = (!current.is_empty() && !ended.is_empty())
        .then_some((Target::EndedSessions, Entry::Fold { count: ended.len(), is_open }));
    ended.retain(|session| is_open || fold.is_none() || is_selected(session));

    let with_agents = |session| {
        let session: &Session = session;
        let agents = shown_agents(session, |agent| is_selected(session) || agent.state == AgentState::Running);
        let branches = tree_branches(agents.iter().copied());
        let below = agents.into_iter().zip(branches).map(move |(agent, branch)| {
            (
                Target::Agent { session: session.id.clone(), agent: agent.id.clone() },
                Entry::Agent(session, agent, branch),
            )
        });
        [(Target::Session(session.id.clone()), Entry::Session(session))].into_iter().chain(below)
    };
    let (current, ended) = (current.into_iter().flat_map(with_agents), ended.into_iter().flat_map(with_agents));
    current.chain(warning(view).map(|text| (Target::Warnings, Entry::Warning(text)))).chain(fold).chain(ended).collect()
}

/// With the agents above them, so that the tree holds together.
fn shown_agents(session: &Session, is_wanted: impl Fn(&Agent) -> bool) -> Vec<&Agent> {
    let mut needed_above = 0;
    let mut is_shown = |agent: &&Agent| {
        let is_shown = is_wanted(agent) || agent.depth < needed_above;
        needed_above = if is_shown { agent.depth } else { needed_above };
        is_shown
    };
    let mut agents: Vec<_> = session.agents.iter().rev().filter(&mut is_shown).collect();
    agents.reverse();
    agents
}

fn warning(view: View) -> Option<String> {
    let reading = &view.live().reading;
    let skipped: u64 = reading.skipped_lines.iter().map(|(_, lines)| lines).sum();
    let first = reading
        .warnings
        .first()
        .cloned()
        .or((skipped > 0).then(|| format!("skipped {}", text::count(skipped as usize, "line"))))?;
    let all = reading.warnings.len() + usize::from(skipped > 0);
    Some(if all > 1 { format!("{all} warnings: {first}") } else { first })
}

fn session_row(view: View, session: &Session) -> Row {
    let ((glyph, style), is_ended) = (marks::of_session(session.state()), session.state() == State::Ended);
    let is_selected = view.ui.session.as_ref() == Some(&session.id);
    let name_style = if is_selected {
        STRONG.underlined()
    } else if is_ended {
        PLAIN
    } else {
        STRONG
    };
    let name = vec![
        span(format!("{glyph} "), style),
        span(text::cut(&session.project_name(), 20), name_style),
        span(if session.is_print_mode { " -p " } else { " " }, FAINT),
        span(session.title.as_deref().unwrap_or("(no prompt)"), PLAIN),
    ];
    let time = match session.state() {
        State::Waiting | State::Working => session.standing.since.map(|since| format::duration(view.now - since)),
        State::Idle | State::Ended => session.last_at.map(|time| format::ago(time, view.now)),
    };
    let time_style = if session.state() == State::Waiting { NEEDS_YOU } else { FAINT };
    Row::of([
        name,
        Vec::new(),
        cell(time.unwrap_or_default(), time_style),
        context(&session.main),
        cell(format::cost(&session.total), PLAIN),
    ])
}

fn session_action(view: View, session: &Session) -> Cell {
    let action = session.action(view.now, view.zone).unwrap_or_default();
    match (session.short_reason(), &session.main.doing) {
        (Some(reason), _) => {
            let asker = session.awaited.as_ref().and_then(|(agent, _)| agent.as_deref());
            let asker = asker.map(|agent| format!(" for {}", session.thread_label(Some(agent)))).unwrap_or_default();
            vec![
                span(format!("{reason}{asker}{}", if action.is_empty() { "" } else { ": " }), NEEDS_YOU),
                span(action, STRONG),
            ]
        }
        (None, Some(doing)) => doing_cell(view, doing),
        _ if action.is_empty() => Vec::new(),
        _ if session.limited_until.is_some() && session.state() != State::Working => cell(format!("▲ {action}"), BAD),
        _ if session.has_failed() => cell(format!("✖ {action}"), BAD),
        _ => cell(action, FAINT),
    }
}

fn doing_cell(view: View, doing: &Doing) -> Cell {
    let length = view.now - doing.since();
    match doing {
        Doing::Thinking { attempt: 2.., .. } => cell(format!("▲ {}", doing.describe()), DOUBTFUL),
        _ if length >= LONG_CALL => {
            vec![span(format!("▲ {} ", format::duration(length)), DOUBTFUL), span(doing.describe(), ACCENT)]
        }
        _ => cell(doing.describe(), ACCENT),
    }
}

fn agent_row(view: View, session: &Session, agent: &Agent, branch: &str) -> Row {
    let is_asking = session.awaited.as_ref().is_some_and(|(asker, _)| asker.as_ref() == Some(&agent.id));
    let (glyph, style) = if is_asking { marks::of_session(State::Waiting) } else { marks::of_agent(agent.state) };
    let name = vec![
        span(format!("  {branch}"), FAINT),
        span(format!("{glyph} "), style),
        span(text::cut(&agent.label, 20), PLAIN),
        span(
            format!(" {}", agent.description.as_deref().unwrap_or_default()),
            if agent.state == AgentState::Running { PLAIN } else { FAINT },
        ),
    ];
    let time = match agent.state {
        AgentState::Failed | AgentState::Stopped => cell(agent.state.name(), style),
        _ => cell(agent.duration(view.now).map(format::duration).unwrap_or_default(), FAINT),
    };
    Row::of([name, Vec::new(), time, context(&agent.work), cell(format::cost(&agent.work.total), PLAIN)])
}

fn context(work: &Work) -> Cell {
    let style = |percent| if percent >= FULL_CONTEXT_PERCENT { DOUBTFUL.patch(STRONG) } else { FAINT };
    let shown = work.context_percent().map(|percent| (format!("{percent}%"), style(percent)));
    let (text, style): (_, Style) =
        shown.or(work.context_tokens.map(|tokens| (format::tokens(tokens), FAINT))).unwrap_or_default();
    cell(text, style)
}
