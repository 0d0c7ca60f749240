//! An exit with a status other than 0, and what the code seems to mean by it.

/// How much of the code before an exit is searched for its reason, in bytes.
const CONTEXT_BYTES: usize = 400;
#[rustfmt::skip]
const REFUSAL_WORDS: &[&str] = &[
    "blocked", "blocking", "denied", "not allowed", "forbidden", "refus", "prohibited", "not permitted", "rejected",
];
/// These words count only in a printed message, because lists of patterns often have them in their names.
const DANGER_WORDS: &[&str] = &["dangerous", "protected"];
const PRINT_COMMANDS: &[&str] = &["echo ", "printf ", "print(", "console.", "stderr"];
/// These are signs that the hook is giving up, or knows that it does not block.
#[rustfmt::skip]
const OWN_ERROR_WORDS: &[&str] = &[
    "except", "catch", "usage", "not installed", "install ", "command -v", "which ", "warn", "non-blocking", "not block",
    "argv", "permission denied", "parse",
];
/// These words are ambiguous. They can mean that the hook itself failed, or that the tool call failed the hook's check.
#[rustfmt::skip]
const FAILURE_WORDS: &[&str] = &[
    "not found", "required", "requires", "missing", "invalid", "failed", "unable", "could not", "unknown", "-z ", "! -f",
    "! -x", "! -d", "empty",
];

#[derive(Clone, Copy)]
pub struct ExitPoint {
    pub at: usize,
    pub status: u8,
    pub intent: Intent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intent {
    /// It says that it blocks.
    Refusal,
    /// The code gives no reason.
    Unstated,
    /// Something failed, which may be the hook or what it checks.
    Failure,
    /// The hook itself could not do its work, or only warns.
    OwnError,
}

impl ExitPoint {
    pub fn blocks(&self) -> bool {
        self.status == 2 && self.intent != Intent::OwnError
    }
}

/// The intent is judged by the exit's own line and the three before it, back to any earlier exit.
pub fn intent(before: &str) -> Intent {
    let lead_in = before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..].to_lowercase();
    let lines: Vec<_> = lead_in.rsplit("exit").next().unwrap_or_default().rsplit('\n').take(4).collect();
    let says = |words: &[&str]| lines.iter().any(|line| words.iter().any(|word| line.contains(word)));
    let is_alarm =
        |line: &&str| [DANGER_WORDS, PRINT_COMMANDS].iter().all(|words| words.iter().any(|word| line.contains(word)));
    let refuses = says(REFUSAL_WORDS) || lines.iter().any(is_alarm);
    if says(&["blocked:"]) && !says(&["warn"]) || refuses && !says(OWN_ERROR_WORDS) && !says(FAILURE_WORDS) {
        Intent::Refusal
    } else if says(OWN_ERROR_WORDS) {
        Intent::OwnError
    } else if says(FAILURE_WORDS) {
        Intent::Failure
    } else {
        Intent::Unstated
    }
}
