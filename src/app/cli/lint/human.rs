//! Findings as source snippets.

use std::io;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::app::cli::printer::Printer;
use crate::app::fix::plan::Plan;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Options, Severity};
use crate::{Places, Setup, text};

const MAX_REPEATS_NAMED: usize = 12;

pub(super) fn print(findings: &[Finding], setup: &Setup, options: &Options, output: &mut Printer) -> io::Result<()> {
    let is_coloured = output.is_terminal() && setup.places().variable("NO_COLOR").is_none();
    let renderer = if is_coloured { Renderer::styled() } else { Renderer::plain() };
    let renderer = renderer.term_width(output.width().unwrap_or(140));
    for finding in findings {
        // Each part is sanitised already.
        output.styled(&(renderer.render(&[report(finding, setup)]) + "\n"))?;
    }
    let counts = [Severity::Error, Severity::Warning, Severity::Notice].map(|severity| {
        text::count(findings.iter().filter(|finding| finding.severity() == severity).count(), severity.as_str())
    });
    output.line(&format!("Checked {}: {}.", text::count(setup.hooks().len(), "hook"), counts.join(", ")))?;
    print_fixable(findings, setup.places(), options, output)
}

/// The fixes are tried in memory first, so that the counts leave out those that would be withheld.
fn print_fixable(findings: &[Finding], places: &Places, options: &Options, output: &mut Printer) -> io::Result<()> {
    let with_fix: Vec<_> = findings.iter().filter(|finding| finding.fix.is_some()).collect();
    let mut promised = 0;
    for (max_risk, flags) in [(Safety::Safe, "--fix"), (Safety::Unsafe, "--fix --unsafe-fixes")] {
        let offered = with_fix.iter().filter_map(|finding| finding.fix.as_ref()).filter(|fix| fix.safety <= max_risk);
        if offered.count() <= promised {
            continue;
        }
        let plan = Plan::new(places, options, max_risk);
        let fixable = with_fix.iter().filter(|finding| plan.fixes(finding)).count();
        if fixable > promised {
            output.line(&format!("`{flags}` fixes {fixable}."))?;
            promised = fixable;
        }
    }
    Ok(())
}

fn report<'a>(finding: &'a Finding, setup: &Setup) -> Group<'a> {
    let level = match finding.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Notice => Level::NOTE.with_name("notice"),
    };
    let location = finding.location();
    let path = setup.places().abbreviate(location.file());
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
