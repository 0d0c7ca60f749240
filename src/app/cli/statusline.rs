//! `cch-top statusline`. Claude Code runs it after each reply, so it reads no history.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use clap::Args;
use color_eyre::Result;
use color_eyre::eyre::WrapErr;
use foldhash::HashSet;

use super::command_context::CommandContext;
use super::folders::resolved;
use super::outcome::CommandOutcome;
use super::printer::{self, Printer};
use super::status::needs_you;
use crate::app::display::format;
use crate::app::health::hook_errors;
use crate::app::live::limits::{PlanReadings, SavedStatus, StatusInput};
use crate::app::live::{FAILING_FOR, waiting_sessions};
use crate::cost::Money;
use crate::system::time::{Millis, SECOND};
use crate::transcript::{Attribution, HookRun, Reader, TranscriptEvent, TranscriptFile};
use crate::{Setup, lint};

/// The last reply is looked for this far from the end of a transcript, and then further.
const TAIL_BYTES: [u64; 2] = [128 << 10, 32 << 20];
const MAX_INPUT_BYTES: u64 = 16 << 20;

#[derive(Args)]
pub(super) struct StatuslineArgs {
    /// Your own status line, in single quotes if it uses the shell. It gets the same input, and its output is shown in place of ours
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// What the end of the session's transcript says.
#[derive(Default)]
struct LastLines {
    replied_at: Option<Millis>,
    hook_runs: Vec<HookRun>,
}

pub(super) fn run(
    arguments: &StatuslineArgs,
    context: impl FnOnce() -> Result<CommandContext>,
    output: &mut Printer,
) -> Result<CommandOutcome> {
    let mut bytes = Vec::new();
    if !io::stdin().is_terminal() {
        // Whatever came before an error is still used.
        let _ = io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes);
    }
    let theirs = (!arguments.command.is_empty()).then(|| start(&arguments.command, &bytes));
    let input = StatusInput::parse(&bytes);
    let context = context().inspect_err(|error| printer::warn([format!("{error:#}")])).ok();
    let last_lines = input.transcript.as_deref().map(LastLines::of).unwrap_or_default();
    let saved = context.as_ref().map(|context| save(&input, &last_lines, context));
    if let Some(child) = theirs {
        let status = child.and_then(|mut child| child.wait());
        let status = status.wrap_err_with(|| format!("cannot run `{}`", arguments.command[0].display()))?;
        std::process::exit(status.code().unwrap_or(1));
    }

    let now = jiff::Timestamp::now().as_millisecond();
    let mut parts = own_parts(&input, now);
    if let Some((context, (config_dir, saved))) = context.as_ref().zip(saved) {
        let mut readings = PlanReadings::new(context.data_folder.as_deref(), &config_dir, &[]);
        readings.add(saved);
        parts.extend(readings.limits(now).iter().map(|limit| limit.describe(now, &context.zone())));
        parts.extend(needs_you(&waiting_sessions(&[config_dir], input.session.as_deref())));
        let errors = errors_in_hooks(&input, &last_lines, context, now);
        parts.extend((errors > 0).then(|| format!("hooks ✖ {errors}")));
    }
    output.line(&if parts.is_empty() { "cch-top".to_owned() } else { parts.join("  ") })?;
    Ok(CommandOutcome::Fine)
}

/// One word that is no program is a line for the shell, as it would be in Claude Code's settings.
fn start(words: &[OsString], input: &[u8]) -> io::Result<Child> {
    let spawn = |command: &mut Command| command.stdin(Stdio::piped()).spawn();
    let mut child = spawn(Command::new(&words[0]).args(&words[1..])).or_else(|error| match words {
        [line] => spawn(Command::new("sh").arg("-c").arg(line)),
        _ => Err(error),
    })?;
    if let Some(mut stdin) = child.stdin.take() {
        // The command need not read its input.
        let _ = stdin.write_all(input);
    }
    Ok(child)
}

