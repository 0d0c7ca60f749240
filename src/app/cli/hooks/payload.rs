//! `cch-top hooks payload`.

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::{OptionExt, ensure};

use crate::app::cli::CommandContext;
use crate::app::cli::printer::{self, Printer};
use crate::hook::catalogue::{CATALOGUE, EventInfo, is_mcp_tool_name};
use crate::hook::sample;

/// The project that the samples were recorded in.
const RECORDED_PROJECT: &str = "/home/dev/shop";

#[derive(Args)]
pub(super) struct PayloadArgs {
    /// An event, such as PreToolUse
    #[arg(value_parser = super::shared::parse_event)]
    event: &'static EventInfo,
    /// The tool, on an event about a call [default: Bash]
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
}

pub(super) fn run(arguments: &PayloadArgs, context: &CommandContext, output: &mut Printer) -> Result<()> {
    let (event, tool) = (&arguments.event.name, arguments.tool.as_deref());
    let payload = sample(event, tool).ok_or_eyre("there is no sample of this event")?;
    if let Some(tool) = tool {
        ensure!(
            payload.get("tool_name").or(payload.get("tool_calls")).is_some(),
            "--tool: {event} is not about a tool call"
        );
        let is_known = CATALOGUE.tool_names().any(|name| name == tool) || is_mcp_tool_name(tool);
        printer::warn(
            (!is_known)
                .then(|| format!("Claude Code has no tool `{tool}` that cch-top knows of, so its input is empty")),
        );
    }
    // A hook script may change directory to `cwd`, so that must be a folder that exists.
    let project = serde_json::to_string(&context.places().project().to_string_lossy())?;
    Ok(output.line(&payload.to_string().replace(RECORDED_PROJECT, &project[1..project.len() - 1]))?)
}
