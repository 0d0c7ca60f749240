//! Where a hook's code ends with a status other than 0, and what it seems to mean by that.

use super::Code;
use crate::hook::shell::{Statement, Word};

const MOST_EXITS: usize = 256;
/// How much of the code before an exit is searched for its reason, in bytes.
const LEAD_IN: usize = 400;
#[rustfmt::skip]
const REFUSALS: &[&str] = &[
    "blocked", "blocking", "denied", "not allowed", "forbidden", "refus", "prohibited", "not permitted", "rejected",
];
/// Signs that the hook is giving up, or knows that it does not block.
#[rustfmt::skip]
const MISHAPS: &[&str] = &[
    "except", "catch", "usage", "not installed", "install ", "command -v", "which ", "warn", "non-blocking", "not block",
    "argv", "permission denied", "parse",
];
/// These fit the hook's own trouble as well as a check that the call has failed.
#[rustfmt::skip]
const FAILURES: &[&str] = &[
    "not found", "required", "requires", "missing", "invalid", "failed", "unable", "could not", "unknown", "-z ", "! -f",
    "! -x", "! -d", "empty",
];

pub struct Exit {
    pub at: usize,
    pub status: u8,
    pub intent: Intent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intent {
    /// It says that it blocks.
    Refusal,
    /// Nothing says why.
    Unstated,
    /// Something failed, which may be the hook or what it checks.
    Failure,
    /// The hook itself could not do its work, or only warns.
    Mishap,
}

impl Exit {
    pub fn blocks(&self) -> bool {
        self.status == 2 && self.intent != Intent::Mishap
    }
}

pub fn exits(code: &Code<'_>) -> Vec<Exit> {
    let found: Vec<_> = if code.is_shell() {
        let statements = code.outline.statements.iter();
        statements.filter_map(|it| Some((it.at, status_of(it)?, it.after == "||"))).take(MOST_EXITS).collect()
    } else {
        let calls = ["exit(", "SystemExit(", "exitCode = "].iter().flat_map(|call| code.text.match_indices(call));
        let statuses = calls.filter_map(|(at, call)| Some((at, status_in(&code.text[at + call.len()..])?, false)));
        statuses.take(MOST_EXITS).collect()
    };
    let exit = |(at, status, follows_failure)| {
        let intent = match intent(code.text.get(..at).unwrap_or_default()) {
            Intent::Unstated if follows_failure && status != 2 => Intent::Failure,
            intent => intent,
        };
        Exit { at, status, intent }
    };
    found.into_iter().map(exit).collect()
}

fn status_of(statement: &Statement) -> Option<u8> {
    let is_exit = statement.program() == "exit" && !statement.is_captured;
    status_in(statement.operands().first().and_then(Word::bare).filter(|_| is_exit)?)
}

fn status_in(text: &str) -> Option<u8> {
    let digits = text.split(|character: char| !character.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|status| *status > 0)
}

/// Judged by the exit's own line and the three before it, back to any earlier exit.
fn intent(before: &str) -> Intent {
    let lead_in = before[before.ceil_char_boundary(before.len().saturating_sub(LEAD_IN))..].to_lowercase();
    let lines: Vec<_> = lead_in.rsplit("exit").next().unwrap_or_default().rsplit('\n').take(4).collect();
    let says = |words: &[&str]| lines.iter().any(|line| words.iter().any(|word| line.contains(word)));
    if says(&["blocked:"]) && !says(&["warn"]) || says(REFUSALS) && !says(MISHAPS) && !says(FAILURES) {
        Intent::Refusal
    } else if says(MISHAPS) {
        Intent::Mishap
    } else if says(FAILURES) {
        Intent::Failure
    } else {
        Intent::Unstated
    }
}
