//! What the selected session costs, by model and by agent.

use super::row_list::Rows;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::live::{Agent, Session};
use crate::app::tui::layout::Size;
use crate::app::tui::symbols;
use crate::app::tui::table::{Cell, TableRow, cell, fit_parts};
use crate::app::tui::target::Target;
use crate::app::tui::theme::{ACCENT, FAINT, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::cost::Total;

const COLUMNS: &[Column] =
    &[Column::new("model", Fit::Text(10), 0), Column::new("share", Fit::Word, 1), Column::new("cost", Fit::Number, 0)];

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
    let named = |agent: &Agent| format!("{} {}", agent.label, agent.description.as_deref().unwrap_or_default());
    let mut threads: Vec<_> = session.agents.iter().map(|agent| (named(agent), agent.stats.total.clone())).collect();
    if !threads.is_empty() {
        threads.push(("main".to_owned(), session.main.total.clone()));
    }
    threads.sort_by_key(|(_, total)| std::cmp::Reverse(total.cost));
    threads
}

pub(super) fn rows(view: View<'_>, size: Size) -> Rows<'_> {
    let models = view.cost_by_model();
    let threads = view.session().map(by_thread).unwrap_or_default();
    let highest = models.first().map(|(_, total)| total.cost).unwrap_or_default();
    let share_row = |(name, total): &(String, Total)| {
        let bar = symbols::bar(total.cost, highest, (size.width / 4).min(40));
        TableRow::of([cell(name, PLAIN), cell(bar, ACCENT), cell(format::cost(total), PLAIN)])
    };
    let mut rows = vec![TableRow::across(fit_parts(summary(view), "  ", size.width))];
    rows.extend(models.iter().map(share_row));
    if !threads.is_empty() {
        rows.push(TableRow::across(cell("by agent", FAINT)));
    }
    rows.extend(threads.iter().map(share_row));
    Rows::new(
        COLUMNS,
        rows.into_iter().enumerate().map(|(index, row)| (Target::Cost(index), row)).collect(),
        TableRow::clone,
    )
}
