//! `cch-top hooks verdict`.

use std::io::Read;

use clap::{Args, ValueEnum};
use color_eyre::Result;
use color_eyre::eyre::{OptionExt, ensure};

use super::shared::HooksFormat;
use crate::analysis::verdict::{FinishedHook, judge};
use crate::app::cli::printer::Printer;
use crate::hook::catalogue::EventInfo;
use crate::text;

const MAX_OUTPUT_BYTES: u64 = 8 << 20;
const TEXT_COLUMNS: usize = 300;

#[derive(Args)]
pub(super) struct VerdictArgs {
    /// An event, such as PreToolUse
    #[arg(value_parser = super::shared::parse_event)]
    event: &'static EventInfo,
    /// The script's exit status
    #[arg(long, value_name = "N", default_value_t = 0)]
    exit: u8,
    /// What the script printed to stderr
    #[arg(long, value_name = "TEXT", default_value = "")]
    stderr: String,
    /// The handler's `onFailure`
    #[arg(long, value_name = "WHAT", default_value = "continue")]
    on_failure: OnFailure,
    /// The handler is `async`
    #[arg(long = "async")]
    is_async: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum OnFailure {
    Continue,
    Block,
}

pub(super) fn run(arguments: &VerdictArgs, format: HooksFormat, output: &mut Printer) -> Result<()> {
    let mut stdout = Vec::new();
    std::io::stdin().take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut stdout)?;
    ensure!(stdout.len() as u64 <= MAX_OUTPUT_BYTES, "the output on stdin is over {} MiB", MAX_OUTPUT_BYTES >> 20);
    let run = FinishedHook {
        stdout: &text::repair_json(&stdout),
        stderr: &arguments.stderr,
        status: arguments.exit.into(),
        blocks_on_failure: arguments.on_failure == OnFailure::Block,
        is_async: arguments.is_async,
    };
    let mut verdict = judge(&arguments.event.name, run).ok_or_eyre("nothing is known of this event's output")?;
    for heard in &mut verdict.heard {
        heard.text = text::excerpt(&heard.text, TEXT_COLUMNS);
    }
    if format == HooksFormat::Json {
        return Ok(output.json(&verdict)?);
    }
    let effects = if verdict.effects.is_empty() {
        "all goes on as without the hook".to_owned()
    } else {
        verdict.effects.join("; ")
    };
    output.paragraph(&format!("{}: {effects}.", if verdict.blocked { "Blocked" } else { "Not blocked" }))?;
    for heard in &verdict.heard {
        output.paragraph(&format!("To {}, from {}: {}", heard.by.name(), heard.from, heard.text))?;
    }
    for dropped in &verdict.dropped {
        output.paragraph(&format!("Dropped {dropped}."))?;
    }
    Ok(())
}
