//! A hook's page, and a finding's.

use super::page::Page;
use crate::app::display::format;
use crate::app::health::ProjectHealth;
use crate::app::tui::symbols;
use crate::app::tui::table::cell;
use crate::app::tui::theme::{FAINT, PLAIN, STRONG, span};
use crate::app::tui::view::View;
use crate::lint::Finding;
use crate::settings::Location;
use crate::text;

pub(super) fn finding(page: &mut Page, view: View, health: &ProjectHealth, finding: &Finding) {
    let (glyph, style) = symbols::of_severity(finding.severity());
    page.title = format!("{glyph} {} {}", finding.severity().as_str(), finding.code());
    page.text(finding.message(), STRONG);
    page.text(&format!("→ {}", finding.consequence()), style);
    page.heading("How to fix it");
    page.text(finding.help(), PLAIN);
    page.gap();
    page.text(&place(view, finding.location()), FAINT);
    if let Some((line, marked)) =
        finding.location().shown_line(health.setup.secrets()).filter(|(line, _)| line.trim() != "{")
    {
        let start = line.floor_char_boundary(marked.start);
        let before = line[..start].trim_start();
        // The marked part matters most, so a long start of the line is left out.
        let before = if text::width(before) > page.columns / 2 { "…" } else { before };
        let end = line.floor_char_boundary(marked.end).max(start);
        page.line(vec![span(before, PLAIN), span(&line[start..end], style.patch(STRONG)), span(&line[end..], PLAIN)]);
        page.line(cell(
            " ".repeat(text::width(before))
                + &"^".repeat(
                    text::width(&line[start..end]).clamp(1, page.columns.saturating_sub(text::width(before)).max(1)),
                ),
            style,
        ));
    }
    for repeat in finding.repeats() {
        page.text(&format!("also at {}", place(view, repeat)), FAINT);
    }
    if let Some(index) = finding.hook() {
        runs(page, view, health, index);
    }
    if let Ok(rule) = crate::lint::rule(finding.code()) {
        page.heading(rule.name());
        page.text(rule.explanation(), FAINT);
    }
}

pub(super) fn hook(page: &mut Page, view: View, health: &ProjectHealth, index: usize) {
    let hook = &health.setup.hooks()[index];
    page.title = format!("Hook · {}", hook.handler().label());
    page.field("event", Some(hook.event()));
    page.field("matcher", hook.matcher());
    page.field(
        "source",
        Some(hook.plugin_id().map_or(hook.source().as_str().to_owned(), |plugin| format!("plugin {plugin}"))),
    );
    page.field("file", Some(place(view, hook.location())));
    page.field("not active", hook.reason());
    for finding in health.findings.iter().filter(|finding| finding.is_about(index)) {
        let (glyph, style) = symbols::of_severity(finding.severity());
        page.text(&format!("{glyph} {}: {}", finding.message(), finding.consequence()), style);
    }
    runs(page, view, health, index);
    page.heading("Definition");
    page.text(&format!("{:#}", hook.handler().json()), PLAIN);
}

fn place(view: View, location: &Location) -> String {
    format!("{}:{}", view.short_path(location.file()), location.line())
}

fn runs(page: &mut Page, view: View, health: &ProjectHealth, index: usize) {
    let runs = &health.runs[index];
    page.heading("Recorded runs");
    if runs.count() == 0 {
        return page.text("None. A hook that succeeds silently leaves no record.", FAINT);
    }
    let counts = [
        ("succeeded", runs.succeeded),
        ("blocked", runs.blocked),
        ("failed", runs.failed),
        ("timed out", runs.timed_out),
    ];
    for (name, count) in counts {
        page.field(name, (count > 0).then(|| format::number(count)));
    }
    page.field(
        "time spent",
        runs.mean_duration().map(|mean| {
            format!("{}, {} a run", format::short_duration(runs.total_duration), format::short_duration(mean))
        }),
    );
    page.field(
        "last error",
        runs.last_failure.as_ref().map(|run| {
            format!(
                "{} ({})\n{}",
                run.outcome.name(),
                format::ago(run.time, view.now),
                runs.last_error.as_deref().unwrap_or_default()
            )
            .trim_end()
            .to_owned()
        }),
    );
}
