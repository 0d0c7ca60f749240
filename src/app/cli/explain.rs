//! `cch-top explain`.

use clap::Args;
use color_eyre::Result;

use super::CommandOutcome;
use super::printer::Printer;
use crate::lint::{self, Profile, Rule};

#[derive(Args)]
pub(super) struct ExplainArgs {
    /// A rule's code or name [default: list them all]
    #[arg(value_name = "CODE", value_parser = lint::rule)]
    rule: Option<&'static Rule>,
}

pub(super) fn run(arguments: &ExplainArgs, output: &mut Printer) -> Result<CommandOutcome> {
    let title = |rule: &Rule| format!("{} {}", rule.code(), rule.name());
    let Some(rule) = arguments.rule else {
        for rule in lint::rules() {
            output.line(&title(rule))?;
        }
        return Ok(CommandOutcome::Fine);
    };
    output.line(&title(rule))?;
    output.line("")?;
    output.paragraph(rule.explanation())?;
    let profile = match rule.example_profile() {
        Profile::Default => String::new(),
        other => format!(", with --profile {}", other.as_str()),
    };
    for (heading, example) in [("Bad", rule.bad_example()), ("Good", rule.good_example())] {
        output.line("")?;
        output.line(&format!("{heading}{profile}:"))?;
        for (path, content) in example {
            output.line(&format!("  {path}"))?;
            for line in content.lines() {
                output.line(&format!("    {line}"))?;
            }
        }
    }
    Ok(CommandOutcome::Fine)
}
