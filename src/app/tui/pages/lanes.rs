//! Subagents side by side, each with its own feed. Lanes that do not fit across the screen continue in a row below.

use ratatui::text::Line;

use super::keyed::KeyedPage;
use super::page::Page;
use crate::app::display::format;
use crate::app::insight::lanes::LanesRequest;
use crate::app::insight::request::AnyRequest;
use crate::app::live::{Agent, FeedKind, Session, State};
use crate::app::tui::panes::{AGENT_COLUMN, FEED_COLUMNS, TIME_COLUMN, agent_symbol, event_row, is_shown};
use crate::app::tui::table::{self, Cell, cell};
use crate::app::tui::theme::{FAINT, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::system::time::{MINUTE, Millis};
use crate::text;
use crate::transcript::AgentState;

const MIN_WIDTH: usize = 30;
const MIN_WIDTH_FOR_TIMES: usize = 46;
const GUTTER: &str = " │ ";
/// A lane needs a heading and one line.
const MIN_HEIGHT: usize = 2;
/// In a lane with fewer lines than this, hook runs would push out the call that they belong to.
const MIN_HEIGHT_FOR_HOOKS: usize = 6;
/// A lane stays this long after its agent ends, so that its result can be read.
const LINGER: Millis = MINUTE;
/// When no agent is running, this many of the session's last agents are shown.
const MAX_ENDED_AGENTS: usize = 12;

pub(super) const PAGE: KeyedPage = KeyedPage {
    name: "lanes",
    keys: &["L"],
    help: "Lanes: subagents side by side",
    footer_rank: 3,
    request: |_| Some(AnyRequest::new(LanesRequest)),
    write,
};

fn write(page: &mut Page, view: View) {
    let lanes = agents(view);
    let running = lanes.iter().filter(|(_, agent)| agent.state == AgentState::Running).count();
    page.title = format!("Lanes · {} running", text::count(running, "agent"));
    if lanes.is_empty() {
        return page.text("No subagent is running, and the selected session has had none.", FAINT);
    }
    let gutter = text::width(GUTTER);
    let bands = lanes.len().div_ceil(((page.columns + gutter) / (MIN_WIDTH + gutter)).max(1));
    let across = lanes.len().div_ceil(bands);
    let width = ((page.columns + gutter) / across).saturating_sub(gutter);
    let height = (page.height / bands).max(MIN_HEIGHT);
    for band in lanes.chunks(across) {
        let drawn: Vec<_> = band.iter().map(|(session, agent)| lane(view, session, agent, width, height)).collect();
        for row in 0..height {
            let padded = |lane: &Vec<Cell>| table::padded(lane.get(row).cloned().unwrap_or_default(), width);
            page.line(drawn.iter().map(padded).collect::<Vec<_>>().join(&span(GUTTER, FAINT)));
        }
    }
}

/// The agents that get a lane, with those of the selected session first.
fn agents(view: View<'_>) -> Vec<(&Session, &Agent)> {
    let is_other =
        |session: &&Session| session.state() != State::Ended && Some(&session.id) != view.ui.session.as_ref();
    let mut others: Vec<_> = view.live().sessions.iter().map(|session| &**session).filter(is_other).collect();
    others.sort_by_key(|session| session.started_at);
    let all = view.session().into_iter().chain(others);
    let current: Vec<_> = (all.flat_map(|session| session.agents.iter().map(move |agent| (session, agent))))
        .filter(|(_, agent)| agent.state == AgentState::Running || agent.last_at > Some(view.now - LINGER))
        .collect();
    let Some(session) = view.session().filter(|_| current.is_empty()) else { return current };
    session.agents[session.agents.len().saturating_sub(MAX_ENDED_AGENTS)..]
        .iter()
        .map(|agent| (session, agent))
        .collect()
}

fn lane(view: View, session: &Session, agent: &Agent, width: usize, height: usize) -> Vec<Cell> {
    let feed = view.response(&LanesRequest).and_then(|sessions| sessions.get(&session.id)?.get(&agent.id));
    let events = feed.into_iter().flat_map(|feed| &feed.rows).filter(|event| is_shown(view, event));
    let events = events.filter(|event| height >= MIN_HEIGHT_FOR_HOOKS || !matches!(event.kind, FeedKind::Hook { .. }));
    let mut rows: Vec<_> = events
        .rev()
        .take(height - 1)
        .map(|event| event_row(view, session, event, width).without(AGENT_COLUMN))
        .map(|row| if width < MIN_WIDTH_FOR_TIMES { row.without(TIME_COLUMN) } else { row })
        .collect();
    rows.reverse();
    let lines = table::lay_out(FEED_COLUMNS, rows, width).into_iter().flatten().map(|Line { spans, .. }| spans);
    [heading(view, session, agent, width)].into_iter().chain(lines).collect()
}

fn heading(view: View, session: &Session, agent: &Agent, width: usize) -> Cell {
    let (glyph, style) = agent_symbol(session, agent);
    let is_selected = view.ui.session.as_ref() == Some(&session.id);
    let name = vec![
        span(format!("{glyph} "), style),
        span(if is_selected { String::new() } else { session.project_name() + " " }, FAINT),
        span(format!("{} ", agent.full_name().0), STRONG),
    ];
    let length = agent.duration(view.now).map(format::duration).unwrap_or_default();
    let figures = vec![
        (1, cell(format!(" {length}"), FAINT)),
        (0, cell(format!(" {}", format::cost(&agent.stats.total)), PLAIN)),
    ];
    let figures = table::fit_parts(figures, "", width / 3);
    let room = width - table::width(&figures);
    let rule = cell("─".repeat(room.saturating_sub(table::width(&name))), FAINT);
    [table::cut(name, room), rule, figures].concat()
}
