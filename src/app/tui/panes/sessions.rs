//! Sessions, with their subagents as a tree.

use std::cmp::Reverse;

use super::session_rows::{agent_row, doing_cell, session_action, session_row};
use super::{Pane, Room, Rows};
use crate::app::display::columns::{Column, Fit};
use crate::app::live::{Agent, Session, State, tree_branches};
use crate::app::tui::keymap::Toggle;
use crate::app::tui::state::Target;
use crate::app::tui::table::{Cell, Row, cell, cut, wrapped};
use crate::app::tui::theme::{DOUBTFUL, FAINT, PLAIN, span};
use crate::app::tui::view::View;
use crate::system::time::{MINUTE, Millis};
use crate::text;
use crate::transcript::AgentState;

const COLUMNS: &[Column] = &[
    Column::new("name", Fit::Text(22), 0),
    Column::new("action", Fit::Text(16), 1),
    Column::new("tasks", Fit::Number, 4),
    Column::new("time", Fit::Number, 2),
    Column::new("context", Fit::Number, 3),
    Column::new("cost", Fit::Number, 0),
];
/// In a narrower pane, the action gets a line of its own.
const ACTION_COLUMN_FROM: usize = 72;
/// How long what has ended stays in view before it is folded away.
const LINGER: Millis = 10 * MINUTE;
/// For what a session asks, which matters more than anything else on the screen.
const REQUEST_LINES: usize = 2;
const WARNING_LINES: usize = 3;
/// More would push the agents that still work, and other sessions, out of view.
const MOST_ENDED_AGENTS: usize = 8;

enum Entry<'a> {
    Session(&'a Session),
    Agent(&'a Session, &'a Agent, String),
    Fold { count: usize, is_open: bool },
    EarlierAgents(usize),
    Warning(String),
}

