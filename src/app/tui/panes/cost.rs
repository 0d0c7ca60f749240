//! What the selected session costs, and what fills its context. Zoomed, it adds the cost by model and by agent.

use super::row_list::Rows;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::display::terminal_text::wrap;
use crate::app::insight::why::ChartPoint;
use crate::app::live::limits::{LimitUsage, SETTINGS_LINE};
use crate::app::live::{Agent, Session};
use crate::app::tui::layout::Size;
use crate::app::tui::symbols;
use crate::app::tui::table::{Cell, TableRow, cell, fit_parts};
use crate::app::tui::target::Target;
use crate::app::tui::theme::{ACCENT, FAINT, GOOD, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::cost::Total;

const COLUMNS: &[Column] =
    &[Column::new("name", Fit::Text(16), 0), Column::new("share", Fit::Word, 1), Column::new("cost", Fit::Number, 0)];
const GROWTH_COLUMNS: usize = 12;
const PARTS: usize = 4;
const MOST_PARTS: usize = 12;

pub(super) fn summary(view: View) -> Vec<(u8, Cell)> {
    let recent = &view.live().recent;
    let figure = |name: &str, total: &Total| vec![span(format!("{name} "), FAINT), span(format::cost(total), STRONG)];
    vec![
        (0, view.session().map(|session| figure("session", &session.total)).unwrap_or_default()),
        (1, recent.active_block.as_ref().map(|block| figure("5h block", &block.total)).unwrap_or_default()),
        (2, figure("month", &recent.month)),
    ]
}

/// Each thread's name and total, the most expensive first. It is empty if there is only the main thread.
pub(in crate::app::tui) fn by_thread(session: &Session) -> Vec<(String, Total)> {
    let named = |agent: &Agent| agent.full_name().0;
    let mut threads: Vec<_> = session.agents.iter().map(|agent| (named(agent), agent.stats.total.clone())).collect();
    if !threads.is_empty() {
        threads.push(("main".to_owned(), session.main.total.clone()));
    }
    threads.sort_by_key(|(_, total)| std::cmp::Reverse(total.cost));
    threads
}

pub(super) fn rows(view: View<'_>, size: Size) -> Rows<'_> {
    let mut rows = vec![TableRow::across(fit_parts(summary(view), "  ", size.width))];
    rows.extend(limit_rows(view, size.width));
    if let Some(session) = view.session() {
        // The pane asks for only a few parts, and shows more if it is given the room.
        let room = if size.height == usize::MAX { 0 } else { size.height.saturating_sub(rows.len() + 2) };
        let context = context_rows(
            view,
            session,
            size.width,
            if view.ui.is_zoomed { MOST_PARTS } else { room.clamp(PARTS, MOST_PARTS) },
        );
        let has_context = !context.is_empty();
        rows.extend(context);
        if view.ui.is_zoomed || !has_context {
            rows.extend(share_rows("by model", view.cost_by_model(), size.width));
            rows.extend(share_rows("by agent", &by_thread(session), size.width));
        }
    }
    let rows = rows.into_iter().enumerate().map(|(index, row)| (Target::Cost(index), row));
    Rows::new(COLUMNS, rows.collect(), TableRow::clone)
}

fn limit_rows(view: View, columns: usize) -> Vec<TableRow> {
    if view.live().lacks_status_line {
        let advice = format!("For plan limits, add to settings.json: {SETTINGS_LINE}");
        return vec![TableRow {
            cells: Vec::new(),
            lines: wrap(&advice, columns).into_iter().map(|line| cell(line, FAINT)).collect(),
        }];
    }
    let row = |limit: &LimitUsage| {
        let remark = limit.remark(view.now, view.zone).map(|remark| cell(remark, FAINT)).unwrap_or_default();
        let (share, gauge) = (cell(limit.share(), symbols::style_of_limit(limit)), symbols::gauge(limit));
        TableRow::across(fit_parts(
            vec![(0, share), (3, gauge), (2, cell(limit.reset(view.now), FAINT)), (1, remark)],
            " ",
            columns,
        ))
    };
    view.live().limits.iter().map(row).collect()
}

fn bar_columns(columns: usize) -> usize {
    (columns / 5).min(40)
}

/// How full the context is, how it grew, how long it stays cached, and its largest parts.
fn context_rows(view: View, session: &Session, columns: usize, most_parts: usize) -> Vec<TableRow> {
    let Some(tokens) = session.main.context_tokens else { return Vec::new() };
    let window = session.main.window.map(|window| format!(" of {}", format::tokens(window.tokens)));
    let size =
        vec![span("context ", FAINT), span(format::tokens(tokens), STRONG), span(window.unwrap_or_default(), FAINT)];
    let points = ChartPoint::at_most(view.why().map_or(&[], |why| &why.chart), GROWTH_COLUMNS);
    let sizes: Vec<u128> = points.iter().map(|point| point.tokens.into()).collect();
    let growth = if sizes.len() > 1 { cell(symbols::column_chart(&sizes, 1).concat(), ACCENT) } else { Vec::new() };
    let mut rows = vec![TableRow::across(fit_parts(vec![(0, size), (1, growth)], "  ", columns))];
    if let Some(left) = session.cache_expires_at().map(|expiry| expiry - view.now) {
        let state = match left {
            1.. => span(format!("warm for {}", format::countdown(left)), GOOD),
            _ => span("cold", PLAIN),
        };
        rows.push(TableRow::across(vec![span("cache ", FAINT), state]));
    }
    let parts = view.why().map_or(&[][..], |why| &why.largest_parts);
    let largest = parts.first().map_or(0, |(_, tokens)| *tokens);
    rows.extend(parts.iter().take(most_parts).map(|(label, tokens)| {
        TableRow::of([
            cell(format!(" {}", format::with_tilde(label, view.home)), PLAIN),
            cell(symbols::bar_of_counts((*tokens).into(), largest.into(), bar_columns(columns)), ACCENT),
            cell(format::tokens(*tokens), PLAIN),
        ])
    }));
    rows
}

/// `totals` must have the dearest first.
fn share_rows(heading: &str, totals: &[(String, Total)], columns: usize) -> Vec<TableRow> {
    let Some((_, dearest)) = totals.first() else { return Vec::new() };
    let row = |(name, total): &(String, Total)| {
        let bar = symbols::bar(total.cost, dearest.cost, bar_columns(columns));
        TableRow::of([cell(format!(" {name}"), PLAIN), cell(bar, ACCENT), cell(format::cost(total), PLAIN)])
    };
    [TableRow::across(cell(heading, FAINT))].into_iter().chain(totals.iter().map(row)).collect()
}
