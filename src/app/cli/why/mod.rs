//! `cch-top why`.

mod machine;
mod terminal;

use clap::Args;
use color_eyre::Result;
use foldhash::HashSet;

use super::command_context::CommandContext;
use super::outcome::CommandOutcome;
use super::period::PeriodArgs;
use super::printer::{self, Printer};
use super::session_id::by_prefix;
use crate::app::history::projects::Projects;
use crate::app::history::report::price_warnings;
use crate::app::history::{Depth, FileIndex, Selection};
use crate::app::insight::why::{SessionSource, explain_sessions, note_on_members};
use crate::cost::total::Pricer;

#[derive(Args)]
pub(super) struct WhyArgs {
    /// A session's id, or the start of one. With neither this nor dates, the last seven days are explained
    session: Option<String>,
    #[command(flatten)]
    period: PeriodArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &WhyArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let mut days = arguments.period.clone();
    if arguments.session.is_none() && days.since.is_none() && days.until.is_none() {
        days.since = Some("7d".to_owned());
    }
    let period = days.resolve(context)?;
    // A project is told by what all sessions say of their folders, and an id must be found however old it is.
    let project = context.named_project.as_deref().filter(|_| arguments.session.is_none());
    let is_period_alone = project.is_none() && arguments.session.is_none();
    let (mut history, files) = if is_period_alone {
        context.history_since(Depth::SpendAndAgents, period.times.start)
    } else {
        context.history()
    };
    let (histories, files) = (history.histories(Selection::All).histories, FileIndex::new(files));
    let mut chosen = Vec::from_iter(&histories);
    chosen.sort_unstable_by_key(|(id, _)| *id);
    if let Some(prefix) = &arguments.session {
        chosen = vec![*by_prefix("session", prefix, &chosen, |(id, _)| id)?];
    } else if let Some(project) = project {
        let projects = Projects::new(&histories, context.places());
        let within: HashSet<&String> = projects.sessions_within(project).collect();
        chosen.retain(|(id, _)| within.contains(id));
    }
    let session = arguments.session.as_ref().and(chosen.first()).map(|(id, _)| id.as_str());

    let prices = &context.config.prices;
    let sources = chosen.iter().filter_map(|(id, it)| SessionSource::new(id, it, &files).within(&period.times));
    let sources: Vec<_> = sources.collect();
    let sums = sources.iter().flat_map(|it| &it.history.sums).filter(|sum| period.times.contains(&sum.key.time));
    let total = Pricer::new(prices).total(sums);
    let secrets = context.secrets.including(sources.iter().filter_map(|it| it.history.summary.cwd()));
    let sessions = sources.len();
    let explanation = explain_sessions(sources, &period.times, prices, &secrets);

    let own_warnings = [price_warnings(&total), explanation.errors.clone()].concat();
    printer::warn(&own_warnings);
    let warnings = [context.warn_of(&history), own_warnings].concat();
    if arguments.json {
        output.json_report(&machine::report(&explanation, &total), &warnings)?;
    } else {
        let note_on_members = session.and_then(|id| {
            let mut tracker = context.tracker(&mut history, files.all().cloned().collect(), Selection::All);
            note_on_members(tracker.sessions(context.now()).iter().find(|session| session.id == id)?)
        });
        let scope = terminal::Scope { session, sessions, period: &period, total: &total, note_on_members };
        terminal::print(&explanation, &scope, context, output)?;
    }
    Ok(CommandOutcome::Fine)
}
