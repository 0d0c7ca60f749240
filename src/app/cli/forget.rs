//! `cch-top forget`.

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::{OptionExt, ensure, eyre};

use super::command_context::CommandContext;
use super::outcome::CommandOutcome;
use super::period::zone_named;
use super::printer::{self, Printer};
use crate::app::history::Selection;
use crate::app::history::projects::Projects;
use crate::app::history::report::{Days, date_of, start_of};
use crate::app::history::store::{ForgetScope, Store};
use crate::app::live::State;
use crate::text::count;

/// Give --project DIR for the sessions that started in or below that folder, --before DATE, or both for what meets both.
/// No transcript is touched.
#[derive(Args)]
pub(super) struct ForgetArgs {
    /// The first day to keep: 2026-12-01, 20261201, today or 30d
    #[arg(long, value_name = "DATE")]
    before: Option<String>,
    /// The time zone that the day is in [default: the system's]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
}

pub(super) fn run(arguments: &ForgetArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let zone = zone_named(arguments.tz.as_deref(), context)?;
    let days = arguments.before.as_ref().map(|typed| Days::parse(typed, date_of(context.now(), &zone))).transpose();
    let before = days.map_err(|problem| eyre!("--before: {problem}"))?.map(|days| start_of(days.first, &zone));
    ensure!(
        before.is_none_or(|before| before <= context.now()),
        "--before: that day has not begun, so it would forget everything"
    );
    ensure!(
        context.named_project.is_some() || before.is_some(),
        "say what to forget: --project DIR, --before DATE, or both"
    );
    let path = context.store.as_ref().ok_or_eyre("with --no-store or --demo there is nothing to forget")?;

    // All new lines are read first. Otherwise the next scan would find them, and bring back what was forgotten.
    let (mut history, files) = context.history();
    let histories = history.histories(Selection::All).histories;
    let projects = Projects::new(&histories, context.places());
    let sessions = context.tracker(&mut history, files, Selection::All).sessions(context.now());
    let running = sessions.iter().filter(|session| session.state() != State::Ended);
    let scope = ForgetScope {
        sessions: context.named_project.as_ref().map(|project| projects.sessions_within(project).cloned().collect()),
        before,
        running: running.map(|session| session.id.clone()).collect(),
    };
    printer::warn(history.warnings());
    let forgotten =
        history.file().and_then(|(store, ids)| store.forget(ids, &scope).map_err(|error| error.to_string()));
    let forgotten = forgotten.map_err(|cause| eyre!("cannot change {}: {cause}", path.display()))?;
    let copies = Store::damaged_files(path);
    printer::warn(copies.map(|copy| format!("{} still holds what was forgotten: delete it too", copy.display())));
    printer::warn(forgotten.wipe_error.map(|error| {
        format!("deleted titles may linger in {}, which could not be compacted: {error}", path.display())
    }));
    output.line(&format!(
        "Forgot {} and {}.",
        count(forgotten.sessions, "session"),
        count(forgotten.requests, "request")
    ))?;
    Ok(CommandOutcome::Fine)
}
