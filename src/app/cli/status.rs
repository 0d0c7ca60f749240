//! `cch-top status`.

use std::sync::Arc;

use clap::Args;
use color_eyre::Result;
use serde_json::{Value, json};

use super::command_context::CommandContext;
use super::outcome::CommandOutcome;
use super::printer::{self, Printer};
use super::reading::reading_warnings;
use crate::app::display::format;
use crate::app::health::hook_errors;
use crate::app::history::report::{RecentSpend, price_warnings};
use crate::app::history::{Depth, Selection};
use crate::app::live::limits::LimitUsage;
use crate::app::live::{SILENT_END, Session, State};
use crate::lint;
use crate::system::time::timestamp;
use crate::text;

const NAME_COLUMNS: usize = 16;

#[derive(Args)]
pub(super) struct StatusArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &StatusArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let setup = context.setup()?;
    let findings = lint::check(&setup, &context.config.lint);
    let (mut history, _) = context.history_for_spend(Depth::Everything);
    let (now, zone) = (context.now(), context.zone());
    let mut tracker = context.tracker(&mut history, Vec::new(), Selection::ActiveSince(now - SILENT_END));
    let (sessions, limits) = (tracker.sessions(now), tracker.plan.limits(now));
    let mut spend = history.spend();
    spend.five_hour_resets.extend(tracker.plan.five_hour_resets());
    let recent = RecentSpend::new(spend.sums.iter(), &spend.five_hour_resets, &context.config.prices, now, &zone);
    let mut warnings = reading_warnings(&history);
    warnings.extend(price_warnings(&recent.today));
    printer::warn(&warnings);
    warnings.extend_from_slice(&context.config.warnings);

    let in_state = |state| sessions.iter().filter(|session| session.state() == state).collect::<Vec<_>>();
    let waiting = in_state(State::Waiting);
    let working = in_state(State::Working).len();
    let errors = hook_errors(&setup, &findings, sessions.iter().flat_map(|session| session.hooks_failing_now()));
    if arguments.json {
        let who = |session: &&Arc<Session>| json!({"id": session.id, "cwd": session.cwd, "title": session.title, "waiting_for": session.status.waiting_for});
        output.json_line(&json!({
            "waiting": waiting.len(),
            "working": working,
            "needs_you": waiting.iter().map(who).collect::<Vec<_>>(),
            "today_cost_usd": recent.today.cost,
            "unpriced_models": recent.today.unpriced_models,
            "block_cost_usd": recent.active_block.as_ref().map(|block| block.total.cost),
            "limits": Vec::from_iter(limits.iter().map(limit_json)),
            "hook_errors": errors,
            "warnings": printer::masked(&warnings),
        }))?;
        return Ok(CommandOutcome::Fine);
    }
    // tmux would take a `#` in a folder's name for the start of a format.
    let folders: Vec<String> = waiting.iter().map(|session| session.project_name().replace('#', "")).collect();
    let described: Vec<String> = limits.iter().map(|limit| limit.describe(now, &zone)).collect();
    let parts = [
        needs_you(&folders),
        (working > 0).then(|| format!("● {working} working")),
        (!described.is_empty()).then(|| described.join("  ")),
        Some(format!("today {}", format::cost(&recent.today))),
        (!warnings.is_empty()).then(|| format!("▲ {}", text::count(warnings.len(), "warning"))),
        (errors > 0).then(|| format!("hooks ✖ {errors}")),
    ];
    output.line(&parts.into_iter().flatten().collect::<Vec<_>>().join("  "))?;
    Ok(CommandOutcome::Fine)
}

/// `folders` names the folder of each session that waits.
pub(super) fn needs_you(folders: &[String]) -> Option<String> {
    match folders {
        [] => None,
        [only] => Some(format!("◆ {} needs you", text::cut(only, NAME_COLUMNS))),
        _ => Some(format!("◆ {} need you", folders.len())),
    }
}

fn limit_json(LimitUsage { reading, full_at }: &LimitUsage) -> Value {
    json!({
        "window": reading.window,
        "used_percent": reading.used_percent,
        "resets_at": timestamp(reading.resets_at),
        "seen_at": timestamp(reading.seen_at),
        "full_at": full_at.map(timestamp),
    })
}
