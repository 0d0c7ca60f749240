//! The selected session's threads as bars over time, and what each spent its time on.

use super::keyed::KeyedPage;
use super::page::Page;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::insight::replay::{ReplayRequest, ReplayScope};
use crate::app::insight::request::AnyRequest;
use crate::app::insight::timeline::{Activity, ThreadTimeline, TimeSpan};
use crate::app::live::{Doing, Session, State, ThreadStats, tree_branches};
use crate::app::tui::panes::agent_symbol;
use crate::app::tui::symbols;
use crate::app::tui::table::{self, Cell, TableRow, cell};
use crate::app::tui::theme::{FAINT, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::system::time::{MINUTE, Millis};
use crate::transcript::AgentState;

const KINDS: [(Activity, &str); 5] = [
    (Activity::Model, "model"),
    (Activity::Tools, "tools"),
    (Activity::Hooks, "hooks"),
    (Activity::Waiting, "you"),
    (Activity::Agents, "agents"),
];
const TOTALS: &[Column] = &[
    Column::new("", Fit::Text(12), 0),
    Column::new("calls", Fit::Number, 5),
    Column::new("model", Fit::Number, 1),
    Column::new("tools", Fit::Number, 1),
    Column::new("hooks", Fit::Number, 2),
    Column::new("you", Fit::Number, 3),
    Column::new("agents", Fit::Number, 4),
    Column::new("cost", Fit::Number, 0),
];
/// On a narrower page, each bar gets a line of its own.
const MIN_WIDTH_FOR_BARS_BESIDE: usize = 70;
/// A longer period in which no thread did anything is left out of the axis. Otherwise an idle night would take up most
/// of the chart.
const LONGEST_PAUSE: Millis = MINUTE;

struct ChartedThread<'a> {
    name: Cell,
    timeline: ThreadTimeline,
    stats: &'a ThreadStats,
}

pub(super) const PAGE: KeyedPage = KeyedPage {
    name: "timeline",
    keys: &["t"],
    help: "Timeline: where the time and money went",
    footer_rank: 5,
    request: |view| Some(AnyRequest::new(request(view.session()?))),
    write,
};

fn request(session: &Session) -> ReplayRequest {
    ReplayRequest { scope: ReplayScope { session: session.id.clone(), agents: Vec::new() }, anchor: None }
}

fn write(page: &mut Page, view: View) {
    page.title = "Timeline".to_owned();
    let Some(session) = view.session() else { return page.text("It shows here once a session starts.", FAINT) };
    page.title += &format!(" · {}", view.live().name_of(session));
    let Some(threads) = threads(view, session) else { return page.text("Reading…", FAINT) };
    if view.replayed(&request(session).scope).is_some_and(|replayed| !replayed.is_caught_up) {
        page.title += " · reading…";
    }
    let axis = Axis::of(threads.iter().flat_map(|thread| &thread.timeline.spans));
    let (Some(first), Some(last)) = (axis.0.first(), axis.0.last()) else {
        return page.text("Nothing has taken time yet, or the transcript is gone.", FAINT);
    };
    let [start, end] = [first.start, last.end].map(|time| format::moment(time, view.now, view.zone));
    let pauses = if axis.0.len() > 1 {
        format!(", without {}", crate::text::count(axis.0.len() - 1, "pause"))
    } else {
        String::new()
    };
    page.text(&format!("{start} → {end} · {}{pauses}", format::duration(axis.length())), FAINT);
    bars(page, &threads, &axis);
    let key = |(activity, name)| {
        (
            0,
            vec![
                span(symbols::of_activity(activity).0, symbols::of_activity(activity).1),
                span(format!(" {name}"), FAINT),
            ],
        )
    };
    page.line(table::fit_parts(KINDS.map(key).into(), if page.columns < 48 { " " } else { "  " }, page.columns));

    page.gap();
    page.table(
        TOTALS,
        threads.iter().map(|thread| {
            let time = |(activity, _): (Activity, _)| match thread.timeline.totals[activity as usize] {
                0 => cell("·", FAINT),
                length => cell(format::short_duration(length), PLAIN),
            };
            let start = [thread.name.clone(), cell(format::number(thread.timeline.calls), PLAIN)];
            TableRow::of(
                start.into_iter().chain(KINDS.map(time)).chain([cell(format::cost(&thread.stats.total), PLAIN)]),
            )
        }),
    );
    for delay in view.health().into_iter().flat_map(|health| &health.delays) {
        page.text(&format!("{}.", delay.describe()), PLAIN);
    }
}

