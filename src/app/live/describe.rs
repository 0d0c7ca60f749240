//! Describes sessions and feed entries in words, for both the screen and the commands.

use jiff::tz::TimeZone;

use super::feed::{CallTimes, Doing, FeedEntry, FeedKind, OpenCall};
use super::session::{Agent, Session};
use super::state_file::{DIALOG, PERMISSION, QUESTION};
use super::status::State;
use crate::app::display::format;
use crate::system::time::{Millis, SECOND};
use crate::transcript::{AgentState, HookOutcome, Permission, ToolName};

impl OpenCall {
    pub fn describe(&self) -> String {
        match self.tool.as_str() {
            "AskUserQuestion" => self.summary.clone(),
            "ExitPlanMode" => format!("approve the plan {}", self.summary).trim_end().to_owned(),
            _ => format!("{} {}", self.name(), self.summary).trim_end().to_owned(),
        }
    }
}

impl Doing {
    pub fn describe(&self) -> String {
        match self {
            Self::Call(call) => call.describe(),
            Self::Thinking { attempt: ..=1, .. } => "thinking".to_owned(),
            Self::Thinking { attempt, .. } => format!("retrying, attempt {attempt}"),
        }
    }

    pub fn is_delegating(&self) -> bool {
        matches!(self, Self::Call(call) if call.launches_agent())
    }

    pub fn since(&self) -> Millis {
        match self {
            Self::Call(call) => call.since(),
            Self::Thinking { since, .. } => *since,
        }
    }
}

impl Session {
    /// Returns what the session waits for, in one word if the reason is a known one.
    pub fn short_reason(&self) -> Option<&str> {
        self.status.waiting_for.as_deref().map(|reason| match reason {
            PERMISSION => "permission",
            QUESTION => "question",
            DIALOG => "dialog",
            other => other,
        })
    }

    /// Describes what the session is doing, or what it is waiting for.
    pub fn action(&self, now: Millis, zone: &TimeZone) -> Option<String> {
        let continues = self.history.summary.continues_after_limit == Some(true) && self.state() != State::Ended;
        let words = if continues { "plan limit, continues by itself at" } else { "plan limit until" };
        let limit = self.limited_until.map(|until| format!("{words} {}", format::moment(until, now, zone)));
        match self.state() {
            State::Waiting => self.awaited.as_ref().map(|(_, call)| call.describe()),
            State::Working => {
                let running = self.agents.iter().filter(|agent| agent.state == AgentState::Running).count();
                let own = self.main.doing.as_ref().filter(|doing| running == 0 || !doing.is_delegating());
                own.map(Doing::describe)
                    .or((running > 0).then(|| format!("{} running", crate::text::count(running, "agent"))))
                    .or((self.busy_teammates > 0)
                        .then(|| format!("{} working", crate::text::count(self.busy_teammates, "teammate"))))
            }
            State::Idle => limit.or(self.idle_note.clone()),
            State::Ended => limit.or(self.was_stopped.then(|| "stopped".to_owned())),
        }
    }
}

impl FeedEntry {
    /// Returns a word for the entry's kind, and the entry's text.
    pub fn describe(&self) -> (String, String) {
        let word = match &self.kind {
            FeedKind::ToolCall { tool, .. } => return (ToolName::new(tool).to_string(), self.text.clone()),
            FeedKind::ToolResult { tool, .. } => {
                return (
                    "result".to_owned(),
                    format!("{}: {}", ToolName::new(tool.as_deref().unwrap_or("call")), self.text),
                );
            }
            FeedKind::Hook { run, handler } => {
                let event = &*run.name;
                let handler =
                    handler.as_deref().map(|handler| format!(" {}", short_command(handler))).unwrap_or_default();
                let said = if self.text.is_empty() { String::new() } else { format!(": {}", self.text) };
                return ("hook".to_owned(), format!("{}{handler}{said}", event.split(':').next().unwrap_or(event)));
            }
            FeedKind::Compaction { tokens_before, tokens_after } => {
                let sizes: Vec<String> =
                    [tokens_before, tokens_after].into_iter().flatten().copied().map(format::tokens).collect();
                return ("compacted".to_owned(), sizes.join(" → "));
            }
            FeedKind::Message { from } if !from.is_empty() => {
                return ("message".to_owned(), format!("{from}: {}", self.text));
            }
            FeedKind::Message { .. } => "message",
            FeedKind::Prompt => "prompt",
            FeedKind::Reply => "reply",
            FeedKind::Thinking => "thinks",
            FeedKind::TaskEnd { .. } => "ended",
            FeedKind::Retry => "retry",
            FeedKind::Error => "error",
            FeedKind::Interruption => "stop",
            FeedKind::Notice
            | FeedKind::Request
            | FeedKind::Permitted { .. }
            | FeedKind::TurnEnd
            | FeedKind::Progress { .. } => "note",
        };
        (word.to_owned(), self.text.clone())
    }

