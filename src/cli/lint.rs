//! `cch-top lint`.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use clap::{Args, ValueEnum};
use color_eyre::Result;
use serde_json::json;

use super::output::Output;
use super::{Context, Verdict};
use crate::checkup::Checkup;
use crate::lint::{self, Finding, Options, Profile, Rule, Severity};
use crate::{Places, Setup, text};

#[derive(Args)]
pub(super) struct Arguments {
    /// How to print the findings
    #[arg(long, default_value = "human")]
    format: Format,
    /// What the hooks are for: default, observability or policy
    #[arg(long, default_value = "default")]
    profile: Profile,
    /// Leave out a rule, by its code or name; repeat it or separate with commas
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = lint::rule)]
    ignore: Vec<&'static Rule>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
}

pub(super) fn run(arguments: &Arguments, context: &Context, output: &mut Output) -> Result<Verdict> {
    let options = arguments.ignore.iter().copied().fold(Options::default(), Options::ignoring);
    let Checkup { setup, findings, .. } = context.checkup(&options.with_profile(arguments.profile))?;
    match arguments.format {
        Format::Json => output.json(&json!({"findings": findings}))?,
        Format::Human => print(&findings, &setup, output)?,
    }
    let has_errors = findings.iter().any(|finding| finding.severity() == Severity::Error);
    Ok(if has_errors { Verdict::Faults } else { Verdict::Fine })
}

fn print(findings: &[Finding], setup: &Setup, output: &mut Output) -> io::Result<()> {
    let is_coloured = output.is_terminal() && setup.places().variable("NO_COLOR").is_none();
    let renderer = if is_coloured { Renderer::styled() } else { Renderer::plain() };
    let renderer = renderer.term_width(output.width().unwrap_or(140));
    for finding in findings {
        // Not through `Output::line`, which would strip the colours. Each part is sanitised already.
        writeln!(output, "{}\n", renderer.render(&[report(finding, setup.places())]))?;
    }
    let counts = [Severity::Error, Severity::Warning, Severity::Notice].map(|severity| {
        text::count(findings.iter().filter(|finding| finding.severity() == severity).count(), severity.as_str())
    });
    output.line(&format!("Checked {}: {}.", text::count(setup.hooks().len(), "hook"), counts.join(", ")))
}

fn report<'a>(finding: &'a Finding, places: &Places) -> Group<'a> {
    let level = match finding.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Notice => Level::NOTE.with_name("notice"),
    };
    let location = finding.location();
    let path = places.abbreviate(location.file());
    let title = level.primary_title(finding.message()).id(finding.code());
    let group = match location.shown_line() {
        Some((line, marked)) => {
            let mark = AnnotationKind::Primary.span(marked).label(finding.consequence());
            title.element(Snippet::source(line).path(path).line_start(location.line()).annotation(mark))
        }
        None => title
            .element(Origin::path(path).line(location.line()).char_column(location.column()))
            .element(Level::NOTE.message(finding.consequence())),
    };
    group.element(Level::HELP.message(finding.help()))
}
