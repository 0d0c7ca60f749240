//! `cch-top hooks payload`.

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::{OptionExt, ensure, eyre};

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
    /// The tool's input, in place of the sample's
    #[arg(long, value_name = "JSON")]
    input: Option<String>,
}

pub(super) fn run(arguments: &PayloadArgs, context: &CommandContext, output: &mut Printer) -> Result<()> {
    let (event, tool) = (&arguments.event.name, arguments.tool.as_deref());
    let mut payload = sample(event, tool).ok_or_eyre("there is no sample of this event")?;
    if let Some(tool) = tool {
        ensure!(
            payload.get("tool_name").or(payload.get("tool_calls")).is_some(),
            "--tool: {event} is not about a tool call"
        );
        let is_known = CATALOGUE.tool_names().any(|name| name == tool) || is_mcp_tool_name(tool);
        printer::warn(
            (!is_known && arguments.input.is_none())
                .then(|| format!("Claude Code has no tool `{tool}` that cch-top knows of, so its input is empty")),
        );
    }
    // A hook script may change directory to `cwd`, so that must be a folder that exists.
    let project = serde_json::to_string(&context.places().project().to_string_lossy())?;
    payload = serde_json::from_str(&payload.to_string().replace(RECORDED_PROJECT, &project[1..project.len() - 1]))?;
    if let Some(input) = &arguments.input {
        *payload.get_mut("tool_input").ok_or_else(|| eyre!("--input: {event} is not about one tool call"))? =
            super::shared::parse_tool_input(input)?;
    }
    Ok(output.line(&payload.to_string())?)
}