    /// Whether a call, hook or task went well, and how long it took or how it failed.
    pub fn ending(&self) -> Option<(bool, String)> {
        let took = |duration: &Option<Millis>| duration.map(format::short_duration).unwrap_or_default();
        Some(match &self.kind {
            FeedKind::ToolCall { result, .. } => result.as_ref()?.ending()?,
            FeedKind::ToolResult { is_refused: true, .. } => (false, "refused".to_owned()),
            FeedKind::ToolResult { is_error, times, permission, .. } => (!is_error, times.describe(*permission)),
            FeedKind::Hook { run, .. } => match (run.outcome, run.exit_code) {
                (HookOutcome::Succeeded, _) => (true, took(&run.duration.map(Into::into))),
                (HookOutcome::Failed, Some(code @ 1..)) => (false, format!("exit {code}")),
                (outcome, _) => (false, outcome.name().to_owned()),
            },
            FeedKind::TaskEnd { state, .. } => (*state == AgentState::Completed, String::new()),
            _ => return None,
        })
    }
}

impl CallTimes {
    /// How long the call ran, after any wait that is worth naming. `≤` marks a time that may include waits.
    fn describe(&self, permission: Permission) -> String {
        let Some(duration) = self.duration else { return String::new() };
        let ran = format::short_duration(duration);
        let waits = [("you", self.for_user), ("hooks", self.in_hooks)];
        match waits.into_iter().find_map(|(cause, wait)| Some((cause, wait.filter(|&wait| wait >= SECOND / 2)?))) {
            Some((cause, wait)) => format!("{cause} {} + {ran}", format::short_duration(wait)),
            None if self.waited.is_some() || duration < SECOND => ran,
            None if permission == Permission::Asked => format!("{ran} with you"),
            None => format!("≤{ran}"),
        }
    }
}

/// Removes the folder from a command's program, since the folder says little and would take most of a row.
fn short_command(command: &str) -> &str {
    let program = command.split(' ').next().unwrap_or(command);
    let folder = program.rfind(['/', '\\']).filter(|_| !program.contains("://")).map_or(0, |slash| slash + 1);
    command[folder..].trim_end_matches('"')
}

/// What to draw before each agent, so that a list in tree order reads as a tree.
pub(crate) fn tree_branches<'a>(
    agents: impl IntoIterator<Item = &'a Agent, IntoIter: DoubleEndedIterator>,
) -> Vec<String> {
    const DEEPEST_DRAWN: usize = 8;
    // The agents are visited from last to first. For each depth, this records whether a later sibling has been seen.
    let mut continues = Vec::new();
    let branch = |agent: &Agent| {
        let depth = agent.depth.min(DEEPEST_DRAWN);
        continues.resize(depth + 1, false);
        let trunk: String = continues[..depth].iter().map(|&open| if open { "│ " } else { "  " }).collect();
        trunk + if std::mem::replace(&mut continues[depth], true) { "├ " } else { "└ " }
    };
    let mut branches: Vec<String> = agents.into_iter().rev().map(branch).collect();
    branches.reverse();
    branches
}
