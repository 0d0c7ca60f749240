//! `cch-top inventory`.

use clap::Args;
use color_eyre::Result;

use super::printer::{self, Printer};
use super::table::Table;
use super::{CommandContext, CommandOutcome};
use crate::app::display::columns::{Column, Fit};
use crate::app::health::ProjectHealth;
use crate::inventory::{Health, Item};

#[derive(Args)]
pub(super) struct InventoryArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const COLUMNS: [Column; 5] = [
    Column::new("KIND", Fit::Word, 0),
    Column::new("NAME", Fit::Text(24), 0),
    Column::new("SCOPE", Fit::Word, 1),
    Column::new("STATE", Fit::Text(12), 0),
    Column::new("PATH", Fit::Text(20), 2),
];

pub(super) fn run(arguments: &InventoryArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let (ProjectHealth { setup, inventory, .. }, warnings) = &context.health(&context.config.lint)?;
    let problems: Vec<_> = setup.problems().iter().map(ToString::to_string).collect();
    printer::warn(&problems);

    if arguments.json {
        output.json_report(inventory, &[&problems[..], warnings].concat())?;
        return Ok(CommandOutcome::Fine);
    }
    let mut table = Table::new(&COLUMNS);
    for (kind, item) in inventory.items() {
        let path = item.path().map(|path| context.places().abbreviate(path)).unwrap_or_default();
        table.add([kind.short_name(), item.name(), item.scope().as_str(), &state(item), &path].map(str::to_owned));
    }
    table.print(output)?;
    Ok(CommandOutcome::Fine)
}

fn state(item: &Item) -> String {
    match (item.reason(), item.health()) {
        (Some(reason), _) => reason.to_owned(),
        (None, None | Some(Health::Unknown)) => "active".to_owned(),
        (None, Some(health)) => format!("active, {}", health.as_str()),
    }
}
