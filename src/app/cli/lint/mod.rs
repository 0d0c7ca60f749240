//! `cch-top lint`.

mod fix;
mod human;
mod machine;
mod subject;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{ArgGroup, Args, ValueEnum};
use color_eyre::Result;
use color_eyre::eyre::ensure;

use super::printer::Printer;
use super::{CommandContext, CommandOutcome};
use crate::Setup;
use crate::app::fix::plan::Plan;
use crate::lint::fix::Safety;
use crate::lint::{self, Finding, Options, Profile, Rule, Severity};

#[derive(Args)]
#[command(group(ArgGroup::new("fixing").multiple(true)))]
pub(super) struct LintArgs {
    /// A project, plugin, marketplace or file to check on its own [default: all that applies in the current folder]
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
    /// Also apply fixes that change which calls a hook sees, or that rest on a guess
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
    let alone = arguments.path.as_deref().map(|path| subject::places_for(path, context.places())).transpose()?;
    let places = alone.as_ref().unwrap_or(context.places());

    let mut all_fixes_written = true;
    if arguments.fix || arguments.diff {
        let plan = Plan::new(places, &options, if arguments.unsafe_fixes { Safety::Unsafe } else { Safety::Safe });
        fix::report_skipped(&plan, places);
        if arguments.diff {
            fix::preview(&plan, places, output)?;
        } else {
            all_fixes_written = fix::apply(&plan, places);
        }
    }
    let (findings, setup) = match &alone {
        Some(places) => {
            let setup = Setup::load(places);
            (lint::check(&setup, &options), Arc::new(setup))
        }
        None => context.check_project(&options).map(|checked| (checked.health.findings, checked.health.setup))?,
    };
    if !arguments.diff {
        super::despite_closed_pipe(print(arguments.format, &findings, &setup, &options, output))?;
    }
    ensure!(all_fixes_written, "not every fix could be written");
    let has_errors = findings.iter().any(|finding| finding.severity() == Severity::Error);
    Ok(if has_errors { CommandOutcome::Faults } else { CommandOutcome::Fine })
}

fn print(
    format: LintFormat,
    findings: &[Finding],
    setup: &Setup,
    options: &Options,
    output: &mut Printer,
) -> std::io::Result<()> {
    match format {
        LintFormat::Human => human::print(findings, setup, options, output),
        LintFormat::Json => output.json_under("findings", findings),
        LintFormat::Sarif => output.json(&machine::sarif(findings, &std::env::current_dir()?)),
        LintFormat::Github => {
            let base = std::env::current_dir()?;
            for finding in findings.iter().flat_map(Finding::occurrences) {
                writeln!(output, "{}", machine::annotation(finding, &base))?;
            }
            Ok(())
        }
    }
}
