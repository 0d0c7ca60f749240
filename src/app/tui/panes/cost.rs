//! What the selected session costs, by model and by agent.

use std::collections::BTreeMap;

use super::{Room, Rows};
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::live::{Agent, Session};
use crate::app::tui::marks;
use crate::app::tui::state::Target;
use crate::app::tui::table::{Cell, Row, cell, fit_parts};
use crate::app::tui::theme::{ACCENT, FAINT, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::cost::{Pricer, Total};

const COLUMNS: &[Column] =
    &[Column::new("model", Fit::Text(10), 0), Column::new("share", Fit::Word, 1), Column::new("cost", Fit::Number, 0)];

pub(super) fn summary(view: View) -> Vec<(u8, Cell)> {
    let recent = &view.live().recent;
    let figure = |name: &str, total: &Total| vec![span(format!("{name} "), FAINT), span(format::cost(total), STRONG)];
    vec![
        (0, view.session().map(|session| figure("session", &session.total)).unwrap_or_default()),
        (1, recent.burn.as_ref().map(|burn| figure("5h block", &burn.total)).unwrap_or_default()),
        (2, figure("month", &recent.month)),
    ]
}

/// Dearest first.
pub(in crate::app::tui) fn by_model(view: View, session: &Session) -> Vec<(String, Total)> {
    let prices = &view.snapshot.live.config.prices;
    let (mut pricer, mut models) = (Pricer::new(prices), BTreeMap::<String, Total>::new());
    for sum in &session.history.sums {
        let name = prices.display_name(&sum.key.model);
        pricer.add(models.entry(name.trim_start_matches("claude-").to_owned()).or_default(), sum);
    }
    let mut models: Vec<_> = models.into_iter().collect();
    models.sort_by_key(|(_, total)| std::cmp::Reverse(total.cost));
    models
}

/// Dearest first, and none if there is only the main thread.
pub(in crate::app::tui) fn by_thread(session: &Session) -> Vec<(String, Total)> {
    let named = |agent: &Agent| format!("{} {}", agent.label, agent.description.as_deref().unwrap_or_default());
    let mut threads: Vec<_> = session.agents.iter().map(|agent| (named(agent), agent.stats.total.clone())).collect();
    threads.extend((!threads.is_empty()).then(|| ("main".to_owned(), session.main.total.clone())));
    threads.sort_by_key(|(_, total)| std::cmp::Reverse(total.cost));
    threads
}

pub(super) fn rows(view: View<'_>, room: Room) -> Rows<'_> {
    let (models, threads) =
        view.session().map(|session| (by_model(view, session), by_thread(session))).unwrap_or_default();
    let dearest = models.first().map(|(_, total)| total.cost).unwrap_or_default();
    let share_row = |(name, total): &(String, Total)| {
        let bar = marks::bar(total.cost, dearest, (room.width / 4).min(40));
        Row::of([cell(name, PLAIN), cell(bar, ACCENT), cell(format::cost(total), PLAIN)])
    };
    let mut rows = vec![Row::across(fit_parts(summary(view), "  ", room.width))];
    rows.extend(models.iter().map(share_row));
    rows.extend((!threads.is_empty()).then(|| Row::across(cell("by agent", FAINT))));
    rows.extend(threads.iter().map(share_row));
    Rows::new(
        COLUMNS,
        rows.into_iter().enumerate().map(|(index, row)| (Target::Cost(index), row)).collect(),
        Row::clone,
    )
}
