//! What the row of a session, and of an agent, says.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::app::display::format;
use crate::app::live::{Agent, Doing, Session, State, ThreadStats};
use crate::app::tui::symbols::{self, Symbol};
use crate::app::tui::table::{Cell, TableRow, cell};
use crate::app::tui::theme::{ACCENT, BAD, DOUBTFUL, FAINT, NEEDS_YOU, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::cost::Total;
use crate::system::time::{MINUTE, Millis};
use crate::text;
use crate::transcript::AgentState;

const LONG_CALL: Millis = 2 * MINUTE;
const FULL_CONTEXT_PERCENT: u64 = 80;

pub(super) fn session_row(view: View, session: &Session) -> TableRow {
    let (glyph, style) = symbols::of_session(session.state());
    let is_ended = session.state() == State::Ended;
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
        unseen(view, &session.id),
        span(text::cut(&session.project_name(), 20), name_style),
        span(if session.is_print_mode { " -p " } else { " " }, FAINT),
        span(session.title.as_deref().unwrap_or("(no prompt)"), PLAIN),
    ];
    with_figures(view, session, name, &session.total_with_members())
}

pub(super) fn member_row(view: View, session: &Session) -> TableRow {
    let stopped = session.was_stopped.then(|| symbols::of_agent(AgentState::Stopped));
    let (glyph, style) = stopped.unwrap_or(symbols::of_session(session.state()));
    let is_selected = view.ui.session.as_ref() == Some(&session.id);
    let name = session.teammate_name().unwrap_or("earlier part");
    let name = vec![
        span("  ↳ ", FAINT),
        span(format!("{glyph} "), style),
        span(name, if is_selected { PLAIN.underlined() } else { PLAIN }),
    ];
    with_figures(view, session, name, &session.total)
}

fn with_figures(view: View, session: &Session, name: Cell, total: &Total) -> TableRow {
    let time = match session.state() {
        State::Waiting | State::Working => session.status.since.map(|since| format::duration(view.now - since)),
        State::Idle | State::Ended => session.last_at.map(|time| format::ago(time, view.now)),
    };
    let time_style = if session.state() == State::Waiting { NEEDS_YOU } else { FAINT };
    TableRow::of([
        name,
        Vec::new(),
        progress(&session.main),
        cell(time.unwrap_or_default(), time_style),
        context(&session.main),
        cell(format::cost(total), PLAIN),
    ])
}

pub(super) fn session_action(view: View, session: &Session) -> Cell {
    if let Some(looping) = loop_cell(&session.main).filter(|_| session.state() == State::Working) {
        return looping;
    }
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
        (None, Some(doing)) if !doing.is_delegating() => doing_cell(view, doing),
        _ if action.is_empty() => Vec::new(),
        _ if session.limited_until.is_some() && session.state() != State::Working => cell(format!("▲ {action}"), BAD),
        _ if session.has_failed() => cell(format!("✖ {action}"), BAD),
        _ => cell(action, FAINT),
    }
}

pub(super) fn loop_cell(stats: &ThreadStats) -> Option<Cell> {
    let (call, failures) = stats.looping.as_ref()?;
    Some(cell(format!("▲ looping: {failures}× {} {}", call.name(), call.summary), DOUBTFUL))
}

pub(super) fn doing_cell(view: View, doing: &Doing) -> Cell {
    let length = view.now - doing.since();
    match doing {
        Doing::Thinking { attempt: 2.., .. } => cell(format!("▲ {}", doing.describe()), DOUBTFUL),
        _ if length >= LONG_CALL && !doing.is_delegating() => {
            vec![span(format!("▲ {} ", format::duration(length)), DOUBTFUL), span(doing.describe(), ACCENT)]
        }
        _ => cell(doing.describe(), ACCENT),
    }
}

pub(in crate::app::tui) fn agent_symbol(session: &Session, agent: &Agent) -> Symbol {
    if session.is_asking(Some(&agent.id)) {
        symbols::of_session(State::Waiting)
    } else if agent.is_idle {
        symbols::of_session(State::Idle)
    } else {
        symbols::of_agent(agent.state)
    }
}

pub(super) fn agent_row(view: View, session: &Session, agent: &Agent, branch: &str) -> TableRow {
    let (glyph, style) = agent_symbol(session, agent);
    let (name, rest) = agent.full_name();
    let name = vec![
        span(format!("  {branch}"), FAINT),
        span(format!("{glyph} "), style),
        unseen(view, &agent.id),
        span(name, if agent.state == AgentState::Running { PLAIN } else { FAINT }),
        span(if rest.is_empty() { rest } else { format!(" {rest}") }, FAINT),
    ];
    let time = match agent.state {
        _ if agent.is_idle => cell("idle", FAINT),
        AgentState::Failed | AgentState::Stopped => cell(agent.state.name(), style),
        _ => cell(agent.duration(view.now).map(format::duration).unwrap_or_default(), FAINT),
    };
    TableRow::of([
        name,
        Vec::new(),
        progress(&agent.stats),
        time,
        context(&agent.stats),
        cell(format::cost(&agent.stats.total), PLAIN),
    ])
}

/// `└ ✔ 3 finished ✖ 1 failed`, with what they cost together.
pub(super) fn folded_agents_row(agents: &[&Agent]) -> TableRow {
    use AgentState::{Completed, Failed, Running, Stopped, Unknown};

    let mut name = cell("  └", FAINT);
    for state in [Running, Completed, Failed, Stopped, Unknown] {
        let (count, (glyph, style)) = (agents.iter().filter(|it| it.state == state).count(), symbols::of_agent(state));
        if count > 0 {
            let word = if state == Completed { "finished" } else { state.name() };
            name.extend([span(format!(" {glyph} "), style), span(format!("{count} {word}"), FAINT)]);
        }
    }
    let totals = agents.iter().map(|agent| &agent.stats.total);
    let total = Total {
        cost: totals.clone().map(|total| total.cost).sum(),
        unpriced_models: totals.flat_map(|total| total.unpriced_models.clone()).collect(),
        ..Total::default()
    };
    TableRow::of([name, Vec::new(), Vec::new(), Vec::new(), Vec::new(), cell(format::cost(&total), PLAIN)])
}

fn progress(stats: &ThreadStats) -> Cell {
    stats.progress.map(|tasks| cell(format!("{}/{}", tasks.done, tasks.total), PLAIN)).unwrap_or_default()
}

fn unseen(view: View, id: &str) -> Span<'static> {
    let (glyph, style) = symbols::UNSEEN;
    span(if view.ui.unseen.contains(id) { format!("{glyph} ") } else { String::new() }, style)
}

fn context(stats: &ThreadStats) -> Cell {
    let style = |percent| if percent >= FULL_CONTEXT_PERCENT { DOUBTFUL.patch(STRONG) } else { FAINT };
    let shown = stats.context_percent().map(|percent| (format!("{percent}%"), style(percent)));
    let (text, style): (_, Style) =
        shown.or(stats.context_tokens.map(|tokens| (format::tokens(tokens), FAINT))).unwrap_or_default();
    cell(text, style)
}
