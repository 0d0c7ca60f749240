//! Sessions, with their subagents as a tree.

use std::cmp::Reverse;

use super::row_list::Rows;
use super::session_rows::{agent_row, doing_cell, loop_cell, session_action, session_row};
use crate::app::display::columns::{Column, Fit};
use crate::app::live::{Agent, Session, State, tree_branches};
use crate::app::tui::keymap::Toggle;
use crate::app::tui::layout::Size;
use crate::app::tui::pane::Pane;
use crate::app::tui::table::{Cell, TableRow, cell, cut, wrapped};
use crate::app::tui::target::Target;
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
const MIN_WIDTH_FOR_ACTION_COLUMN: usize = 72;
/// How long a session or an agent stays in view after it ends, before it is folded away.
const LINGER: Millis = 10 * MINUTE;
/// The number of lines for a waiting session's request, which matters more than anything else on the screen.
const REQUEST_LINES: usize = 2;
const WARNING_LINES: usize = 3;
/// Showing more ended agents would push the running agents, and other sessions, out of view.
const MAX_ENDED_AGENTS: usize = 8;

enum SessionsEntry<'a> {
    Session(&'a Session),
    Agent(&'a Session, &'a Agent, String),
    Fold { count: usize, is_open: bool },
    EarlierAgents(usize),
    Warning(String),
}

