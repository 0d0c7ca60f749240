//! Findings as source snippets.

use std::io;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::report::{Checked, Report};
use crate::app::cli::printer::Printer;
use crate::app::fix::plan::Plan;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Options, Severity};
use crate::{Places, Setup, text};

const MAX_REPEATS_NAMED: usize = 12;

pub(super) fn print(report: &Report, options: &Options, output: &mut Printer) -> io::Result<()> {
    let renderer = if output.has_styles() { Renderer::styled() } else { Renderer::plain() };
    let renderer = renderer.term_width(output.width().unwrap_or(140));
    for (finding, setup) in report.findings() {
        // Each part is sanitised already.
        output.styled(&(renderer.render(&[snippet(finding, setup, report.parts[0].setup.places())]) + "\n"))?;
    }
    if report.is_empty() {
        output.line("Nothing was checked: there are no settings, plugins, skills, agents or MCP servers here.")?;
        return output.line("A PATH, such as `.`, is also searched for projects, plugins and dotfiles below it.");
    }
    let counts = [Severity::Error, Severity::Warning, Severity::Notice]
        .map(|severity| text::count(report.count(severity), severity.as_str()));
    output.line(&format!("Checked {}: {}.", report.scope(), counts.join(", ")))?;
    let mut promised = 0;
    for (max_risk, flags) in [(Safety::Safe, "--fix"), (Safety::Unsafe, "--fix --unsafe-fixes")] {
        if report.parts.iter().map(|part| with_fix(part, max_risk).count()).sum::<usize>() <= promised {
            continue;
        }
        let fixable = report.parts.iter().map(|part| count_fixable(part, options, max_risk)).sum();
        if fixable > promised {
            output.line(&format!("`{flags}` fixes {fixable}."))?;
            promised = fixable;
        }
    }
    Ok(())
}

fn with_fix(part: &Checked, max_risk: Safety) -> impl Iterator<Item = &Finding> {
    part.findings.iter().filter(move |finding| finding.fix.as_ref().is_some_and(|fix| fix.safety <= max_risk))
}

/// The fixes are tried in memory first, so that the count leaves out those that would be withheld.
fn count_fixable(part: &Checked, options: &Options, max_risk: Safety) -> usize {
    if with_fix(part, max_risk).next().is_none() {
        return 0;
    }
    let plan = Plan::new(part.setup.places(), options, max_risk);
    with_fix(part, Safety::Unsafe).filter(|finding| plan.fixes(finding)).count()
}

/// The file's path is shown relative to `base`.
fn snippet<'a>(finding: &'a Finding, setup: &Setup, base: &Places) -> Group<'a> {
    let level = match finding.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Notice => Level::NOTE.with_name("notice"),
    };
    let location = finding.location();
    let path = base.abbreviate(location.file());
    let title = level.primary_title(finding.message()).id(finding.code());
    let group = match finding.source_line(setup) {
        Some((line, marked)) => {
            let mark = AnnotationKind::Primary.span(marked).label(finding.consequence());
            title.element(Snippet::source(line).path(path).line_start(location.line()).annotation(mark))
        }
        None => title
            .element(Origin::path(path).line(location.line()).char_column(location.column()))
            .element(Level::NOTE.message(finding.consequence())),
    };
    let lines: Vec<_> = finding.repeats().map(|repeat| repeat.line().to_string()).collect();
    let named = lines[..lines.len().min(MAX_REPEATS_NAMED)].join(", ");
    let repeats = format!("the same {}, on line {named}", text::count(lines.len(), "more time"));
    group
        .elements((!lines.is_empty()).then(|| Level::NOTE.message(repeats)))
        .element(Level::HELP.message(finding.help()))
}
