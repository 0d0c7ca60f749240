//! `cch-top adopt`.

use std::path::PathBuf;

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::{OptionExt, ensure, eyre};

use super::command_context::CommandContext;
use super::folders::resolved;
use super::outcome::CommandOutcome;
use super::printer::Printer;

/// Use this if a report says that history holds a config folder that no longer exists. The history goes to the folder of
/// --config-dir, and a request that both hold counts once.
#[derive(Args)]
pub(super) struct AdoptArgs {
    /// The path that the config folder used to have
    #[arg(value_name = "OLD_DIR")]
    old_dir: PathBuf,
}

pub(super) fn run(arguments: &AdoptArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let path = context.store.as_ref().ok_or_eyre("with --no-store or --demo there is no history to change")?;
    let (old, new) = (resolved(&arguments.old_dir)?, &context.config_dirs[0]);
    ensure!(old != *new, "{} is the current config folder", old.display());
    let (mut history, _) = context.history();
    let moved = history.file().and_then(|(store, _)| store.move_history(&old, new).map_err(|error| error.to_string()));
    let was_found = moved.map_err(|cause| eyre!("cannot change {}: {cause}", path.display()))?;
    ensure!(was_found, "history holds nothing of {}", old.display());
    output.line(&format!("The history of {} now belongs to {}.", old.display(), new.display()))?;
    Ok(CommandOutcome::Fine)
}
