//! `cch-top hooks`.

use std::collections::BTreeMap;

use color_eyre::Result;

use super::shared::HooksFormat;
use crate::app::cli::CommandContext;
use crate::app::cli::printer::{self, Printer};
use crate::app::cli::reading::CheckedProject;
use crate::app::cli::table::Table;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::health::{ProjectHealth, Runs};
use crate::lint::{Finding, Severity};
use crate::settings::Hook;
use crate::{Places, text};

#[derive(serde::Serialize)]
struct HookWithRuns<'a> {
    #[serde(flatten)]
    hook: &'a Hook,
    runs: &'a Runs,
}

const COLUMNS: [Column; 8] = [
    Column::new("EVENT", Fit::Word, 0),
    Column::new("MATCHER", Fit::Text(12), 1),
    Column::new("HANDLER", Fit::Text(16), 0),
    Column::new("SOURCE", Fit::Word, 2),
    Column::new("WHERE", Fit::Text(24), 5),
    Column::new("STATE", Fit::Text(12), 0),
    Column::new("RECORDED RUNS", Fit::Word, 1),
    Column::new("TIME", Fit::Number, 3),
];

pub(super) fn run(format: HooksFormat, context: &CommandContext, output: &mut Printer) -> Result<()> {
    let places = context.places();
    let CheckedProject { health: ProjectHealth { setup, runs, findings, .. }, warnings, .. } =
        context.check_project(&context.config.lint)?;
    let problems: Vec<_> = setup.problems().iter().map(ToString::to_string).collect();
    printer::warn(&problems);
    let is_held_back = !setup.settings().is_trusted() && setup.hooks().iter().any(Hook::is_active);
    printer::warn(is_held_back.then_some(super::shared::UNTRUSTED));

    if format == HooksFormat::Json {
        let listed = setup.hooks().iter().zip(&runs).map(|(hook, runs)| HookWithRuns { hook, runs });
        output.json_report(&BTreeMap::from([("hooks", listed.collect::<Vec<_>>())]), &[problems, warnings].concat())?;
    } else if setup.hooks().is_empty() {
        output.line(&format!("No hooks apply in {}.", places.project().display()))?;
    } else {
        let mut table = Table::new(&COLUMNS);
        for (index, (hook, runs)) in setup.hooks().iter().zip(&runs).enumerate() {
            let finding =
                findings.iter().find(|finding| finding.is_about(index) && finding.severity() > Severity::Notice);
            table.add(row(hook, runs, finding, places));
        }
        table.print(output)?;
        // An error is too long for a cell.
        let errors = setup.hooks().iter().zip(&runs).filter_map(|(hook, runs)| Some((hook, runs.last_error.as_ref()?)));
        for (hook, error) in errors {
            let [event, _, handler, ..] = row(hook, &Runs::default(), None, places);
            output.line("")?;
            output.paragraph(&format!("The last error of {event} {handler}: {error}"))?;
        }
    }
    Ok(())
}

fn row(hook: &Hook, runs: &Runs, finding: Option<&Finding>, places: &Places) -> [String; 8] {
    let counts =
        [(runs.succeeded, "ok"), (runs.blocked, "blocked"), (runs.failed, "failed"), (runs.timed_out, "timed out")];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    let location = hook.location();
    let active = if hook.handler().is_async() { "active, async" } else { "active" };
    [
        text::excerpt(hook.event(), 24),
        text::excerpt(&hook.matcher().unwrap_or_default(), 40),
        hook.handler().label(),
        hook.source().as_str().to_owned(),
        format!("{}:{}", places.abbreviate(location.file()), location.line()),
        match (hook.reason(), finding) {
            (Some(reason), _) => format!("inactive: {reason}"),
            (None, Some(finding)) => {
                format!("{} {}: {}", finding.severity().as_str(), finding.code(), finding.consequence())
            }
            (None, None) => active.to_owned(),
        },
        counts.collect::<Vec<_>>().join(", "),
        if runs.timed > 0 { format::short_duration(runs.total_duration) } else { String::new() },
    ]
}
