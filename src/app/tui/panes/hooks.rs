//! What is wrong with the hooks of the selected session's folder, and then the hooks themselves.

use super::{Room, Rows};
use crate::app::display::columns::{Column, Fit};
use crate::app::health::{ProjectHealth, Runs};
use crate::app::tui::marks;
use crate::app::tui::state::Target;
use crate::app::tui::table::{Cell, Row, cell, fit_parts};
use crate::app::tui::theme::{BAD, DOUBTFUL, FAINT, GOOD, PLAIN, span};
use crate::app::tui::view::View;
use crate::lint::{Finding, Severity};
use crate::settings::Hook;
use crate::text;

const COLUMNS: &[Column] =
    &[Column::new("hook", Fit::Text(28), 0), Column::new("source", Fit::Word, 2), Column::new("runs", Fit::Number, 1)];

enum Entry<'a> {
    Finding(&'a Finding),
    Hook(&'a Hook, &'a Runs),
}

pub(in crate::app::tui) fn finding_key(finding: &Finding) -> String {
    format!(
        "{} {} {} {}",
        finding.code(),
        finding.location().file().display(),
        finding.location().pointer(),
        finding.message()
    )
}

pub(in crate::app::tui) fn hook_key(hook: &Hook) -> String {
    format!("{} {}", hook.location().file().display(), hook.location().pointer())
}

pub(super) fn summary(view: View) -> Vec<(u8, Cell)> {
    let Some(checkup) = view.checkup() else { return Vec::new() };
    let counted = |severity| {
        let (glyph, style) = marks::of_severity(severity);
        Some(checkup.count(severity))
            .filter(|&count| count > 0)
            .map(|count| cell(format!("{glyph} {count}"), style))
            .unwrap_or_default()
    };
    let active = checkup.setup.hooks().iter().filter(|hook| hook.is_active()).count();
    vec![(0, counted(Severity::Error)), (1, counted(Severity::Warning)), (2, cell(format!("{active} active"), FAINT))]
}

pub(super) fn rows(view: View<'_>, room: Room) -> Rows<'_> {
    let Some(checkup) = view.checkup() else { return Rows::empty("Reading settings…") };
    let findings =
        checkup.findings.iter().map(|finding| (Target::Finding(finding_key(finding)), Entry::Finding(finding)));
    let is_advice = |(_, entry): &(Target, Entry)| matches!(entry, Entry::Finding(finding) if finding.severity() == Severity::Notice);
    let (advice, faults): (Vec<_>, Vec<_>) = findings.partition(is_advice);
    let mut hooks: Vec<_> = checkup.setup.hooks().iter().zip(&checkup.runs).collect();
    hooks.sort_by_key(|(hook, runs)| (!hook.is_active(), runs.last_failure.is_none()));
    let hooks = hooks.into_iter().map(|(hook, runs)| (Target::Hook(hook_key(hook)), Entry::Hook(hook, runs)));

    let rows = Rows::new(COLUMNS, faults.into_iter().chain(hooks).chain(advice).collect(), move |entry| match entry {
        Entry::Finding(finding) => finding_row(checkup, finding, room.width),
        Entry::Hook(hook, runs) => hook_row(hook, runs),
    });
    rows.when_empty(format!("No hooks apply in {}.", view.short_path(checkup.setup.places().project())))
}

fn finding_row(checkup: &ProjectHealth, finding: &Finding, columns: usize) -> Row {
    let (glyph, style) = marks::of_severity(finding.severity());
    if finding.severity() == Severity::Notice {
        return Row::across(cell(format!("{glyph} {}", finding.message()), FAINT));
    }
    let message = finding.message().replace('`', "");
    let wrapped = text::wrap(&message, columns.saturating_sub(2));
    let mut lines = vec![vec![span(format!("{glyph} "), style), span(wrapped[0], PLAIN)]];
    lines.extend((wrapped.len() > 1).then(|| cell(format!("  {}", wrapped[1..].join(" ")), PLAIN)));

    let failures = finding.hook().map_or(0, |index| checkup.runs[index].failed);
    let file = finding.location().file().file_name().unwrap_or_default().to_string_lossy();
    let place = finding.hook().map_or(&*file, |index| checkup.setup.hooks()[index].event());
    let consequence = cell(text::cut(finding.consequence(), columns.saturating_sub(2)), style);
    let parts = vec![
        (2, cell(place, FAINT)),
        (0, consequence),
        (1, if failures > 0 { cell(format!("failed {failures}×"), style) } else { Vec::new() }),
    ];
    lines.push([cell("  ", PLAIN), fit_parts(parts, " · ", columns.saturating_sub(2))].concat());
    Row { cells: Vec::new(), lines }
}

fn hook_row(hook: &Hook, runs: &Runs) -> Row {
    let style = if hook.is_active() { PLAIN } else { FAINT };
    let matcher =
        hook.matcher().filter(|matcher| !matcher.is_empty()).map(|matcher| format!(" {}", text::cut(&matcher, 16)));
    let name = vec![
        span(if hook.is_active() { "• " } else { "○ " }, FAINT),
        span(hook.event(), style),
        span(matcher.unwrap_or_default(), FAINT),
        span(format!(" {}", hook.handler().label()), style),
    ];
    Row::of([
        name,
        cell(hook.source().as_str(), FAINT),
        if hook.is_active() { runs_summary(runs) } else { cell("off", FAINT) },
    ])
}

fn runs_summary(runs: &Runs) -> Cell {
    let counts = [(runs.succeeded, "✔", GOOD), (runs.blocked, "■", DOUBTFUL), (runs.failed + runs.timed_out, "✖", BAD)];
    let shown = counts
        .into_iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, glyph, style)| (0, cell(format!("{count}{glyph}"), style)));
    fit_parts(shown.collect(), " ", 80)
}
