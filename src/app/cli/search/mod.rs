//! `cch-top search`.

mod report;
mod sessions;

use std::io::Write;

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::{ensure, eyre};
use report::{Match, Report};
use sessions::SessionIndex;

use super::command_context::CommandContext;
use super::outcome::CommandOutcome;
use super::period::PeriodArgs;
use super::printer::{self, Printer};
use crate::app::history::workers;
use crate::app::insight::search::{Hit, Passage, Pattern, Query, Search, Syntax, TextKind};

/// More than this would push the newest matches off a terminal.
const LIMIT_ON_TERMINAL: usize = 20;
/// This many hits are quoted at once, on all cores.
const HITS_PER_TURN: usize = 256;

#[derive(Args)]
pub(super) struct SearchArgs {
    /// What to look for. Case is ignored unless it has a capital
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    /// Take TEXT as a regular expression
    #[arg(short = 'e', long)]
    regex: bool,
    /// Look only in these kinds of text [default: all but thinking]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    kind: Vec<TextKind>,
    #[command(flatten)]
    period: PeriodArgs,
    /// Stop after this many matches, or never if it is 0 [default: 20 on a terminal, else 0]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &SearchArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let typed = arguments.words.join(" ");
    ensure!(!typed.is_empty(), "the text to search for is empty");
    let syntax = if arguments.regex { Syntax::Regex } else { Syntax::Literal };
    let pattern = Pattern::new(&typed, syntax).map_err(|problem| eyre!(problem))?;
    let period = arguments.period.resolve(context)?;
    let query = Query { pattern, kinds: arguments.kind.clone(), period: period.times };
    let limit = arguments.limit.or((output.is_terminal() && !arguments.json).then_some(LIMIT_ON_TERMINAL));

    let mut sessions = SessionIndex::new(context);
    let mut search = Search::new(query.clone(), sessions.files_to_search());
    let mut report = Report::new(arguments.json, limit.filter(|&limit| limit > 0), period.zone, context.now());
    while !search.is_finished() && !report.is_cut_short {
        let mut hits = search.next_hits();
        hits.retain(|hit| sessions.is_wanted(&hit.thread.session));
        for hits in hits.chunks(HITS_PER_TURN.min(report.limit.saturating_add(1))) {
            if !report.is_cut_short {
                print_hits(hits, &query, &mut sessions, &mut report, output)?;
            }
        }
    }
    let gone = sessions.gone_within(&query);
    for session in
        gone.iter().filter(|session| session.title.as_ref().is_some_and(|it| query.pattern.find(it).is_some()))
    {
        let passage =
            Passage::around(session.title.as_deref().unwrap_or_default(), &query.pattern, &Default::default());
        report.add(&Match { session, agent: None, time: session.last_at, kind: None, passage }, output)?;
    }

    printer::warn(&search.warnings);
    let warnings = [sessions.warn(), Vec::from_iter(search.warnings)].concat();
    report.finish(&query.pattern, gone.len(), &warnings, output)?;
    Ok(if report.count > 0 { CommandOutcome::Fine } else { CommandOutcome::Faults })
}

fn print_hits(
    hits: &[Hit],
    query: &Query,
    sessions: &mut SessionIndex,
    report: &mut Report,
    output: &mut Printer,
) -> Result<()> {
    let secrets = sessions.load(hits);
    let passages = workers::map(hits.iter().collect(), |hit| Passage::of(hit, query, &secrets));
    for (hit, passage) in hits.iter().zip(passages) {
        if let Some((session, passage)) = sessions.get(&hit.thread.session).zip(passage) {
            let agent = hit.thread.agent.as_deref();
            report.add(&Match { session, agent, time: hit.time, kind: Some(hit.kind), passage }, output)?;
        }
    }
    Ok(output.flush()?)
}
