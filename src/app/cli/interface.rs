//! `cch-top` without a command.

use std::collections::BTreeSet;
use std::sync::Arc;

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::eyre;

use super::command_context::{CommandContext, GlobalArgs};
use super::demo_home::Caller;
use super::outcome::CommandOutcome;
use super::printer::Printer;
use super::session_id::by_prefix;
use crate::app::config::{AlertChannel, AlertKind, Budget, Flags};
use crate::app::history::Selection;
use crate::app::observer::ObserverInputs;
use crate::app::tui::{self, Theme};

const DEFAULT_SIZE: (u16, u16) = (120, 40);
const LARGEST_SIDE: u16 = 1000;

#[derive(Args, Default, PartialEq)]
#[group(skip)]
pub(super) struct ScreenArgs {
    /// Open the interface on this session: its id, or the start of one
    session: Option<String>,
    /// Print one finished frame as text, as happens without a terminal
    #[arg(long)]
    once: bool,
    /// The size of that frame [default: the terminal's, else 120x40]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u16, u16)>,
    /// Draw with ASCII characters only
    #[arg(long)]
    ascii: bool,
    /// Select and scroll with the mouse
    #[arg(long)]
    mouse: bool,
    /// Alert on these occasions [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', num_args = 0..=1, default_missing_value = "waiting,finished,hook,limit")]
    alert: Option<Vec<AlertKind>>,
    /// How to alert [default: bell]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    alert_by: Option<Vec<AlertChannel>>,
    /// Alert when today's cost passes this many dollars
    #[arg(long, value_name = "USD", value_parser = budget)]
    budget: Option<Budget>,
}

fn budget(typed: &str) -> Result<Budget, &'static str> {
    typed.trim_start_matches('$').parse().unwrap_or(f64::NAN).try_into()
}

fn size(typed: &str) -> Result<(u16, u16), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    let size = typed.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| format!("give a width and a height from 1 to {LARGEST_SIDE}, such as 100x30"))
}

pub(super) fn run(
    arguments: &ScreenArgs,
    global: GlobalArgs,
    grammar: &dyn Fn() -> clap::Command,
    output: &mut Printer,
) -> Result<CommandOutcome> {
    let is_interactive = output.is_terminal() && !arguments.once && arguments.size.is_none();
    let context = CommandContext::new(global, if is_interactive { Caller::Screen } else { Caller::Command })?;
    let session = arguments.session.as_deref().map(|prefix| find_session(prefix, &context, grammar)).transpose()?;
    let mut config_file = context.config_file.clone();
    config_file.flags = Flags {
        ascii: arguments.ascii,
        mouse: arguments.mouse,
        alerts_on: arguments.alert.clone(),
        alerts_by: arguments.alert_by.clone(),
        daily_budget: arguments.budget,
    };
    let config = Arc::new(config_file.read());
    let theme = Theme {
        is_colourless: std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()),
        is_ascii: config.screen.ascii,
    };
    let inputs = ObserverInputs { config_file, config, ..context.observer_inputs() };
    if is_interactive {
        context.play_demo();
        tui::run(inputs, session, theme)?;
    } else {
        // One line of the terminal is left free for the shell's prompt.
        let measured = output
            .is_terminal()
            .then(crossterm::terminal::size)
            .and_then(Result::ok)
            .filter(|&(width, height)| width > 0 && height > 1);
        let size = arguments.size.or(measured.map(|(width, height)| (width, height - 1))).unwrap_or(DEFAULT_SIZE);
        for line in tui::frame_once(inputs, session, context.now(), size, theme).iter() {
            output.line(line)?;
        }
    }
    Ok(CommandOutcome::Fine)
}

/// History is read first only if no transcript's name gives the id.
fn find_session(prefix: &str, context: &CommandContext, grammar: &dyn Fn() -> clap::Command) -> Result<String> {
    let files: Vec<_> = context.config_dirs.iter().flat_map(|folder| crate::transcript::find(folder).files).collect();
    let ids = Vec::from_iter(BTreeSet::from_iter(files.iter().filter_map(|file| file.session_id())));
    if let Ok(id) = by_prefix("session", prefix, &ids, |id| id) {
        return Ok((*id).to_owned());
    }
    let (mut history, files) = context.history();
    let sessions = context.tracker(&mut history, files, Selection::All).sessions(context.now());
    by_prefix("session", prefix, &sessions, |session| &session.id).map(|found| found.id.clone()).map_err(|error| {
        let grammar = grammar();
        let commands = grammar.get_subcommands().map(|command| command.get_name());
        let nearest = commands.min_by_key(|name| strsim::damerau_levenshtein(name, prefix));
        match nearest.filter(|name| strsim::damerau_levenshtein(name, prefix) <= 2) {
            Some(name) => eyre!("`{prefix}` is neither a command nor a session. Did you mean `{name}`?"),
            None => error,
        }
    })
}