pub(super) fn rows(view: View<'_>, room: Room) -> Rows<'_> {
    let entries = entries(view);
    let mut spare_lines = room.height.saturating_sub(entries.iter().map(|(_, entry)| least_height(entry)).sum());
    let mut takes_spare_line = |entry: &Entry| {
        let takes = spare_lines > 0 && least_height(entry) == 1 && !action(view, entry).is_empty();
        spare_lines -= usize::from(takes);
        takes
    };
    let entries = entries.into_iter().map(|(target, entry)| {
        let has_second_line = room.width < ACTION_COLUMN_FROM && (least_height(&entry) > 1 || takes_spare_line(&entry));
        (target, (entry, has_second_line))
    });
    let place = move |mut row: Row, action: Cell, indent: &str, has_second_line: bool| {
        if room.width >= ACTION_COLUMN_FROM {
            row.cells[1] = action;
        } else if has_second_line && !action.is_empty() {
            row.lines.push([cell(indent, FAINT), action].concat());
        }
        row
    };
    let rows = Rows::new(COLUMNS, entries.collect(), move |(entry, has_second_line)| match entry {
        Entry::Session(session) if session.state() == State::Waiting => {
            let lines = wrapped(action(view, entry), room.width.saturating_sub(2), REQUEST_LINES);
            let lines = lines.into_iter().map(|line| [cell("  ", PLAIN), line].concat()).collect();
            Row { lines, ..session_row(view, session) }
        }
        Entry::Session(session) => place(session_row(view, session), action(view, entry), "  ", *has_second_line),
        Entry::Agent(session, agent, branch) => {
            let trunk = format!("  {}  ", branch.replace('├', "│").replace('└', " "));
            let (mut row, action) = (agent_row(view, session, agent, branch), action(view, entry));
            if room.width < ACTION_COLUMN_FROM && !has_second_line && !action.is_empty() {
                // With no line to spare, what it does now takes room from what it is for.
                let purpose =
                    row.cells[0].pop().filter(|_| room.width >= 54).map(|part| cut(vec![part], room.width / 4));
                row.cells[0].extend([purpose.unwrap_or_default(), cell(" ", PLAIN), action].concat());
                return row;
            }
            place(row, action, &trunk, *has_second_line)
        }
        Entry::Fold { count, is_open } => {
            Row::across(cell(format!("{} {count} ended", if *is_open { "▾" } else { "▸" }), FAINT))
        }
        Entry::EarlierAgents(count) => {
            Row::across(cell(format!("  ▸ {}", text::count(*count, "earlier agent")), FAINT))
        }
        Entry::Warning(warning) => {
            let warning = vec![span("▲ ", DOUBTFUL), span(view.with_short_paths(warning), PLAIN)];
            Row { cells: Vec::new(), lines: wrapped(warning, room.width, WARNING_LINES) }
        }
    });
    let folders = view.snapshot.config_dirs.iter().map(|folder| view.short_path(folder)).collect::<Vec<_>>().join(", ");
    rows.when_empty(if view.live().progress.has_begun {
        format!("No sessions yet. Watching {folders} for Claude Code.")
    } else {
        format!("Reading {folders}…")
    })
}

/// Where actions need a line of their own, some get it however little room there is.
fn least_height(entry: &Entry) -> usize {
    let is_vital = |session: &Session| {
        session.state() <= State::Working || session.limited_until.is_some() || session.has_failed()
    };
    1 + usize::from(matches!(entry, Entry::Session(session) if is_vital(session)))
}

fn action(view: View, entry: &Entry) -> Cell {
    match entry {
        Entry::Session(session) => session_action(view, session),
        Entry::Agent(_, agent, _) => {
            agent.stats.doing.as_ref().map(|doing| doing_cell(view, doing)).unwrap_or_default()
        }
        Entry::Fold { .. } | Entry::EarlierAgents(_) | Entry::Warning(_) => Vec::new(),
    }
}

fn entries(view: View<'_>) -> Vec<(Target, Entry<'_>)> {
    let is_selected = |session: &Session| view.ui.session.as_ref() == Some(&session.id);
    let is_recent = |time: Option<Millis>| time > Some(view.now - LINGER);
    let all = view.live().sessions.iter().map(|session| &**session);
    let (mut current, mut ended): (Vec<_>, Vec<_>) = all.partition(|session| {
        session.state() != State::Ended || is_recent(session.last_at) || view.ui.unseen.contains(&session.id)
    });
    current.sort_by_key(|session| (session.state(), Reverse(session.started_at)));
    let is_open = view.ui.shows(Toggle::EndedSessions) || !view.ui.list(Pane::Sessions).search.is_empty();
    let fold = (!current.is_empty() && !ended.is_empty())
        .then_some((Target::EndedSessions, Entry::Fold { count: ended.len(), is_open }));
    ended.retain(|session| is_open || fold.is_none() || is_selected(session));

    let picked = &view.ui.list(Pane::Sessions).selected;
    let with_agents = |session| {
        let session: &Session = session;
        let folds = is_selected(session) && session.state() != State::Ended && !is_open;
        let shown_since = folds.then(|| latest_ends(session)).flatten();
        let is_picked = |agent: &Agent| matches!(picked, Some(Target::Agent { agent: id, .. }) if *id == agent.id);
        let agents = shown_agents(session, |agent| {
            agent.state == AgentState::Running
                || is_selected(session) && (agent.last_at >= shown_since || is_picked(agent))
        });
        let earlier = Some(session.agents.len() - agents.len()).filter(|&count| folds && count > 0);
        let earlier = earlier.map(|count| (Target::EarlierAgents, Entry::EarlierAgents(count)));
        let branches = tree_branches(agents.iter().copied());
        let below = agents.into_iter().zip(branches).map(move |(agent, branch)| {
            (
                Target::Agent { session: session.id.clone(), agent: agent.id.clone() },
                Entry::Agent(session, agent, branch),
            )
        });
        [(Target::Session(session.id.clone()), Entry::Session(session))].into_iter().chain(earlier).chain(below)
    };
    let (current, ended) = (current.into_iter().flat_map(with_agents), ended.into_iter().flat_map(with_agents));
    current.chain(warning(view).map(|text| (Target::Warnings, Entry::Warning(text)))).chain(fold).chain(ended).collect()
}

/// From when on ended agents are shown, if there are too many for all.
fn latest_ends(session: &Session) -> Option<Millis> {
    let ended = session.agents.iter().filter(|agent| agent.state != AgentState::Running);
    let mut ends: Vec<_> = ended.map(|agent| agent.last_at).collect();
    ends.sort_unstable();
    ends[ends.len().checked_sub(MOST_ENDED_AGENTS).filter(|&earlier| earlier > 0)?]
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
    let reading = &view.live().progress;
    let skipped: u64 = reading.skipped_lines.iter().map(|(_, lines)| lines).sum();
    let first = reading
        .warnings
        .first()
        .cloned()
        .or((skipped > 0).then(|| format!("skipped {}", text::count(skipped as usize, "line"))))?;
    let all = reading.warnings.len() + usize::from(skipped > 0);
    Some(if all > 1 { format!("{all} warnings: {first}") } else { first })
}
