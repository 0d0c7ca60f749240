//! The way from a day's cost to its cause: the day's sessions, and then one session's prompts.

use std::ops::Range;

use jiff::civil::Date;

use super::page::Page;
use super::why;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::history::report::{end_of, start_of};
use crate::app::insight::day::DayRequest;
use crate::app::insight::why::WhyRequest;
use crate::app::live::Session;
use crate::app::tui::table::{TableRow, cell};
use crate::app::tui::target::Target;
use crate::app::tui::theme::{FAINT, PLAIN, STRONG};
use crate::app::tui::view::View;
use crate::cost::Money;
use crate::system::time::Millis;

/// Rows beyond this many cost too little to look for, and would slow every frame.
const MAX_ROWS: usize = 200;

fn times(view: View, day: Date) -> Range<Millis> {
    start_of(day, view.zone)..end_of(day, view.zone)
}

pub(super) fn sessions_request(view: View, day: Date) -> DayRequest {
    DayRequest { times: times(view, day) }
}

pub(super) fn prompts_request(view: View, session: &str, day: Date) -> WhyRequest {
    WhyRequest { session: session.to_owned(), period: times(view, day) }
}

pub(super) fn sessions(page: &mut Page, view: View, day: Date) {
    const COLUMNS: &[Column] = &[
        Column::new("cost", Fit::Number, 0),
        Column::new("project", Fit::Text(12), 1),
        Column::new("session", Fit::Text(20), 0),
        Column::new("requests", Fit::Number, 2),
    ];
    page.title = format!("Cost · {}", day.strftime("%a %b %d"));
    let Some(totals) = view.response(&sessions_request(view, day)) else { return page.text("Reading…", FAINT) };
    if totals.is_empty() {
        return page.text("No requests on this day.", FAINT);
    }
    let rows = totals.iter().take(MAX_ROWS).filter_map(|(id, total)| {
        let session = view.live().session(id)?;
        let cells = [
            cell(format::cost(total), PLAIN),
            cell(session.project_name(), STRONG),
            cell(session.title.as_deref().unwrap_or("(no prompt)"), PLAIN),
            cell(format::number(total.requests), FAINT),
        ];
        Some((Some(Target::PromptsOfDay { session: id.clone(), day }), TableRow::of(cells)))
    });
    page.linked_table(COLUMNS, rows);
}

pub(super) fn prompts(page: &mut Page, view: View, session: &Session, day: Date) {
    page.title = format!("Cost · {} · {}", day.strftime("%a %b %d"), view.live().name_of(session));
    let request = prompts_request(view, &session.id, day);
    let Some(found) = view.response(&request).and_then(Option::as_ref).filter(|it| it.period == request.period) else {
        return page.text("Reading…", FAINT);
    };
    let explanation = &found.explanation;
    if !explanation.prompts.is_empty() {
        why::prompts(page, view, session, explanation.prompts.iter().take(MAX_ROWS));
    }
    if explanation.unexplained > Money::ZERO {
        page.gap();
        page.text(
            &format!("{} was spent in transcripts that are gone.", format::money(explanation.unexplained)),
            FAINT,
        );
    }
}
