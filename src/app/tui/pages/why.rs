//! Why the selected session cost what it did.

use super::keyed::KeyedPage;
use super::page::Page;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::insight::request::AnyRequest;
use crate::app::insight::why::{
    ChartPoint, Explanation, PartRow, PromptCost, SessionWhy, WhyRequest, findings, note_on_members, notes, part_rows,
};
use crate::app::live::Session;
use crate::app::tui::symbols;
use crate::app::tui::table::{TableRow, cell};
use crate::app::tui::target::Target;
use crate::app::tui::theme::{ACCENT, DOUBTFUL, FAINT, GOOD, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::text;

pub(super) const PAGE: KeyedPage = KeyedPage {
    name: "why",
    keys: &["w"],
    help: "Why the session cost what it did",
    footer_rank: 3,
    request: |view| Some(AnyRequest::new(WhyRequest::of_whole(&view.session()?.id))),
    write,
};

const ROWS: usize = 6;
const CHART_LABEL_COLUMNS: usize = 11;
/// A request is drawn at most this wide, so that a short session does not look like a long one.
const WIDEST_POINT: usize = 3;

fn write(page: &mut Page, view: View) {
    page.title = "Why".to_owned();
    let Some(session) = view.session() else { return page.text("No session is selected.", FAINT) };
    page.title = format!("Why {} · {}", format::cost(&session.total), view.live().name_of(session));
    let Some(why) = view.why() else { return page.text("Reading…", FAINT) };
    let explanation = &why.explanation;
    if session.total.requests == 0 {
        return page.text("It has made no request yet.", FAINT);
    }
    for error in &explanation.errors {
        page.text(error, DOUBTFUL);
    }
    for finding in findings(explanation) {
        page.text(&format!("▸ {}", format::with_tilde(&finding, view.home)), STRONG);
    }
    chart(page, view, why);
    if !explanation.prompts.is_empty() {
        page.heading("Dearest prompts");
        prompts(page, view, session, explanation.prompts.iter().take(ROWS));
    }
    if !explanation.parts.is_empty() {
        page.heading("Dearest parts");
        parts(page, view, explanation);
    }
    rebuilds(page, view, session, explanation);
    page.gap();
    for note in notes(explanation).into_iter().chain(note_on_members(session)) {
        page.text(&note, PLAIN);
    }
}

fn chart(page: &mut Page, view: View, why: &SessionWhy) {
    let room = page.columns.saturating_sub(CHART_LABEL_COLUMNS);
    let points = ChartPoint::at_most(&why.chart, room);
    let (Some(first), Some(last)) = (points.first(), points.last().filter(|_| points.len() > 1)) else { return };
    let width = (room / points.len()).min(WIDEST_POINT);
    let columns: Vec<&ChartPoint> = points.iter().flat_map(|point| std::iter::repeat_n(point, width)).collect();
    let height = if page.height >= 30 { 3 } else { 2 };
    let tokens: Vec<u128> = columns.iter().map(|point| point.tokens.into()).collect();
    let costs: Vec<u128> = columns.iter().map(|point| point.cost.picodollars()).collect();
    let most_tokens = format::tokens(points.iter().map(|point| point.tokens).max().unwrap_or_default());
    let highest_cost = format::money(points.iter().map(|point| point.cost).max().unwrap_or_default());
    let label = |text: &str| span(format!("{text:CHART_LABEL_COLUMNS$}"), FAINT);

    page.gap();
    for (name, highest, amounts, style) in
        [("context", most_tokens, tokens, ACCENT), ("cost", highest_cost, costs, GOOD)]
    {
        for (row, bars) in symbols::column_chart(&amounts, height).into_iter().enumerate() {
            page.line(vec![label([name, &format!("max {highest}"), ""][row]), span(bars, style)]);
        }
    }
    if columns.iter().any(|point| point.has_rebuild) {
        let marks: String =
            points.iter().map(|point| format!("{:^width$}", if point.has_rebuild { "▲" } else { "" })).collect();
        page.line(vec![label("rebuilds"), span(marks, DOUBTFUL)]);
    }
    let [start, end] = [first.time, last.time].map(|time| format::moment(time, view.now, view.zone));
    let room = columns.len().saturating_sub(start.len() + end.len());
    let gap = format!("{:^room$}", if room >= 14 { "by request" } else { " " });
    page.line(vec![label(""), span(format!("{start}{gap}{end}"), FAINT)]);
}

/// Each row leads to its prompt in the feed.
pub(super) fn prompts<'a>(
    page: &mut Page,
    view: View,
    session: &Session,
    prompts: impl Iterator<Item = &'a PromptCost>,
) {
    const COLUMNS: &[Column] = &[
        Column::new("cost", Fit::Number, 0),
        Column::new("prompt", Fit::Text(24), 0),
        Column::new("requests", Fit::Number, 3),
        Column::new("subagents", Fit::Number, 1),
        Column::new("time", Fit::Number, 2),
    ];
    let row = |prompt: &PromptCost| {
        let link = prompt.entry.clone().map(|entry| Target::PlaceInFeed { session: session.id.clone(), entry });
        let cells = [
            cell(prompt.describe_cost(), PLAIN),
            cell(prompt.text(), PLAIN),
            cell(format::number(prompt.requests), FAINT),
            cell(prompt.describe_agents(), FAINT),
            cell(format::moment(prompt.time, view.now, view.zone), FAINT),
        ];
        (link, TableRow::of(cells))
    };
    page.linked_table(COLUMNS, prompts.map(row));
}

fn parts(page: &mut Page, view: View, explanation: &Explanation) {
    const COLUMNS: &[Column] = &[
        Column::new("cost", Fit::Number, 0),
        Column::new("part", Fit::Text(24), 0),
        Column::new("tokens in all", Fit::Number, 1),
        Column::new("", Fit::Word, 2),
    ];
    let parts = part_rows(explanation, ROWS + 2);
    let highest = parts.iter().map(|row| row.part.cost).max().unwrap_or_default();
    let rows = parts.iter().map(|PartRow { label, part, .. }| {
        TableRow::of([
            cell(format::money(part.cost), PLAIN),
            cell(format::with_tilde(label, view.home), PLAIN),
            cell(if part.tokens > 0 { format::tokens(part.tokens) } else { String::new() }, FAINT),
            cell(symbols::bar(part.cost, highest, 16), ACCENT),
        ])
    });
    page.table(COLUMNS, rows);
}

fn rebuilds(page: &mut Page, view: View, session: &Session, explanation: &Explanation) {
    const COLUMNS: &[Column] = &[
        Column::new("extra", Fit::Number, 0),
        Column::new("after", Fit::Text(16), 0),
        Column::new("tokens", Fit::Number, 2),
        Column::new("agent", Fit::Word, 3),
        Column::new("time", Fit::Number, 1),
    ];
    if explanation.rebuilds.is_empty() {
        return;
    }
    page.heading("Dearest cache rebuilds");
    let rows = explanation.rebuilds.iter().take(ROWS).map(|priced| {
        TableRow::of([
            cell(priced.tally().describe_cost(), PLAIN),
            cell(priced.describe_cause(), PLAIN),
            cell(format::tokens(priced.rebuild.tokens), FAINT),
            cell(text::cut(session.thread_label(priced.agent.as_deref()), 12), FAINT),
            cell(format::moment(priced.time, view.now, view.zone), FAINT),
        ])
    });
    page.table(COLUMNS, rows);
}
