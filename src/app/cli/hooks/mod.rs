//! `cch-top hooks`, and the commands under it.

mod list;
mod payload;
mod shared;
mod verdict;
mod which;

use clap::{Args, Subcommand};
use color_eyre::Result;

use super::printer::Printer;
use super::{CommandContext, CommandOutcome};
use shared::HooksFormat;

#[derive(Args)]
pub(super) struct HooksArgs {
    #[command(subcommand)]
    command: Option<HooksCommand>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum HooksCommand {
    /// Say which handlers an event would start, and why the others would not
    Which(which::WhichArgs),
    /// Print a realistic input, to pipe into a script
    Payload(payload::PayloadArgs),
    /// Read a script's output, and say what Claude Code would do with it
    Verdict(verdict::VerdictArgs),
}

pub(super) fn run(arguments: &HooksArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let format = if arguments.json { HooksFormat::Json } else { HooksFormat::Text };
    match &arguments.command {
        None => list::run(format, context, output),
        Some(HooksCommand::Which(arguments)) => which::run(arguments, format, context, output),
        Some(HooksCommand::Payload(arguments)) => payload::run(arguments, context, output),
        Some(HooksCommand::Verdict(arguments)) => verdict::run(arguments, format, output),
    }?;
    Ok(CommandOutcome::Fine)
}
