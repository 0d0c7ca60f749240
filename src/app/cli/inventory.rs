//! `cch-top inventory`.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;
use color_eyre::Result;
use serde_json::{Map, Value, json};

use super::printer::{self, Printer};
use super::reading::CheckedProject;
use super::subjects::{Subjects, enclosing_plugin};
use super::table::Table;
use super::{CommandContext, CommandOutcome};
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::extensions::ItemKind;
use crate::app::insight::config_cost::{ConfigCosts, ItemCost};
use crate::inventory::{Health, Item};
use crate::settings::Scope;
use crate::system::time::Millis;
use crate::{Places, Setup};

#[derive(Args)]
pub(super) struct InventoryArgs {
    /// A project, plugin or marketplace to list on its own, with all that is nested in it
    path: Option<PathBuf>,
    /// List only what is loaded and was never used, dearest first
    #[arg(long, conflicts_with = "path")]
    unused: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const JSON_LISTS: [(ItemKind, &str); 5] = [
    (ItemKind::Plugin, "plugins"),
    (ItemKind::Skill, "skills"),
    (ItemKind::Command, "commands"),
    (ItemKind::Agent, "agents"),
    (ItemKind::Server, "mcp_servers"),
];

type CostedItem<'a> = (ItemKind, &'a Item, ItemCost);

pub(super) fn run(arguments: &InventoryArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    match &arguments.path {
        Some(path) => list_folder(path, arguments, context, output)?,
        None => list_session(arguments, context, output)?,
    }
    Ok(CommandOutcome::Fine)
}

/// What one run lists.
struct Listing<'a> {
    items: Vec<CostedItem<'a>>,
    instructions: Vec<(PathBuf, ItemCost)>,
    warnings: Vec<String>,
    places: &'a Places,
}

fn problems_of(setup: &Setup) -> impl Iterator<Item = String> {
    setup.problems().iter().map(ToString::to_string)
}

fn list_folder(path: &Path, arguments: &InventoryArgs, context: &CommandContext, output: &mut Printer) -> Result<()> {
    let Subjects { setups, mut warnings } = Subjects::at(path, context.places())?;
    let (mut items, mut listed) = (Vec::new(), HashSet::new());
    for setup in &setups {
        warnings.extend(problems_of(setup));
        let own = setup.inventory().items().filter(|(_, item)| item.scope() != Scope::Builtin);
        let unlisted = own.filter(|(kind, item)| listed.insert((kind.name(), item.name(), item.path())));
        items.extend(unlisted.map(|(kind, item)| (kind, item, ItemCost::default())));
    }
    printer::warn(&warnings);
    let listing = Listing { items, instructions: Vec::new(), warnings, places: setups[0].places() };
    print(listing, arguments, context.now(), output)
}

fn list_session(arguments: &InventoryArgs, context: &CommandContext, output: &mut Printer) -> Result<()> {
    let CheckedProject { health, histories, files, warnings } = context.check_project(&context.config.lint)?;
    let (places, now, inventory) = (context.places(), context.now(), &health.inventory);
    let secrets = context.secrets.including(histories.values().filter_map(|history| history.summary.cwd()));
    let costs = ConfigCosts::read(&histories, &files, places, &context.config.prices, &secrets, now);
    let mut problems: Vec<_> = problems_of(&health.setup).chain(costs.warnings.iter().cloned()).collect();
    let is_listed = |root: &Path| inventory.plugins().iter().any(|it| it.path().is_some_and(|it| it.starts_with(root)));
    if enclosing_plugin(places).is_some_and(|root| !is_listed(root)) {
        let hint =
            "a session does not load the plugin or marketplace in this folder: run `cch-top inventory .` to list it";
        problems.push(hint.to_owned());
    }
    printer::warn(&problems);

    let costed = |(kind, item)| (kind, item, costs.of_item(kind, item, inventory));
    let mut items: Vec<CostedItem> = inventory.items().map(costed).collect();
    let mut instructions = costs.of_instructions(places);
    if arguments.unused {
        items.retain(|(_, item, cost)| cost.uses == Some(0) && item.scope() != Scope::Builtin);
        items.sort_by_key(|(.., cost)| Reverse((cost.cost, cost.context_tokens)));
        instructions.clear();
    }
    print(Listing { items, instructions, warnings: [problems, warnings].concat(), places }, arguments, now, output)
}

