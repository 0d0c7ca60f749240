//! `cch-top status`.

use std::sync::Arc;

use clap::Args;
use color_eyre::Result;
use serde_json::json;

use super::context::CommandContext;
use super::outcome::CommandOutcome;
use super::printer::{self, Printer};
use super::reading::reading_warnings;
use crate::app::display::format;
use crate::app::history::Selection;
use crate::app::history::report::{RecentSpend, price_warnings};
use crate::app::live::{SILENT_END, Session, State};
use crate::lint::{self, Severity};
use crate::text;

const NAME_COLUMNS: usize = 16;

#[derive(Args)]
pub(super) struct StatusArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &StatusArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let findings = lint::check(&context.setup()?, &context.config.lint);
    let (mut history, _) = context.history();
    let now = context.now();
    let sessions = context.tracker(&mut history, Vec::new(), Selection::ActiveSince(now - SILENT_END)).sessions(now);
    let spend = history.spend();
    let recent =
        RecentSpend::new(spend.sums.iter(), &spend.five_hour_resets, &context.config.prices, now, &context.zone());
    let mut warnings = reading_warnings(&history);
    warnings.extend(price_warnings(&recent.today));
    printer::warn(&warnings);
    warnings.extend_from_slice(&context.config.warnings);

    let in_state = |state| sessions.iter().filter(|session| session.state() == state).collect::<Vec<_>>();
    let waiting = in_state(State::Waiting);
    let working = in_state(State::Working).len();
    let errors = findings.iter().filter(|finding| finding.severity() == Severity::Error).count();
    if arguments.json {
        let who = |session: &&Arc<Session>| json!({"id": session.id, "cwd": session.cwd, "title": session.title, "waiting_for": session.status.waiting_for});
        output.json_line(&json!({
            "waiting": waiting.len(),
            "working": working,
            "needs_you": waiting.iter().map(who).collect::<Vec<_>>(),
            "today_cost_usd": recent.today.cost,
            "unpriced_models": recent.today.unpriced_models,
            "block_cost_usd": recent.active_block.as_ref().map(|block| block.total.cost),
            "hook_errors": errors,
            "warnings": printer::masked(&warnings),
        }))?;
        return Ok(CommandOutcome::Fine);
    }
    let needs_you = match waiting[..] {
        [] => None,
        // tmux would take a `#` in a folder's name for the start of a format.
        [only] => Some(format!("◆ {} needs you", text::cut(&only.project_name().replace('#', ""), NAME_COLUMNS))),
        _ => Some(format!("◆ {} need you", waiting.len())),
    };
    let parts = [
        needs_you,
        (working > 0).then(|| format!("● {working} working")),
        Some(format!("today {}", format::cost(&recent.today))),
        (!warnings.is_empty()).then(|| format!("▲ {}", text::count(warnings.len(), "warning"))),
        (errors > 0).then(|| format!("hooks ✖ {errors}")),
    ];
    output.line(&parts.into_iter().flatten().collect::<Vec<_>>().join("  "))?;
    Ok(CommandOutcome::Fine)
}
