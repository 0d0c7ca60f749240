//! `cch-top show`.

mod markdown;

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::eyre;
use markdown::MarkdownWriter;

use super::command_context::CommandContext;
use super::outcome::CommandOutcome;
use super::printer::{self, Printer};
use super::session_id::{agent_by_prefix, by_prefix};
use super::tail::{self, TailArgs};
use crate::app::history::Selection;
use crate::app::insight::conversation::{Detail, ItemReader, ThreadFile};
use crate::transcript::Thread;

const READ_BYTES: u64 = 1 << 20;

#[derive(Args)]
pub(super) struct ShowArgs {
    /// A session's id, or the start of one
    session: String,
    /// A subagent's id, or the start of one [default: the main thread]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Print the events of all its threads, as `tail --no-follow --json` does
    #[arg(long, conflicts_with = "agent")]
    json: bool,
}

pub(super) fn run(arguments: &ShowArgs, context: &CommandContext, output: &mut Printer) -> Result<CommandOutcome> {
    if arguments.json {
        return tail::run(&TailArgs::whole_session_as_json(&arguments.session), context, output);
    }
    let (mut history, files) = context.history();
    let mut tracker = context.tracker(&mut history, files, Selection::All);
    let sessions = tracker.sessions(context.now());
    let session = by_prefix("session", &arguments.session, &sessions, |session| &session.id)?;
    let agent = arguments.agent.as_deref().map(|prefix| agent_by_prefix(prefix, session)).transpose()?;
    let thread = Thread { session: session.id.clone(), agent: agent.map(|agent| agent.id.clone()) };
    let file = ThreadFile { thread, path: None }.file(&tracker);
    let file =
        file.ok_or_else(|| eyre!("session {} has no transcript: only its cost and title are kept", session.id))?;
    context.warn_of_files(&history);

    let secrets = context.secrets.including(session.cwd.as_deref());
    let reader =
        ItemReader { file: &file, agent: agent.map(|it| it.id.as_str()), detail: Detail::Full, secrets: &secrets };
    let mut writer = MarkdownWriter::start(session, agent, context.zone(), output)?;
    for start in (0..file.size).step_by(READ_BYTES as usize) {
        let read = reader.read(&(start..start + READ_BYTES))?;
        printer::warn(read.warning);
        read.items.iter().try_for_each(|item| writer.write(item))?;
    }
    Ok(CommandOutcome::Fine)
}