fn print(listing: Listing<'_>, arguments: &InventoryArgs, now: Millis, output: &mut Printer) -> Result<()> {
    let Listing { items, instructions, warnings, places } = listing;
    if arguments.json {
        let mut report = Map::new();
        for (wanted, key) in JSON_LISTS {
            let list = items.iter().filter(|(kind, ..)| *kind == wanted);
            report.insert(key.to_owned(), list.map(|(_, item, cost)| with_cost(json!(item), cost)).collect());
        }
        let file = |path: &Path| json!({"name": places.abbreviate(path), "path": path.to_string_lossy()});
        let list = instructions.iter().map(|(path, cost)| with_cost(file(path), cost));
        report.insert("instructions".to_owned(), list.collect());
        output.json_report(&report, &warnings)?;
    } else if items.is_empty() && arguments.unused {
        output.line("No transcript shows a loaded item that was never used.")?;
    } else if items.is_empty() {
        output.line("There are no plugins, skills, commands, agents or MCP servers here.")?;
    } else {
        let mut table = Table::new(&columns(arguments.unused));
        for (kind, item, cost) in &items {
            let path = item.path().map(|path| places.abbreviate(path)).unwrap_or_default();
            let start = [kind.short_name(), item.name(), item.scope().as_str(), &state(item, cost)].map(str::to_owned);
            table.add(start.into_iter().chain(figures(cost, now)).chain([path]));
        }
        for (path, cost) in &instructions {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let start = ["file", &name, "", if path.exists() { "active" } else { "gone" }].map(str::to_owned);
            table.add(start.into_iter().chain(figures(cost, now)).chain([places.abbreviate(path)]));
        }
        table.print(output)?;
    }
    Ok(())
}

/// For what is unused, the file to edit matters more than the state.
fn columns(is_unused: bool) -> [Column; 9] {
    [
        Column::new("KIND", Fit::Word, if is_unused { 2 } else { 0 }),
        Column::new("NAME", Fit::Text(24), 0),
        Column::new("SCOPE", Fit::Word, 4),
        Column::new("STATE", Fit::Text(12), if is_unused { 5 } else { 0 }),
        Column::new("USES", Fit::Number, if is_unused { 7 } else { 2 }),
        Column::new("LAST USE", Fit::Number, 6),
        Column::new("TOKENS", Fit::Number, if is_unused { 3 } else { 1 }),
        Column::new("30 DAYS", Fit::Number, if is_unused { 0 } else { 3 }),
        Column::new("PATH", Fit::Text(20), if is_unused { 0 } else { 5 }),
    ]
}

fn with_cost(mut item: Value, cost: &ItemCost) -> Value {
    if let (Some(members), Value::Object(figures)) = (item.as_object_mut(), json!(cost)) {
        members.extend(figures);
    }
    item
}

fn figures(cost: &ItemCost, now: Millis) -> [String; 4] {
    [
        cost.uses.map(|uses| format::number(uses as u64)),
        cost.last_used_at.map(|time| format::ago(time.as_millisecond(), now)),
        cost.context_tokens.map(format::number),
        cost.cost.map(format::money),
    ]
    .map(Option::unwrap_or_default)
}

fn state(item: &Item, cost: &ItemCost) -> String {
    match (item.reason(), item.health()) {
        (Some(reason), _) => reason.to_owned(),
        _ if cost.description_dropped => "active, description dropped from the listing".to_owned(),
        (None, None | Some(Health::Unknown)) => "active".to_owned(),
        (None, Some(health)) => format!("active, {}", health.as_str()),
    }
}
