//! Where the money went: tokens times rate, by model and by agent, and the last days.

use super::page::Page;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::history::report::{missing_prices, undercount_reasons};
use crate::app::live::Session;
use crate::app::live::limits::SETTINGS_LINE;
use crate::app::tui::panes;
use crate::app::tui::symbols;
use crate::app::tui::table::{TableRow, cell};
use crate::app::tui::target::Target;
use crate::app::tui::theme::{ACCENT, DOUBTFUL, FAINT, PLAIN, STRONG};
use crate::app::tui::view::View;
use crate::cost::{Money, Total};

const KINDS: [&str; 5] = ["input", "output", "cache write 5m", "cache write 1h", "cache read"];
const DAYS_CHARTED: usize = 14;

pub(super) fn write(page: &mut Page, view: View) {
    page.title = "Cost".to_owned();
    let recent = &view.live().recent;
    page.field("session", view.session().map(|session| format::cost(&session.total)));
    page.field("today", Some(format::cost(&recent.today)));
    page.field(
        "5h block",
        recent.active_block.as_ref().map(|active| {
            let end = format::moment(active.block.end, view.now, view.zone);
            format!(
                "{} at {}, an estimated {} by {end}",
                format::cost(&active.total),
                format::hourly_rate(active.per_hour, &active.total),
                format::derived_cost(active.projected, &active.total)
            )
        }),
    );
    for limit in &view.live().limits {
        let reset = format::moment(limit.reading.resets_at, view.now, view.zone);
        page.field("plan limit", Some(format!("{}, resets {reset}", limit.describe(view.now, view.zone))));
    }
    if view.live().lacks_status_line {
        let advice = "To keep a status line that you have, use `cch-top statusline -- YOUR-COMMAND`.";
        page.field(
            "plan limits",
            Some(format!("Add this line to Claude Code's settings.json:\n{SETTINGS_LINE}\n{advice}")),
        );
    }
    page.field("month", Some(format::cost(&recent.month)));
    if let Some(advice) = missing_prices(&recent.month) {
        page.text(&advice, DOUBTFUL);
    }
    recent_days(page, view);
    if let Some(session) = view.session() {
        by_thread(page, session);
        by_rate(page, view);
        let shown_above = missing_prices(&recent.month);
        for reason in undercount_reasons(&session.total, 0).iter().filter(|it| Some(*it) != shown_above.as_ref()) {
            page.text(reason, DOUBTFUL);
        }
    }
}

/// Each day leads to its sessions.
fn recent_days(page: &mut Page, view: View) {
    page.heading("Recent days, all sessions");
    let recent = &view.live().recent;
    let days = &recent.days[recent.days.len().saturating_sub(DAYS_CHARTED)..];
    let highest = days.iter().map(|(_, total)| total.cost).max().unwrap_or_default();
    let room = page.columns.saturating_sub(24).min(50);
    let columns = [Column::new("", Fit::Word, 0), Column::new("", Fit::Number, 0), Column::new("", Fit::Text(1), 1)];
    page.rows(
        &columns,
        days.iter().rev().map(|(day, total)| {
            TableRow::of([
                cell(day.strftime("%a %b %d").to_string(), FAINT),
                cell(format::cost(total), PLAIN),
                cell(symbols::bar(total.cost, highest, room), ACCENT),
            ])
        }),
    );
    page.link_last_lines(days.iter().rev().map(|(day, _)| Some(Target::Day(*day))).collect());
}

pub(super) fn by_thread(page: &mut Page, session: &Session) {
    const COLUMNS: &[Column] = &[
        Column::new("agent", Fit::Text(20), 0),
        Column::new("requests", Fit::Number, 1),
        Column::new("cost", Fit::Number, 0),
    ];
    let threads = panes::by_thread(session);
    if threads.is_empty() {
        return;
    }
    page.heading("By agent");
    page.table(
        COLUMNS,
        threads.into_iter().map(|(name, total)| {
            TableRow::of([name, format::number(total.requests), format::cost(&total)].map(|text| cell(text, PLAIN)))
        }),
    );
}

/// A rate is the average over the model's calls, which fast mode or a long prompt can raise.
fn by_rate(page: &mut Page, view: View) {
    const COLUMNS: &[Column] = &[
        Column::new("model", Fit::Text(12), 0),
        Column::new("tokens", Fit::Number, 1),
        Column::new("× per million", Fit::Number, 2),
        Column::new("cost", Fit::Number, 0),
    ];
    let rows_of = |(name, total): (String, Total)| {
        let priced =
            |amount: Money, places| if total.is_complete() { format!("{amount:.places$}") } else { "?".to_owned() };
        let kinds =
            KINDS.into_iter().zip(total.tokens.counts()).zip(total.charges).filter(|((_, tokens), _)| *tokens > 0);
        let kinds = kinds.map(|((kind, tokens), charge)| {
            let rate = charge.scaled(1_000_000, tokens.into());
            TableRow::of(
                [format!("  {kind}"), format::number(tokens), priced(rate, 3), priced(charge, 4)]
                    .map(|text| cell(text, PLAIN)),
            )
        });
        let searches = (total.web_searches > 0).then(|| {
            let fees = total.cost.saturating_sub(total.charges.into_iter().sum());
            TableRow::of(
                ["  web searches".to_owned(), format::number(total.web_searches), String::new(), format!("{fees:.4}")]
                    .map(|text| cell(text, PLAIN)),
            )
        });
        let heading =
            TableRow::of([name, String::new(), String::new(), priced(total.cost, 4)].map(|text| cell(text, STRONG)));
        [heading].into_iter().chain(kinds).chain(searches).collect::<Vec<_>>()
    };
    page.heading("By model");
    page.table(COLUMNS, view.cost_by_model().iter().cloned().flat_map(rows_of));
}
