//! The command line: a file for each command.

mod adopt;
mod command_context;
mod context;
mod cost;
mod demo_home;
mod explain;
mod folders;
mod forget;
mod hooks;
mod interface;
mod inventory;
mod lint;
mod manuals;
mod outcome;
mod period;
mod printer;
mod reading;
mod search;
mod session_id;
mod sessions;
mod show;
mod spec;
mod status;
mod statusline;
mod subjects;
mod table;
mod tail;
mod why;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use color_eyre::Result;
use color_eyre::eyre::ensure;
use command_context::{CommandContext, GlobalArgs};
use demo_home::Caller;
use outcome::{CommandOutcome, despite_closed_pipe};
use printer::Printer;

/// Live sessions, subagents, cost and hook lint for Claude Code.
///
/// Without a command it opens the interface. Exit status: 0 fine, 1 lint errors, drift or no match, 2 could not run.
#[derive(Parser)]
#[command(name = "cch-top", version, max_term_width = 110)]
#[group(skip)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    interface: interface::ScreenArgs,
    #[command(flatten)]
    global: GlobalArgs,
}

#[derive(Subcommand)]
enum CliCommand {
    /// List sessions with their subagents, newest first
    Sessions(sessions::SessionsArgs),
    /// Print one short line, for a tmux bar
    Status(status::StatusArgs),
    /// Be Claude Code's statusLine, and save the plan limits that it is told
    Statusline(statusline::StatuslineArgs),
    /// Print the live feed, a line for each event
    Tail(tail::TailArgs),
    /// Find text in all conversations, newest first
    Search(search::SearchArgs),
    /// Print a conversation as Markdown
    Show(show::ShowArgs),
    /// Report what was spent
    Cost(cost::CostArgs),
    /// Explain where the money went, in a session or a period
    Why(why::WhyArgs),
    /// Show what fills a session's context
    Context(context::ContextArgs),
    /// List plugins, skills, commands, agents and MCP servers, with their use and cost
    Inventory(inventory::InventoryArgs),
    /// List the hooks of every source, and why some do not run
    Hooks(hooks::HooksArgs),
    /// Check hooks and the rest of the configuration
    Lint(lint::LintArgs),
    /// Say what a lint rule looks for, with a bad and a good example
    Explain(explain::ExplainArgs),
    /// Show the hook catalogue, or compare it with the Agent SDK's
    Spec(spec::SpecArgs),
    /// Delete a project, or all before a date, from cch-top's own history
    Forget(forget::ForgetArgs),
    /// Give the stored history of a config folder that has moved to the current one
    Adopt(adopt::AdoptArgs),
    /// Print completions for a shell
    Completions(manuals::CompletionsArgs),
    /// Print the man page
    Man,
}

/// Runs the program with the arguments and the environment of this process.
pub fn main() -> ExitCode {
    let mut output = Printer::new();
    let had_terminal = output.is_terminal();
    let result = run(CommandLine::parse(), &mut output);
    match result.and_then(|exit| Ok(despite_closed_pipe(output.flush()).map(|()| exit)?)) {
        Ok(CommandOutcome::Fine) => ExitCode::SUCCESS,
        Ok(CommandOutcome::Faults) => ExitCode::from(1),
        // The terminal has closed, which is how many people quit.
        Err(_) if had_terminal && !output.is_terminal() => ExitCode::SUCCESS,
        // The pipe was closed because its reader needs no more output, as with `| head`.
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            printer::tell("error", &format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// Finding the time zone lists the system's zone files, which is a noticeable part of a quick report. jiff keeps it.
fn while_loading_zone<T>(work: impl FnOnce() -> T) -> T {
    crate::app::history::workers::beside(work, || drop(jiff::tz::TimeZone::system()))
}

fn run(arguments: CommandLine, output: &mut Printer) -> Result<CommandOutcome> {
    color_eyre::config::HookBuilder::default().display_env_section(false).install()?;
    let Some(command) = arguments.command else {
        return interface::run(&arguments.interface, arguments.global, &CommandLine::command, output);
    };
    ensure!(
        arguments.interface == interface::ScreenArgs::default(),
        "SESSION and the flags under Options in `cch-top --help` are for the interface, and do not go with a command"
    );
    // Some commands need no home folder, as when a package is built.
    let context =
        || CommandContext::new(arguments.global, Caller::Command).inspect(|it| printer::warn(&it.config.warnings));
    match command {
        CliCommand::Sessions(arguments) => sessions::run(&arguments, &context()?, output),
        CliCommand::Status(arguments) => status::run(&arguments, &while_loading_zone(context)?, output),
        CliCommand::Statusline(arguments) => statusline::run(&arguments, context, output),
        CliCommand::Tail(arguments) => tail::run(&arguments, &context()?, output),
        CliCommand::Search(arguments) => search::run(&arguments, &context()?, output),
        CliCommand::Show(arguments) => show::run(&arguments, &context()?, output),
        CliCommand::Cost(arguments) => cost::run(&arguments, &while_loading_zone(context)?, output),
        CliCommand::Why(arguments) => why::run(&arguments, &context()?, output),
        CliCommand::Context(arguments) => context::run(&arguments, &context()?, output),
        CliCommand::Inventory(arguments) => inventory::run(&arguments, &context()?, output),
        CliCommand::Hooks(arguments) => hooks::run(&arguments, &context()?, output),
        CliCommand::Lint(arguments) => lint::run(&arguments, &context()?, output),
        CliCommand::Explain(arguments) => explain::run(&arguments, output),
        CliCommand::Spec(arguments) => spec::run(&arguments, output),
        CliCommand::Forget(arguments) => forget::run(&arguments, &context()?, output),
        CliCommand::Adopt(arguments) => adopt::run(&arguments, &context()?, output),
        CliCommand::Completions(arguments) => manuals::completions(&arguments, CommandLine::command(), output),
        CliCommand::Man => manuals::man(CommandLine::command(), output),
    }
}
