//! `cch-top hooks`.

use clap::Args;
use color_eyre::Result;
use serde_json::json;

use super::output::{self, Output};
use super::table::Table;
use super::{Context, Verdict};
use crate::columns::{Column, Fit};
use crate::settings::Hook;
use crate::{Places, Setup, text};

#[derive(Args)]
pub(super) struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const COLUMNS: [Column; 6] = [
    Column::new("EVENT", Fit::Word, 0),
    Column::new("MATCHER", Fit::Text(12), 1),
    Column::new("HANDLER", Fit::Text(16), 0),
    Column::new("SOURCE", Fit::Word, 2),
    Column::new("WHERE", Fit::Text(24), 3),
    Column::new("STATE", Fit::Text(12), 0),
];

pub(super) fn run(arguments: &Arguments, context: &Context, output: &mut Output) -> Result<Verdict> {
    let places = context.places();
    let setup = Setup::load(places);
    output::warn(setup.problems().iter().map(ToString::to_string));
    let is_held_back = !setup.settings().is_trusted() && setup.hooks().iter().any(Hook::is_active);
    output::warn(is_held_back.then_some("this folder is not trusted yet, so an interactive session runs no hook"));

    if arguments.json {
        output.json(&json!({"hooks": setup.hooks()}))?;
    } else if setup.hooks().is_empty() {
        output.line(&format!("No hooks apply in {}.", places.project().display()))?;
    } else {
        let mut table = Table::new(&COLUMNS);
        setup.hooks().iter().for_each(|hook| table.add(row(hook, places)));
        table.print(output)?;
    }
    Ok(Verdict::Fine)
}

fn row(hook: &Hook, places: &Places) -> [String; 6] {
    let location = hook.location();
    let active = if hook.handler().is_async() { "active, async" } else { "active" };
    [
        text::excerpt(hook.event(), 24),
        text::excerpt(&hook.matcher().unwrap_or_default(), 40),
        hook.handler().label(),
        hook.source().as_str().to_owned(),
        format!("{}:{}", places.abbreviate(location.file()), location.line()),
        hook.reason().map_or_else(|| active.to_owned(), |reason| format!("inactive: {reason}")),
    ]
}
