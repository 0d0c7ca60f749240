//! `cch-top context`.

use std::collections::BTreeMap;

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::{bail, ensure};
use serde_json::{Value, json};

use super::command_context::CommandContext;
use super::outcome::CommandOutcome;
use super::printer::{self, Printer};
use super::session_id::{agent_by_prefix, by_prefix};
use super::table::Table;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::format;
use crate::app::history::Selection;
use crate::app::insight::context::{Part, SessionContext, ThreadContext, by_label};
use crate::app::live::window::Window;
use crate::system::time::timestamp;

#[derive(Args)]
pub(super) struct ContextArgs {
    /// A session's id, or the start of one
    session: String,
    /// A subagent's id, or the start of one [default: the main thread]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const COLUMNS: [Column; 3] = [
    Column::new("TOKENS", Fit::Number, 0),
    Column::new("SHARE", Fit::Number, 1),
    Column::new("PART", Fit::Text(20), 0),
];
const ROWS: usize = 20;

pub(super) fn run(arguments: &ContextArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    let (mut history, files) = context.history();
    let mut tracker = context.tracker(&mut history, files, Selection::All);
    let sessions = tracker.sessions(context.now());
    let session = by_prefix("session", &arguments.session, &sessions, |session| &session.id)?;
    let agent = arguments.agent.as_deref().map(|prefix| agent_by_prefix(prefix, session)).transpose()?;

    let mut files = tracker.files_of(&session.id);
    ensure!(!files.is_empty(), "session {} has no transcript, so its context cannot be told", session.id);
    files.retain(|file| agent.is_some() || file.agent_id().is_none());
    let read = SessionContext::of_files(files, context.secrets.including(session.cwd.as_deref()));
    let no_lines = ThreadContext::default();
    let thread = match (read.threads.get(&agent.map(|agent| agent.id.clone())), agent) {
        (None, Some(agent)) => bail!("subagent {} has no transcript, so its context cannot be told", agent.id),
        (thread, _) => thread.unwrap_or(&no_lines),
    };
    printer::warn(&read.errors);
    let warnings = [context.warn_of(&history), read.errors.clone()].concat();

    let parts = read.latest_parts(thread);
    let window = agent.map_or(&session.main, |agent| &agent.stats).window;
    if arguments.json {
        output.json_report(&as_json(thread, &parts, window), &warnings)?;
    } else {
        print(&parts, window, context, output)?;
    }
    Ok(CommandOutcome::Fine)
}

fn as_json(thread: &ThreadContext, parts: &[(&Part, u64)], window: Option<Window>) -> Value {
    let mut merged = BTreeMap::<Part, u64>::new();
    for (part, tokens) in parts {
        *merged.entry(part.as_reported()).or_default() += tokens;
    }
    let mut merged = Vec::from_iter(merged);
    merged.sort_by_key(|(_, tokens)| std::cmp::Reverse(*tokens));
    let part = |(part, tokens): &(Part, u64)| json!({"kind": part.kind, "name": part.name, "tokens": tokens});
    let requests =
        thread.measured_steps().map(|step| json!({"time": timestamp(step.request.time), "tokens": step.tokens}));
    json!({
        "tokens": parts.iter().map(|(_, tokens)| tokens).sum::<u64>(),
        "window": window.map(|window| window.tokens),
        "compacts_at": window.and_then(|window| window.compacts_at),
        "parts": Vec::from_iter(merged.iter().map(part)),
        "requests": Vec::from_iter(requests),
    })
}

fn print(parts: &[(&Part, u64)], window: Option<Window>, context: &CommandContext, output: &mut Printer) -> Result<()> {
    let total: u64 = parts.iter().map(|(_, tokens)| tokens).sum();
    if total == 0 {
        return Ok(output.line("No request has been answered yet.")?);
    }
    let of_window = window.map(|window| format!(" of {}", format::tokens(window.tokens))).unwrap_or_default();
    let compacts = window.and_then(|it| it.compacts_at).map(|at| format!(" It compacts at {}.", format::tokens(at)));
    let (tokens, compacts) = (format::number(total), compacts.unwrap_or_default());
    output.paragraph(&format!("The latest request held {tokens} tokens{of_window}.{compacts}"))?;
    output.line("")?;

    let mut rows = by_label(parts.iter().copied());
    if rows.len() > ROWS {
        let rest = rows.split_off(ROWS - 1);
        rows.push((format!("{} smaller parts", rest.len()), rest.iter().map(|(_, tokens)| tokens).sum()));
    }
    let mut table = Table::new(&COLUMNS);
    for (label, tokens) in rows {
        let share = format::percent(tokens.into(), total.into());
        table.add([format::number(tokens), share, format::with_tilde(&label, context.places().home())]);
    }
    Ok(table.print(output)?)
}
