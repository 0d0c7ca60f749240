//! Sessions, with their subagents as a tree.

use foldhash::HashMap;

use super::row_list::Rows;
use super::session_entries::{Entries, SessionsEntry, entries};
use super::session_rows::{
    agent_row, doing_cell, folded_agents_row, loop_cell, member_row, session_action, session_row,
};
use crate::app::display::columns::{Column, Fit};
use crate::app::live::State;
use crate::app::tui::keymap::Toggle;
use crate::app::tui::layout::Size;
use crate::app::tui::table::{Cell, TableRow, cell, cut, width, wrapped};
use crate::app::tui::target::Target;
use crate::app::tui::theme::{DOUBTFUL, FAINT, PLAIN, span};
use crate::app::tui::view::View;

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
/// The number of lines for a waiting session's request, which matters more than anything else on the screen.
const REQUEST_LINES: usize = 2;
const WARNING_LINES: usize = 3;

/// Lines go first to the row of each session, then to what each is doing, then to agents, and last to their actions.
pub(super) fn rows(view: View<'_>, size: Size) -> Rows<'_> {
    let is_narrow = size.width < MIN_WIDTH_FOR_ACTION_COLUMN;
    let wanted_lines = move |entry: &SessionsEntry| match entry {
        SessionsEntry::Session(it) | SessionsEntry::Member(it) if it.state() == State::Waiting => {
            wrapped(action(view, entry), size.width.saturating_sub(2), REQUEST_LINES).len()
        }
        SessionsEntry::Session(it) | SessionsEntry::Member(it) => {
            let matters = it.state() == State::Working || it.limited_until.is_some() || it.has_failed();
            usize::from(is_narrow && matters && !action(view, entry).is_empty())
        }
        _ => 0,
    };
    let entries = entries(view, |sessions: &Entries| {
        size.height.saturating_sub(sessions.iter().map(|(_, entry)| 1 + wanted_lines(entry)).sum())
    });
    let is_essential = |entry: &SessionsEntry| match entry {
        SessionsEntry::Session(it) | SessionsEntry::Member(it) => it.state() != State::Ended,
        SessionsEntry::Agent(..) | SessionsEntry::FoldedAgents(_) => true,
        SessionsEntry::Old(_) | SessionsEntry::Fold { .. } | SessionsEntry::Warning(_) => false,
    };
    let essential = entries.iter().filter(|(_, entry)| is_essential(entry)).count();
    let mut spare = size.height.saturating_sub(essential);
    let mut take = |wanted: usize| {
        let taken = wanted.min(spare);
        spare -= taken;
        taken
    };
    let mut extra_lines: Vec<usize> = entries.iter().map(|(_, entry)| take(wanted_lines(entry))).collect();
    take(entries.len() - essential);
    for ((_, entry), lines) in entries.iter().zip(&mut extra_lines).take(size.height).filter(|(_, lines)| **lines == 0)
    {
        *lines = take(usize::from(is_narrow && !action(view, entry).is_empty()));
    }

    let entries = entries.into_iter().zip(extra_lines).map(|((target, entry), lines)| (target, (entry, lines)));
    let rows = Rows::new(COLUMNS, entries.collect(), move |(entry, lines)| row(view, entry, *lines, size.width));
    let folders = view.snapshot.config_dirs.iter().map(|folder| view.short_path(folder)).collect::<Vec<_>>().join(", ");
    let rows = rows.about(view.ui.shows(Toggle::SortByCost).then(|| "by cost".to_owned()));
    rows.when_empty(if view.live().progress.has_begun {
        format!("No sessions yet. Watching {folders} for Claude Code.")
    } else {
        format!("Reading {folders}…")
    })
}

/// Gives what a search of the pane finds beside a row's text: ids, the folder and the branch.
pub(super) fn unseen_text(view: View<'_>) -> impl Fn(&Target) -> String {
    let sessions: HashMap<&String, _> = view.live().sessions.iter().map(|session| (&session.id, session)).collect();
    move |target| match target {
        Target::Session(id) => sessions.get(id).map_or_else(String::new, |session| {
            let folder = session.cwd.as_deref().unwrap_or_default();
            [id, folder, &view.short_path(folder.as_ref()), session.branch().unwrap_or_default()].join("\n")
        }),
        Target::Agent { agent, .. } => agent.clone(),
        _ => String::new(),
    }
}

/// `extra_lines` is how many lines the action may take below the row.
fn row(view: View, entry: &SessionsEntry, extra_lines: usize, columns: usize) -> TableRow {
    let (mut row, indent) = match entry {
        SessionsEntry::Session(session) | SessionsEntry::Old(session) => (session_row(view, session), "  ".to_owned()),
        SessionsEntry::Member(session) => (member_row(view, session), "      ".to_owned()),
        SessionsEntry::Agent(session, agent, branch) => {
            (agent_row(view, session, agent, branch), format!("  {}  ", branch.replace('├', "│").replace('└', " ")))
        }
        SessionsEntry::FoldedAgents(agents) => return folded_agents_row(agents),
        SessionsEntry::Fold { count, is_open } => {
            return TableRow::across(cell(format!("{} {count} ended", if *is_open { "▾" } else { "▸" }), FAINT));
        }
        SessionsEntry::Warning(warning) => {
            let warning = vec![span("▲ ", DOUBTFUL), span(view.with_short_paths(warning), PLAIN)];
            return TableRow { cells: Vec::new(), lines: wrapped(warning, columns, WARNING_LINES) };
        }
    };
    let action = action(view, entry);
    if extra_lines > 0 {
        let lines = wrapped(action, columns.saturating_sub(indent.chars().count()), extra_lines);
        row.lines = lines.into_iter().map(|line| [cell(&indent, FAINT), line].concat()).collect();
    } else if columns >= MIN_WIDTH_FOR_ACTION_COLUMN {
        row.cells[1] = action;
    } else if !action.is_empty() && columns >= 44 {
        // With no line to spare, the action takes room from the name.
        let name = std::mem::take(&mut row.cells[0]);
        let room = width(&name).min(columns * 2 / 5);
        row.cells[0] = [cut(name, room), cell(" ", PLAIN), action].concat();
    }
    row
}

fn action(view: View, entry: &SessionsEntry) -> Cell {
    match entry {
        SessionsEntry::Session(session) | SessionsEntry::Old(session) | SessionsEntry::Member(session) => {
            session_action(view, session)
        }
        SessionsEntry::Agent(_, agent, _) => {
            let doing = || agent.stats.doing.as_ref().map(|doing| doing_cell(view, doing));
            loop_cell(&agent.stats).or_else(doing).unwrap_or_default()
        }
        SessionsEntry::Fold { .. } | SessionsEntry::FoldedAgents(_) | SessionsEntry::Warning(_) => Vec::new(),
    }
}