/// Returns the session's config folder, and all that is now known of the session.
fn save(input: &StatusInput, last_lines: &LastLines, context: &CommandContext) -> (PathBuf, SavedStatus) {
    let of_transcript = input.transcript.as_deref().and_then(|path| path.ancestors().nth(2));
    let of_transcript = of_transcript.filter(|folder| folder.ends_with("projects") && folder.is_dir());
    let config_dir = of_transcript.and_then(|projects| resolved(projects.parent()?).ok());
    let config_dir = config_dir.unwrap_or_else(|| context.config_dirs[0].clone());
    let Some(data_folder) = &context.data_folder else {
        return (config_dir, SavedStatus::default().updated(input, last_lines.replied_at, context.now()));
    };

    let folder = SavedStatus::folder(data_folder, &config_dir);
    let before = SavedStatus::of_session(&folder, input.session.as_deref().unwrap_or_default());
    let saved = before.clone().updated(input, last_lines.replied_at, context.now());
    if saved != before
        && context.store.is_some()
        && let Err(error) = saved.save(&folder)
    {
        printer::warn([format!("cannot save the plan limits in {}: {error}", folder.display())]);
    }
    (config_dir, saved)
}

fn own_parts(input: &StatusInput, now: Millis) -> Vec<String> {
    let context = input.window.as_ref().and_then(|window| {
        let tokens = window.tokens.map(|tokens| format!(" ({})", format::tokens(tokens))).unwrap_or_default();
        Some(format!("context {:.0}%{tokens}", window.used_percent?))
    });
    // Claude Code rounds the time up to a second, which would make five minutes read as six.
    let cache = input.cache_expires_at.map(|expiry| match expiry - SECOND - now {
        left @ 1.. => format!("cache {}", format::countdown(left)),
        _ => "cache cold".to_owned(),
    });
    let cost = input.cost_usd.map(|dollars| format::money(Money::from_dollars(dollars)));
    [input.model_name.clone(), context, cache, cost].into_iter().flatten().collect()
}

fn errors_in_hooks(input: &StatusInput, last_lines: &LastLines, context: &CommandContext, now: Millis) -> usize {
    let project = input.project.as_deref().filter(|folder| folder.is_dir() && context.named_project.is_none());
    let places = context.places().clone();
    let setup = Setup::load(&match project {
        Some(project) => places.with_project(project),
        None => places,
    });
    let mut seen = HashSet::default();
    let latest = last_lines.hook_runs.iter().rev().filter(|run| seen.insert((run.event(), run.handler)));
    let failing: Vec<&HookRun> = latest.filter(|run| run.is_failure() && now - run.time < FAILING_FOR).collect();
    hook_errors(&setup, &lint::check(&setup, &context.config.lint), failing)
}

impl LastLines {
    /// A transcript that cannot be read tells nothing. Before the first prompt there is none.
    fn of(path: &Path) -> Self {
        let Ok(file) = TranscriptFile::at(path) else { return Self::default() };
        let mut found = Self::default();
        for bytes in TAIL_BYTES {
            found = Self::within(&file, bytes).unwrap_or_default();
            if found.replied_at.is_some() || file.size <= bytes {
                break;
            }
        }
        found
    }

    fn within(file: &TranscriptFile, bytes: u64) -> Option<Self> {
        let start = match file.size.checked_sub(bytes) {
            Some(offset) => Reader::line_start_after(file.path(), offset).ok()??,
            None => 0,
        };
        let (mut found, mut attribution) = (Self::default(), Attribution::new(file));
        let read = Reader::open_span(file.path(), start..u64::MAX).ok()?.for_each_line(|line| {
            line.for_each_event(&line.origin(&mut attribution), |event| match event {
                TranscriptEvent::Response(_) | TranscriptEvent::PlanLimit(_) => {
                    found.replied_at = line.time_in_millis().or(found.replied_at);
                }
                TranscriptEvent::HookRun(run, _) => found.hook_runs.push(run),
                _ => {}
            });
        });
        read.ok().map(|_| found)
    }
}
