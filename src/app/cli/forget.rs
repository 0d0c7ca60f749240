//! `cch-top forget`.

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::{OptionExt, ensure, eyre};

use super::context::CommandContext;
use super::cost::zone_named;
use super::outcome::CommandOutcome;
use super::printer::{self, Printer};
use crate::app::history::report::{Days, date_of, start_of};
use crate::app::history::store::{ForgetScope, Store};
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
    let what = ForgetScope { project: context.named_project.clone(), before };
    ensure!(
        what.project.is_some() || what.before.is_some(),
        "say what to forget: --project DIR, --before DATE, or both"
    );
    let path = context.store.as_ref().ok_or_eyre("with --no-store or --demo there is nothing to forget")?;

    // Read all new lines first. Otherwise the next scan would find them, and bring back what was forgotten.
    drop(context.history());
    let forget = || {
        let mut store = Store::open(path)?;
        let folders = context.config_dirs.iter().map(|folder| store.folder(folder)).collect::<Result<Vec<_>, _>>()?;
        store.forget(&folders, &what)
    };
    let forgotten = forget().map_err(|error| eyre!("cannot change {}: {error}", path.display()))?;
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
