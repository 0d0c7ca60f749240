//! `cch-top spec`.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use color_eyre::Result;
use color_eyre::eyre::{WrapErr, ensure};

use super::outcome::{CommandOutcome, despite_closed_pipe};
use super::printer::Printer;
use crate::app::spec::{self, BUILT_IN, Drift, Spec};
use crate::system::disk;

const LARGEST_FILE: u64 = 4 << 20;

#[derive(Args)]
pub(super) struct SpecArgs {
    #[command(subcommand)]
    command: SpecCommand,
}

#[derive(Subcommand)]
enum SpecCommand {
    /// Print the built-in catalogue of events, fields and tools as JSON
    Show,
    /// Build a catalogue from the Agent SDK's type declarations
    Extract {
        /// sdk.d.ts, from the npm package @anthropic-ai/claude-agent-sdk
        file: PathBuf,
    },
    /// Compare two catalogues, as Markdown, and exit 1 if they differ
    Diff {
        /// The JSON of `spec show` or `spec extract`
        old: PathBuf,
        /// The catalogue to compare it with
        new: PathBuf,
    },
}

pub(super) fn run(arguments: &SpecArgs, output: &mut Printer) -> Result<CommandOutcome> {
    match &arguments.command {
        SpecCommand::Show => output.json(&*BUILT_IN)?,
        SpecCommand::Extract { file } => {
            output.json(&spec::extract(&read(file)?).wrap_err_with(|| file.display().to_string())?)?;
        }
        SpecCommand::Diff { old, new } => {
            let drift = Drift::between(&catalogue(old)?, &catalogue(new)?);
            despite_closed_pipe(drift.markdown_lines().iter().try_for_each(|line| output.line(line)))?;
            if !drift.is_empty() {
                return Ok(CommandOutcome::Faults);
            }
        }
    }
    Ok(CommandOutcome::Fine)
}

fn read(file: &Path) -> Result<String> {
    // A pipe is fine here, as in `spec diff <(cch-top spec show) new.json`.
    let bytes = File::open(file).and_then(|source| disk::read_all(source, 0, LARGEST_FILE));
    let bytes = bytes.wrap_err_with(|| format!("cannot read {}", file.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn catalogue(file: &Path) -> Result<Spec> {
    let not_a_catalogue = || format!("{} is not a catalogue from `spec show` or `spec extract`", file.display());
    let spec: Spec = serde_json::from_str(&read(file)?).wrap_err_with(not_a_catalogue)?;
    ensure!(!spec.events.is_empty(), "{}: it has no events", not_a_catalogue());
    Ok(spec)
}
