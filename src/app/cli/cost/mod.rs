//! `cch-top cost`.

mod figures;
mod machine;
mod markdown;
mod terminal;

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::ensure;
use figures::CostReport;
use foldhash::HashSet;

use super::command_context::CommandContext;
use super::outcome::CommandOutcome;
use super::period::PeriodArgs;
use super::printer::Printer;
use crate::app::history::projects::Projects;
use crate::app::history::report::blocks::Blocks;
use crate::app::history::report::{Grouping, Report};
use crate::app::history::{Depth, Selection, SessionHistories, SpendHistory};
use crate::cost::total::Pricer;

#[derive(Args)]
pub(super) struct CostArgs {
    /// What each row is. Give one grouping, or two such as project,month
    #[arg(long, value_name = "GROUP", default_value = "day", value_delimiter = ',')]
    by: Vec<Grouping>,
    #[command(flatten)]
    period: PeriodArgs,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print CSV
    #[arg(long, group = "format")]
    csv: bool,
    /// Print Markdown, with the period, the total and what it leaves out
    #[arg(long, group = "format")]
    markdown: bool,
}

pub(super) fn run(arguments: &CostArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let groupings = &arguments.by[..];
    ensure!(groupings.len() <= 2, "--by takes one or two groupings, such as `project,month`");
    ensure!(groupings.first() != groupings.get(1), "--by: the two groupings are the same");
    let period = arguments.period.resolve(context)?;
    let project = context.named_project.as_deref();

    let needs_names = project.is_some() || groupings.iter().any(|grouping| grouping.needs_names());
    let (mut history, files) = context.history_for_spend(if needs_names { Depth::Everything } else { Depth::Spend });
    let histories = if needs_names { history.histories(Selection::All).histories } else { SessionHistories::default() };
    let projects = Projects::new(&histories, context.places());
    let SpendHistory { mut sums, mut five_hour_resets } = history.spend();
    five_hour_resets.extend(context.observer_inputs().plan_readings().five_hour_resets());
    // A five-hour block belongs to the account, so the requests of all projects decide when it starts.
    let blocks = Blocks::new(&sums, &five_hour_resets);
    if let Some(project) = project {
        let sessions: HashSet<&String> = projects.sessions_within(project).collect();
        sums.retain(|sum| sessions.contains(&sum.key.thread.session));
    }

    let (prices, now) = (&context.config.prices, context.now());
    let report = Report {
        sums: &sums,
        period: period.times.clone(),
        blocks: &blocks,
        histories: &histories,
        projects: &projects,
        prices,
        zone: &period.zone,
    };
    let report = CostReport {
        groupings,
        period: &period,
        project,
        first_request: report.buckets_in_period().map(|bucket| bucket.key.time).min(),
        rows: report.rows(groupings),
        total: report.total(),
        active_block: blocks.burn(&sums, &mut Pricer::new(prices), now).filter(|_| period.times.contains(&now)),
        skipped_lines: history.skipped_lines().iter().map(|(_, lines)| lines).sum(),
        reading_warnings: context.warn_of(&history),
        now,
    };
    match (arguments.json, arguments.csv, arguments.markdown) {
        (true, ..) => machine::print_json(&report, output)?,
        (_, true, _) => machine::print_csv(&report, output)?,
        (.., true) => markdown::print(&report, output)?,
        _ => terminal::print(&report, output)?,
    }
    // The process ends now, and freeing these piece by piece would take a twentieth of a repeated report.
    std::mem::forget((files, histories, sums));
    history.close_and_leak();
    Ok(CommandOutcome::Fine)
}
