//! `cch-top lint`.

mod fix;
mod human;
mod machine;
mod report;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{ArgGroup, Args, ValueEnum};
use color_eyre::Result;
use color_eyre::eyre::ensure;

use super::printer::{self, Printer};
use super::subjects::Subjects;
use super::{CommandContext, CommandOutcome};
use crate::Setup;
use crate::app::fix::plan::Plan;
use crate::lint::fix::Safety;
use crate::lint::{self, Finding, Options, Profile, Rule, Severity};
use report::{Checked, Report};

#[derive(Args)]
#[command(group(ArgGroup::new("fixing").multiple(true)))]
pub(super) struct LintArgs {
    /// A folder or file to check on its own, with all that is nested in it [default: all that applies in the current folder, and the plugin that it is in]
    path: Option<PathBuf>,
    /// How to print the findings
    #[arg(long, default_value = "human")]
    format: LintFormat,
    /// What the hooks are for: default, observability or policy
    #[arg(long)]
    profile: Option<Profile>,
    /// Leave out a rule, by its code or name; repeat it or separate with commas
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = lint::rule)]
    ignore: Vec<&'static Rule>,
    /// Apply the safe fixes, and report what is left
    #[arg(long, group = "fixing")]
    fix: bool,
    /// Show what --fix would change, and change nothing
    #[arg(long, group = "fixing", conflicts_with = "format")]
    diff: bool,
    /// Also apply fixes that change which calls a hook or a permission rule covers, or that rest on a guess
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum LintFormat {
    Human,
    Json,
    Sarif,
    Github,
}

pub(super) fn run(arguments: &LintArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let configured = arguments.profile.into_iter().fold(context.config.lint.clone(), Options::with_profile);
    let options = arguments.ignore.iter().copied().fold(configured, Options::ignoring);
    let find_subjects = || match &arguments.path {
        Some(path) => Subjects::at(path, context.places()),
        None => Ok(Subjects::around(context.places())),
    };
    let mut subjects = find_subjects()?;

    let mut all_fixes_written = true;
    if arguments.fix || arguments.diff {
        let session = arguments.path.is_none().then(|| context.places());
        let all_places: Vec<_> = session.into_iter().chain(subjects.setups.iter().map(Setup::places)).collect();
        for places in &all_places {
            let plan = Plan::new(places, &options, if arguments.unsafe_fixes { Safety::Unsafe } else { Safety::Safe });
            fix::report_skipped(&plan, all_places[0]);
            if arguments.diff {
                fix::preview(&plan, all_places[0], output)?;
            } else {
                all_fixes_written &= fix::apply(&plan, all_places[0]);
            }
        }
        subjects = find_subjects()?;
    }
    let (mut parts, mut warnings) = (Vec::new(), subjects.warnings);
    printer::warn(&warnings);
    if arguments.path.is_none() {
        let session = context.check_project(&options)?;
        parts.push(Checked { setup: session.health.setup, findings: session.health.findings });
        warnings.extend(session.warnings);
    }
    for setup in subjects.setups {
        parts.push(Checked { findings: lint::check(&setup, &options), setup: Arc::new(setup) });
    }
    let mut report = Report::new(parts, warnings);
    if let Some(path) = arguments.path.as_ref().filter(|_| report.is_empty()) {
        let warning = format!("found no configuration of Claude Code in {}", path.display());
        printer::warn([&warning]);
        report.warnings.push(warning);
    }
    if !arguments.diff {
        super::despite_closed_pipe(print(arguments.format, &report, &options, output))?;
    }
    ensure!(all_fixes_written, "not every fix could be written");
    Ok(if report.count(Severity::Error) > 0 { CommandOutcome::Faults } else { CommandOutcome::Fine })
}

fn print(format: LintFormat, report: &Report, options: &Options, output: &mut Printer) -> std::io::Result<()> {
    let findings: Vec<_> = report.findings().into_iter().map(|(finding, _)| finding).collect();
    match format {
        LintFormat::Human => human::print(report, options, output),
        LintFormat::Json => output.json_report(&BTreeMap::from([("findings", findings)]), &report.warnings),
        LintFormat::Sarif => output.json(&machine::sarif(&findings, &std::env::current_dir()?)),
        LintFormat::Github => {
            let base = std::env::current_dir()?;
            for finding in findings.into_iter().flat_map(Finding::occurrences) {
                writeln!(output, "{}", machine::annotation(finding, &base))?;
            }
            Ok(())
        }
    }
}
