//! The search of all sessions: what is typed, the matches by session, and the text around the selected one.

use super::page::Page;
use crate::app::display::format;
use crate::app::insight::search::{Found, SearchResults, Syntax};
use crate::app::tui::prose::{Measure, has_match};
use crate::app::tui::table::{Cell, cell, padded, width};
use crate::app::tui::theme::{ACCENT, BAD, DOUBTFUL, FAINT, MATCH, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::text;

const MIN_HEIGHT_FOR_PREVIEW: usize = 10;

pub(super) fn write(page: &mut Page, view: View) {
    let input = &view.ui.search;
    let options = [(input.syntax == Syntax::Regex).then_some("regex"), input.kind.map(|kind| kind.word())];
    page.title = ["Search all"].into_iter().chain(options.into_iter().flatten()).collect::<Vec<_>>().join(" · ");
    let typed =
        Measure { columns: page.columns, pattern: None }.narrowed(3).plain(&text::sanitise(&input.typed), STRONG);
    let start = if typed.len() > 1 { "… " } else { "› " };
    page.line([cell(start, ACCENT), typed.last().cloned().unwrap_or_default(), cell("▏", ACCENT)].concat());
    let request = match &input.request {
        None => return page.text("Type a word or a phrase from a prompt, a reply, a command or its output.", FAINT),
        Some(Err(problem)) => return page.text(problem, BAD),
        Some(Ok(request)) => request,
    };
    let Some(results) = view.response(request) else { return };
    page.note = cell(tally(results), if results.is_searching { ACCENT } else { FAINT });
    if let Some(warning) = results.warnings.first() {
        page.line(cell(format!("▲ {}", view.with_short_paths(&format!(" {warning}")).trim_start()), DOUBTFUL));
    }
    if results.title_only_sessions > 0 {
        let sessions = text::count(results.title_only_sessions, "session");
        page.line(cell(format!("{sessions} with no transcript: searched by title only"), FAINT));
    }
    let Some(selected) = results.rows.get(input.selected) else {
        return page.text(if results.is_searching { "" } else { request.query.pattern.no_match_message() }, FAINT);
    };

    let room = page.height.saturating_sub(page.lines.len());
    let preview_height = if room >= MIN_HEIGHT_FOR_PREVIEW { room * 2 / 5 } else { 0 };
    write_matches(page, view, results, room - preview_height);
    if preview_height > 0 {
        page.line(cell("─".repeat(page.columns), FAINT));
        let lines = Measure { columns: page.columns, pattern: Some(&request.query.pattern) }
            .plain(&selected.passage.text, PLAIN);
        let height = preview_height - 1;
        let top = lines.iter().position(|line| has_match(line)).unwrap_or(0).saturating_sub(height / 3);
        let top = top.min(lines.len().saturating_sub(height));
        page.lines.extend(lines.into_iter().skip(top).take(height).map(Into::into));
    }
}

fn tally(results: &SearchResults) -> String {
    let more = if results.is_cut_short { "+" } else { "" };
    let matches: usize = results.counts.values().sum();
    match matches {
        _ if results.is_searching => "searching…".to_owned(),
        0 => String::new(),
        _ => format!("{matches}{more} in {}", text::count(results.counts.len(), "session")),
    }
}

/// Writes exactly `height` lines.
fn write_matches(page: &mut Page, view: View, results: &SearchResults, height: usize) {
    // A line is a match, or the heading above one.
    let mut lines = Vec::new();
    for (index, found) in results.rows.iter().enumerate() {
        let starts_session = index == 0 || results.rows[index - 1].session != found.session;
        lines.extend(starts_session.then_some((None, found)).into_iter().chain([(Some(index), found)]));
    }
    let selected = lines.iter().position(|(index, _)| *index == Some(view.ui.search.selected)).unwrap_or(0);
    let top = selected.saturating_sub(height / 2).min(lines.len().saturating_sub(height));
    page.selected_line = Some(page.lines.len() + selected - top).filter(|_| height > 0);
    for position in top..top + height {
        page.line(match lines.get(position) {
            Some((None, found)) => heading(view, found, results.counts.get(&found.session).copied(), page.columns),
            Some((Some(_), found)) => match_line(found, page.columns),
            None => Cell::new(),
        });
    }
}

fn heading(view: View, found: &Found, count: Option<usize>, columns: usize) -> Cell {
    let name = match view.live().session(&found.session) {
        Some(it) => {
            vec![span(it.project_name(), STRONG), span(format!(" {}", it.title.as_deref().unwrap_or("")), PLAIN)]
        }
        None => cell(format!("{:.8}", found.session), STRONG),
    };
    let count = count.filter(|&count| count > 1).map(|count| format!(" {count}×")).unwrap_or_default();
    let ending = cell(format!("{count} {}", format::ago(found.time, view.now)), FAINT);
    [padded(name, columns.saturating_sub(width(&ending))), ending].concat()
}

fn match_line(found: &Found, columns: usize) -> Cell {
    let kind = found.hit.as_ref().map_or("title", |hit| hit.kind.word());
    let whose = if found.hit.as_ref().is_some_and(|hit| hit.thread.agent.is_some()) { "└ " } else { "  " };
    let start = cell(format!("{whose}{kind:<6} "), FAINT);
    let [before, matched, after] = found.passage.excerpt(columns.saturating_sub(width(&start)));
    [start, vec![span(before, PLAIN), span(matched, MATCH), span(after, PLAIN)]].concat()
}
