//! The command line: a file for each command.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod arenas;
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
mod output;
mod reading;
mod sessions;
mod spec;
mod status;
mod table;
mod tail;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use color_eyre::Result;
use color_eyre::eyre::ensure;
use context::{Common, Context};
use demo_home::Caller;
use output::Output;

/// Live sessions, subagents, cost and hook lint for Claude Code.
///
/// Without a command it opens the interface. Exit status: 0 fine, 1 lint errors or drift, 2 could not run.
#[derive(Parser)]
#[command(name = "cch-top", version, max_term_width = 110)]
#[group(skip)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    interface: interface::Arguments,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// List sessions with their subagents, newest first
    Sessions(sessions::Arguments),
    /// Print one short line, for a tmux bar or for statusLine
    Status(status::Arguments),
    /// Print the live feed, a line for each event
    Tail(tail::Arguments),
    /// Report what was spent
    Cost(cost::Arguments),
    /// List plugins, skills, commands, agents and MCP servers
    Inventory(inventory::InventoryArgs),
    /// List the hooks of every source, and why some do not run
    Hooks(hooks::HooksArgs),
    /// Check hooks and the rest of the configuration
    Lint(lint::LintArgs),
    /// Say what a lint rule looks for, with a bad and a good example
    Explain(explain::ExplainArgs),
    /// Show the hook catalogue, or compare it with the Agent SDK's
    Spec(spec::Arguments),
    /// Delete a project, or all before a date, from cch-top's own history
    Forget(forget::Arguments),
    /// Print completions for a shell
    Completions(manuals::Completions),
    /// Print the man page
    Man,
}

/// What a command that ran to its end found.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Fine,
    Faults,
}

/// Runs the program with the arguments and the environment of this process.
pub fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    arenas::share_one_if_limited();
    let mut output = Output::new();
    let had_terminal = output.is_terminal();
    let result = run(Arguments::parse(), &mut output);
    match result.and_then(|exit| Ok(despite_closed_pipe(output.flush()).map(|()| exit)?)) {
        Ok(Exit::Fine) => ExitCode::SUCCESS,
        Ok(Exit::Faults) => ExitCode::from(1),
        // The terminal has closed, which is how many people quit.
        Err(_) if had_terminal && !output.is_terminal() => ExitCode::SUCCESS,
        // The reader has all that it wants, as with `| head`.
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output::tell("error", &format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// For output that a verdict follows, so that `lint | head` still fails.
fn despite_closed_pipe(written: std::io::Result<()>) -> std::io::Result<()> {
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

fn run(arguments: Arguments, output: &mut Output) -> Result<Exit> {
    color_eyre::config::HookBuilder::default().display_env_section(false).install()?;
    let Some(command) = arguments.command else {
        return interface::run(&arguments.interface, arguments.common, output);
    };
    ensure!(
        arguments.interface == interface::Arguments::default(),
        "the flags under Options in `cch-top --help` are for the interface, and do not go with a command"
    );
    // Some commands need no home folder, as when a package is built.
    let context = || Context::new(arguments.common, Caller::Command).inspect(|it| output::warn(&it.config.warnings));
    match command {
        Command::Sessions(arguments) => sessions::run(&arguments, &context()?, output),
        Command::Status(arguments) => status::run(&arguments, &context()?, output),
        Command::Tail(arguments) => tail::run(&arguments, &context()?, output),
        Command::Cost(arguments) => cost::run(&arguments, &context()?, output),
        Command::Inventory(arguments) => inventory::run(&arguments, &context()?, output),
        Command::Hooks(arguments) => hooks::run(&arguments, &context()?, output),
        Command::Lint(arguments) => lint::run(&arguments, &context()?, output),
        Command::Explain(arguments) => explain::run(&arguments, output),
        Command::Spec(arguments) => spec::run(&arguments, output),
        Command::Forget(arguments) => forget::run(&arguments, &context()?, output),
        Command::Completions(arguments) => manuals::completions(&arguments, Arguments::command(), output),
        Command::Man => manuals::man(Arguments::command(), output),
    }
}