pub(super) fn rows(view: View<'_>, size: Size) -> Rows<'_> {
    let entries = entries(view);
    let mut spare_lines = size.height.saturating_sub(entries.iter().map(|(_, entry)| min_height(entry)).sum());
    let mut takes_spare_line = |entry: &SessionsEntry| {
        let takes = spare_lines > 0 && min_height(entry) == 1 && !action(view, entry).is_empty();
        spare_lines -= usize::from(takes);
        takes
    };
    let entries = entries.into_iter().map(|(target, entry)| {
        let has_second_line =
            size.width < MIN_WIDTH_FOR_ACTION_COLUMN && (min_height(&entry) > 1 || takes_spare_line(&entry));
        (target, (entry, has_second_line))
    });
    let place = move |mut row: TableRow, action: Cell, indent: &str, has_second_line: bool| {
        if size.width >= MIN_WIDTH_FOR_ACTION_COLUMN {
            row.cells[1] = action;
        } else if has_second_line && !action.is_empty() {
            row.lines.push([cell(indent, FAINT), action].concat());
        }
        row
    };
    let rows = Rows::new(COLUMNS, entries.collect(), move |(entry, has_second_line)| match entry {
        SessionsEntry::Session(session) if session.state() == State::Waiting => {
            let lines = wrapped(action(view, entry), size.width.saturating_sub(2), REQUEST_LINES);
            let lines = lines.into_iter().map(|line| [cell("  ", PLAIN), line].concat()).collect();
            TableRow { lines, ..session_row(view, session) }
        }
        SessionsEntry::Session(session) => {
            place(session_row(view, session), action(view, entry), "  ", *has_second_line)
        }
        SessionsEntry::Agent(session, agent, branch) => {
            let trunk = format!("  {}  ", branch.replace('├', "│").replace('└', " "));
            let mut row = agent_row(view, session, agent, branch);
            let action = action(view, entry);
            if size.width < MIN_WIDTH_FOR_ACTION_COLUMN && !has_second_line && !action.is_empty() {
                // With no line to spare, the agent's action takes room from its description.
                let purpose =
                    row.cells[0].pop().filter(|_| size.width >= 54).map(|part| cut(vec![part], size.width / 4));
                row.cells[0].extend([purpose.unwrap_or_default(), cell(" ", PLAIN), action].concat());
                return row;
            }
            place(row, action, &trunk, *has_second_line)
        }
        SessionsEntry::Fold { count, is_open } => {
            TableRow::across(cell(format!("{} {count} ended", if *is_open { "▾" } else { "▸" }), FAINT))
        }
        SessionsEntry::EarlierAgents(count) => {
            TableRow::across(cell(format!("  ▸ {}", text::count(*count, "earlier agent")), FAINT))
        }
        SessionsEntry::Warning(warning) => {
            let warning = vec![span("▲ ", DOUBTFUL), span(view.with_short_paths(warning), PLAIN)];
            TableRow { cells: Vec::new(), lines: wrapped(warning, size.width, WARNING_LINES) }
        }
    });
    let folders = view.snapshot.config_dirs.iter().map(|folder| view.short_path(folder)).collect::<Vec<_>>().join(", ");
    let rows = rows.about(view.ui.shows(Toggle::SortByCost).then(|| "by cost".to_owned()));
    rows.when_empty(if view.live().progress.has_begun {
        format!("No sessions yet. Watching {folders} for Claude Code.")
    } else {
        format!("Reading {folders}…")
    })
}

/// In a narrow pane, a busy or failed session gets a line for its action however little room there is.
fn min_height(entry: &SessionsEntry) -> usize {
    let needs_action_line = |session: &Session| {
        session.state() <= State::Working || session.limited_until.is_some() || session.has_failed()
    };
    1 + usize::from(matches!(entry, SessionsEntry::Session(session) if needs_action_line(session)))
}

fn action(view: View, entry: &SessionsEntry) -> Cell {
    match entry {
        SessionsEntry::Session(session) => session_action(view, session),
        SessionsEntry::Agent(_, agent, _) => {
            let doing = || agent.stats.doing.as_ref().map(|doing| doing_cell(view, doing));
            loop_cell(&agent.stats).or_else(doing).unwrap_or_default()
        }
        SessionsEntry::Fold { .. } | SessionsEntry::EarlierAgents(_) | SessionsEntry::Warning(_) => Vec::new(),
    }
}

fn entries(view: View<'_>) -> Vec<(Target, SessionsEntry<'_>)> {
    let is_selected = |session: &Session| view.ui.session.as_ref() == Some(&session.id);
    let is_recent = |time: Option<Millis>| time > Some(view.now - LINGER);
    let all = view.live().sessions.iter().map(|session| &**session);
    let (mut current, mut ended): (Vec<_>, Vec<_>) = all.partition(|session| {
        session.state() != State::Ended || is_recent(session.last_at) || view.ui.unseen.contains(&session.id)
    });
    current.sort_by_key(|session| (session.state(), Reverse(session.started_at)));
    if view.ui.shows(Toggle::SortByCost) {
        current.append(&mut ended);
        current.sort_by_key(|session| Reverse(session.total.cost));
    }
    let is_open = view.ui.shows(Toggle::EndedSessions) || !view.ui.list(Pane::Sessions).search.is_empty();
    let fold = (!current.is_empty() && !ended.is_empty())
        .then_some((Target::EndedSessions, SessionsEntry::Fold { count: ended.len(), is_open }));
    ended.retain(|session| is_open || fold.is_none() || is_selected(session));

    let picked = &view.ui.list(Pane::Sessions).selected;
    let with_agents = |session| {
        let session: &Session = session;
        let folds = is_selected(session) && session.state() != State::Ended && !is_open;
        let shown_since = folds.then(|| ended_agents_cutoff(session)).flatten();
        let is_picked = |agent: &Agent| matches!(picked, Some(Target::Agent { agent: id, .. }) if *id == agent.id);
        let agents = shown_agents(session, |agent| {
            agent.state == AgentState::Running
                || is_selected(session) && (agent.last_at >= shown_since || is_picked(agent))
        });
        let earlier = Some(session.agents.len() - agents.len()).filter(|&count| folds && count > 0);
        let earlier = earlier.map(|count| (Target::EarlierAgents, SessionsEntry::EarlierAgents(count)));
        let branches = tree_branches(agents.iter().copied());
        let below = agents.into_iter().zip(branches).map(move |(agent, branch)| {
            (
                Target::Agent { session: session.id.clone(), agent: agent.id.clone() },
                SessionsEntry::Agent(session, agent, branch),
            )
        });
        [(Target::Session(session.id.clone()), SessionsEntry::Session(session))].into_iter().chain(earlier).chain(below)
    };
    let current = current.into_iter().flat_map(with_agents);
    let ended = ended.into_iter().flat_map(with_agents);
    current
        .chain(warning(view).map(|text| (Target::Warnings, SessionsEntry::Warning(text))))
        .chain(fold)
        .chain(ended)
        .collect()
}

/// If too many agents have ended to show them all, returns the earliest end that is still shown.
fn ended_agents_cutoff(session: &Session) -> Option<Millis> {
    let ended = session.agents.iter().filter(|agent| agent.state != AgentState::Running);
    let mut ends: Vec<_> = ended.map(|agent| agent.last_at).collect();
    ends.sort_unstable();
    ends[ends.len().checked_sub(MAX_ENDED_AGENTS).filter(|&earlier| earlier > 0)?]
}

/// Returns the wanted agents and their ancestors, so that the tree holds together.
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
    let progress = &view.live().progress;
    let skipped: u64 = progress.skipped_lines.iter().map(|(_, lines)| lines).sum();
    let first = progress
        .warnings
        .first()
        .cloned()
        .or((skipped > 0).then(|| format!("skipped {}", text::count(skipped as usize, "line"))))?;
    let all = progress.warnings.len() + usize::from(skipped > 0);
    Some(if all > 1 { format!("{all} warnings: {first}") } else { first })
}
