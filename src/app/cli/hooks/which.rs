//! `cch-top hooks which`.

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::ensure;

use super::shared::HooksFormat;
use crate::analysis::condition;
use crate::analysis::firing::Occurrence;
use crate::app::cli::CommandContext;
use crate::app::cli::printer::{self, Printer};
use crate::app::cli::table::Table;
use crate::app::display::columns::{Column, Fit};
use crate::hook::catalogue::{CATALOGUE, EventInfo, SubjectKind, is_mcp_tool_name};
use crate::text;

#[derive(Args)]
pub(super) struct WhichArgs {
    /// An event, such as PreToolUse
    #[arg(value_parser = super::shared::parse_event)]
    event: &'static EventInfo,
    /// What its matchers are compared with, such as a tool's name
    value: Option<String>,
    /// The tool's input, for `if` rules
    #[arg(long, value_name = "JSON")]
    input: Option<String>,
}

const COLUMNS: [Column; 5] = [
    Column::new("FIRES", Fit::Word, 0),
    Column::new("HANDLER", Fit::Text(16), 0),
    Column::new("SOURCE", Fit::Word, 2),
    Column::new("WHERE", Fit::Text(24), 1),
    Column::new("REASON", Fit::Text(40), 0),
];

pub(super) fn run(
    arguments: &WhichArgs,
    format: HooksFormat,
    context: &CommandContext,
    output: &mut Printer,
) -> Result<()> {
    let (event, value, places) = (arguments.event, arguments.value.as_deref(), context.places());
    // Parsed here, since clap's error would repeat the text with any secret in it.
    let input = arguments.input.as_deref().map(super::shared::parse_tool_input).transpose()?;
    ensure!(input.is_none() || condition::is_evaluated_on(event), "--input: {} is not about a tool call", event.name);
    printer::warn(value.and_then(|value| unknown_value_warning(event, value)));

    let setup = context.setup()?;
    let mut firings = Occurrence { event, value, tool_input: input.as_ref() }.firings(&setup);
    printer::warn(setup.problems().iter().map(ToString::to_string));
    let is_held_back = !setup.settings().is_trusted() && !firings.is_empty();
    printer::warn(is_held_back.then_some(super::shared::UNTRUSTED));

    if format == HooksFormat::Json {
        return Ok(output.json_under("handlers", firings)?);
    }
    if firings.is_empty() {
        return Ok(output.line(&format!("No {} hooks apply in {}.", event.name, places.project().display()))?);
    }
    firings.sort_by_key(|firing| (firing.fires != Some(true), firing.fires.is_some()));
    let mut table = Table::new(&COLUMNS);
    for firing in firings {
        let location = firing.hook.location();
        table.add([
            firing.fires.map_or("maybe", |fires| if fires { "yes" } else { "no" }).to_owned(),
            firing.hook.handler().label(),
            firing.hook.source().as_str().to_owned(),
            format!("{}:{}", places.abbreviate(location.file()), location.line()),
            firing.reason,
        ]);
    }
    Ok(table.print(output)?)
}

/// Returns a warning if Claude Code would never send this value.
fn unknown_value_warning(event: &EventInfo, value: &str) -> Option<String> {
    let Some(subject) = &event.matcher else { return Some(format!("{} ignores matchers", event.name)) };
    let is_known = match subject.kind {
        SubjectKind::Tool => CATALOGUE.tool_names().any(|name| name == value) || is_mcp_tool_name(value),
        SubjectKind::Closed => subject.values.iter().any(|known| known == value),
        _ => true,
    };
    (!is_known).then(|| format!("`{}` is no known `{}`", text::excerpt(value, 40), subject.field))
}