fn threads<'a>(view: View, session: &'a Session) -> Option<Vec<ChartedThread<'a>>> {
    let replayed = view.response(&request(session))?;
    let timeline = |agent: Option<&String>, stats: &ThreadStats, is_running: bool| {
        let mut timeline =
            replayed.timeline.get(&agent.cloned()).map(|timeline| (**timeline).clone()).unwrap_or_default();
        if is_running && replayed.is_caught_up {
            // When only one of several calls has its result, the last line suggests that the model is at work. So the
            // open calls take precedence.
            let activity = match &stats.doing {
                _ if session.is_asking(agent) => Activity::Waiting,
                Some(Doing::Call(call)) => Activity::on(&call.tool),
                _ => timeline.ongoing,
            };
            timeline.extend_to(view.now, activity);
        }
        timeline
    };
    let (glyph, style) = symbols::of_session(session.state());
    let name = vec![span(format!("{glyph} "), style), span("main", STRONG)];
    let main = ChartedThread {
        name,
        timeline: timeline(None, &session.main, session.state() <= State::Working),
        stats: &session.main,
    };
    let agents = session.agents.iter().zip(tree_branches(&session.agents)).map(|(agent, branch)| {
        let (glyph, style) = agent_symbol(session, agent);
        let name = vec![span(branch, FAINT), span(format!("{glyph} "), style), span(agent.full_name().0, PLAIN)];
        ChartedThread {
            name,
            timeline: timeline(Some(&agent.id), &agent.stats, agent.state == AgentState::Running),
            stats: &agent.stats,
        }
    });
    Some([main].into_iter().chain(agents).collect())
}

fn bars(page: &mut Page, threads: &[ChartedThread], axis: &Axis) {
    let figures = |thread: &ChartedThread| {
        let busy = KINDS.iter().map(|(activity, _)| thread.timeline.totals[*activity as usize]).sum();
        [format::duration(busy), format::cost(&thread.stats.total)]
    };
    let widest = |index: usize| threads.iter().map(|thread| figures(thread)[index].len()).max().unwrap_or(0);
    let time_columns = widest(0);
    let cost_columns = widest(1);
    let room = page.columns.saturating_sub(time_columns + cost_columns + 2);
    let longest_name = threads.iter().map(|thread| table::width(&thread.name)).max().unwrap_or(0);
    for thread in threads {
        let [time, cost] = figures(thread);
        let figures =
            vec![span(format!(" {time:>time_columns$}"), FAINT), span(format!(" {cost:>cost_columns$}"), PLAIN)];
        if page.columns >= MIN_WIDTH_FOR_BARS_BESIDE {
            let name = table::padded(thread.name.clone(), longest_name.min(room / 3));
            let bar = axis.bar(&thread.timeline, room - table::width(&name) - 1);
            page.line([name, cell(" ", PLAIN), bar, figures].concat());
        } else {
            page.line([table::padded(thread.name.clone(), room), if room > 0 { figures } else { Vec::new() }].concat());
            page.line(axis.bar(&thread.timeline, page.columns));
        }
    }
}

/// The time axis. It holds only the periods in which some thread was busy, in order.
struct Axis(Vec<BusyPeriod>);

struct BusyPeriod {
    start: Millis,
    end: Millis,
    /// The total length of the periods before this one.
    offset: Millis,
}

impl Axis {
    fn of<'a>(spans: impl Iterator<Item = &'a TimeSpan>) -> Self {
        let mut busy: Vec<_> = spans.filter(|span| span.spent != Activity::Idle).collect();
        busy.sort_by_key(|span| span.start);
        let mut axis = Self(Vec::new());
        for span in busy {
            match axis.0.last_mut() {
                Some(last) if span.start - last.end <= LONGEST_PAUSE => last.end = span.end.max(last.end),
                _ => axis.0.push(BusyPeriod { start: span.start, end: span.end, offset: axis.length() }),
            }
        }
        axis
    }

    fn length(&self) -> Millis {
        self.0.last().map_or(0, |last| last.offset + last.end - last.start)
    }

    fn position(&self, time: Millis) -> Millis {
        let begun = &self.0[..self.0.partition_point(|period| period.start <= time)];
        begun.last().map_or(0, |period| period.offset + time.min(period.end) - period.start)
    }

    /// Draws a thread's bar. Each cell shows the activity that took most of that cell's busy time.
    fn bar(&self, timeline: &ThreadTimeline, columns: usize) -> Cell {
        let mut cells = vec![[0.0; KINDS.len()]; columns];
        let scale = columns as f64 / self.length() as f64;
        for span in timeline.spans.iter().filter(|span| span.spent != Activity::Idle) {
            let [start, end] = [span.start, span.end].map(|time| self.position(time) as f64 * scale);
            for (index, shares) in cells.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize) {
                shares[span.spent as usize] += end.min(index as f64 + 1.0) - start.max(index as f64);
            }
        }
        let largest = |shares: [f64; KINDS.len()]| {
            let kinds = KINDS.iter().zip(shares).filter(|(_, share)| *share > 0.0);
            kinds.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Activity::Idle, |((activity, _), _)| *activity)
        };
        cells
            .into_iter()
            .map(|shares| symbols::of_activity(largest(shares)))
            .map(|(glyph, style)| span(glyph, style))
            .collect()
    }
}
