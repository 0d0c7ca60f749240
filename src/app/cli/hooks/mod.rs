//! `cch-top hooks`, and the commands under it.

mod list;
mod payload;
mod verdict;
mod which;

use clap::{Args, Subcommand};
use color_eyre::Result;

use super::output::Output;
use super::{Context, Exit};
use crate::hook::catalogue::{CATALOGUE, EventInfo};

const UNTRUSTED: &str = "this folder is not trusted yet, so an interactive session runs no hook";

#[derive(Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Say which handlers an event would start, and why the others would not
    Which(which::Arguments),
    /// Print a realistic input, to pipe into a script
    Payload(payload::Arguments),
    /// Read a script's output, and say what Claude Code would do with it
    Verdict(verdict::Arguments),
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Json,
}

pub(super) fn run(arguments: &Arguments, context: &Context, output: &mut Output) -> Result<Exit> {
    let format = if arguments.json { Format::Json } else { Format::Text };
    match &arguments.command {
        None => list::run(format, context, output),
        Some(Command::Which(arguments)) => which::run(arguments, format, context, output),
        Some(Command::Payload(arguments)) => payload::run(arguments, context, output),
        Some(Command::Verdict(arguments)) => verdict::run(arguments, format, output),
    }?;
    Ok(Exit::Fine)
}

fn event(name: &str) -> Result<&'static EventInfo, String> {
    CATALOGUE.event(name).ok_or_else(|| match crate::hook::spelling::event_meant_by(name) {
        Some(nearest) => format!("there is no such event; the nearest is {}", nearest.name),
        None => "there is no such event; `cch-top spec show` lists them".to_owned(),
    })
}
