//! Tells the hooks that may stop a call from those that only watch it.

use super::source::Code;
use super::{answers, exits};
use crate::analysis::launch::{self, Launch};
use crate::analysis::shell::Word;

/// Programs and built-ins that record or announce something, and decide nothing.
#[rustfmt::skip]
const PASSIVE_PROGRAMS: &[&str] = &[
    "", ":", "afplay", "aplay", "basename", "cat", "cd", "date", "dirname", "echo", "exit", "jq", "logger", "mkdir",
    "notify-send", "osascript", "paplay", "printf", "pwd", "read", "say", "set", "sleep", "tee", "terminal-notifier",
    "touch", "true", "wc",
];
/// A script that cannot be read is judged by the words of its name.
const PASSIVE_NAMES: &[&str] =
    &["log", "logger", "logging", "notify", "sound", "count", "track", "metrics", "telemetry"];
/// A script with one of these in its name is meant as a guard, whatever it does so far.
const GUARD_NAMES: &[&str] = &["guard", "block", "protect", "deny"];
/// Signs that Python or JavaScript may end with a status, or leave the decision to other code.
const SIGNS_OF_A_DECISION: &[&str] =
    &["exit", "Exit", "raise ", "throw ", "subprocess", "child_process", "from .", "./"];

/// Whether it is known that a command can stop nothing. `all` is its code, and `launches` what it starts.
pub fn only_watches(all: &[Code<'_>], launches: &[Launch]) -> bool {
    let is_read = |launch: &Launch| all.iter().any(|code| code.launch() == Some(launch));
    let is_passive_launch = |launch: &Launch| {
        let name = launch.file_name();
        match launch.path {
            Some(_) if GUARD_NAMES.iter().any(|word| name.contains(word)) => false,
            Some(_) => is_read(launch) || name.split(['-', '_', '.']).any(|word| PASSIVE_NAMES.contains(&word)),
            None => PASSIVE_PROGRAMS.contains(&name) || launch::is_runner(name) && all.len() > 1,
        }
    };
    let is_passive_code = |code: &Code<'_>| {
        let calls_nothing_else = match (code.is_shell(), code.launch()) {
            (false, _) => !SIGNS_OF_A_DECISION.iter().any(|sign| code.text.contains(sign)),
            (true, Some(_)) => has_only_passive_programs(code),
            // The launches stand for a command line, unless it starts something that is not known.
            (true, None) => launches.iter().any(|launch| launch.path.is_some()) || has_only_passive_programs(code),
        };
        calls_nothing_else && exits::exits(code).is_empty() && !answers::may_decide(code)
    };
    !(all.is_empty() && launches.is_empty())
        && launches.iter().all(is_passive_launch)
        && all.iter().all(is_passive_code)
}

fn has_only_passive_programs(code: &Code<'_>) -> bool {
    let statements = &code.syntax.statements;
    // The name of a program that is quoted or expanded is not known.
    let is_known = |words: &[Word]| words.first().is_none_or(|word| word.bare().is_some());
    !statements.is_empty()
        && statements.iter().all(|it| is_known(&it.words) && PASSIVE_PROGRAMS.contains(&it.program()))
}
