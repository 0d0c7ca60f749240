//! What is wrong with the hooks of the selected session's folder, and then the hooks themselves.

use super::row_list::Rows;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::terminal_text::wrap;
use crate::app::health::{ProjectHealth, Runs};
use crate::app::tui::layout::Size;
use crate::app::tui::symbols;
use crate::app::tui::table::{Cell, TableRow, cell, fit_parts};
use crate::app::tui::target::{Target, finding_key, hook_key};
use crate::app::tui::theme::{BAD, DOUBTFUL, FAINT, GOOD, PLAIN, span};
use crate::app::tui::view::View;
use crate::lint::{Finding, Severity};
use crate::settings::Hook;
use crate::text;

const COLUMNS: &[Column] =
    &[Column::new("hook", Fit::Text(28), 0), Column::new("source", Fit::Word, 2), Column::new("runs", Fit::Number, 1)];

enum HooksEntry<'a> {
    Finding(&'a Finding),
    Hook(&'a Hook, &'a Runs),
}

pub(super) fn summary(view: View) -> Vec<(u8, Cell)> {
    let Some(health) = view.health() else { return Vec::new() };
    let counted = |severity| {
        let (glyph, style) = symbols::of_severity(severity);
        Some(health.count(severity))
            .filter(|&count| count > 0)
            .map(|count| cell(format!("{glyph} {count}"), style))
            .unwrap_or_default()
    };
    let active = health.setup.hooks().iter().filter(|hook| hook.is_active()).count();
    vec![(0, counted(Severity::Error)), (1, counted(Severity::Warning)), (2, cell(format!("{active} active"), FAINT))]
}

pub(super) fn rows(view: View<'_>, size: Size) -> Rows<'_> {
    let Some(health) = view.health() else { return Rows::empty("Reading settings…") };
    let findings =
        health.findings.iter().map(|finding| (Target::Finding(finding_key(finding)), HooksEntry::Finding(finding)));
    let is_advice = |(_, entry): &(Target, HooksEntry)| matches!(entry, HooksEntry::Finding(finding) if finding.severity() == Severity::Notice);
    let (advice, faults): (Vec<_>, Vec<_>) = findings.partition(is_advice);
    let mut hooks: Vec<_> = health.setup.hooks().iter().zip(&health.runs).collect();
    hooks.sort_by_key(|(hook, runs)| (!hook.is_active(), runs.last_failure.is_none()));
    let hooks = hooks.into_iter().map(|(hook, runs)| (Target::Hook(hook_key(hook)), HooksEntry::Hook(hook, runs)));

    let rows = Rows::new(COLUMNS, faults.into_iter().chain(hooks).chain(advice).collect(), move |entry| match entry {
        HooksEntry::Finding(finding) => finding_row(health, finding, size.width),
        HooksEntry::Hook(hook, runs) => hook_row(hook, runs),
    });
    rows.when_empty(format!("No hooks apply in {}.", view.short_path(health.setup.places().project())))
}

fn finding_row(health: &ProjectHealth, finding: &Finding, columns: usize) -> TableRow {
    let (glyph, style) = symbols::of_severity(finding.severity());
    if finding.severity() == Severity::Notice {
        return TableRow::across(cell(format!("{glyph} {}", finding.message()), FAINT));
    }
    let message = finding.message().replace('`', "");
    let wrapped = wrap(&message, columns.saturating_sub(2));
    let mut lines = vec![vec![span(format!("{glyph} "), style), span(wrapped[0], PLAIN)]];
    if wrapped.len() > 1 {
        lines.push(cell(format!("  {}", wrapped[1..].join(" ")), PLAIN));
    }

    let failures = finding.hook().map_or(0, |index| health.runs[index].failed);
    let file = finding.location().file().file_name().unwrap_or_default().to_string_lossy();
    let place = finding.hook().map_or(&*file, |index| health.setup.hooks()[index].event());
    let consequence = cell(text::cut(finding.consequence(), columns.saturating_sub(2)), style);
    let parts = vec![
        (2, cell(place, FAINT)),
        (0, consequence),
        (1, if failures > 0 { cell(format!("failed {failures}×"), style) } else { Vec::new() }),
    ];
    lines.push([cell("  ", PLAIN), fit_parts(parts, " · ", columns.saturating_sub(2))].concat());
    TableRow { cells: Vec::new(), lines }
}

fn hook_row(hook: &Hook, runs: &Runs) -> TableRow {
    let style = if hook.is_active() { PLAIN } else { FAINT };
    let matcher =
        hook.matcher().filter(|matcher| !matcher.is_empty()).map(|matcher| format!(" {}", text::cut(&matcher, 16)));
    let name = vec![
        span(if hook.is_active() { "• " } else { "○ " }, FAINT),
        span(hook.event(), style),
        span(matcher.unwrap_or_default(), FAINT),
        span(format!(" {}", hook.handler().label()), style),
    ];
    TableRow::of([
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
