//! Where a hook's code ends with a status other than 0, and what it seems to mean by that.

use super::language::Language;
use super::source::Code;
use crate::analysis::shell::{Statement, Word};

const MAX_EXITS: usize = 256;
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

pub fn exits(code: &Code<'_>) -> Vec<ExitPoint> {
    let found: Vec<_> = if code.is_shell() {
        let statements = code.syntax.statements.iter();
        statements.filter_map(|it| Some((it.at, status_of(it)?, it.preceded_by == "||"))).take(MAX_EXITS).collect()
    } else {
        let calls =
            ["exit(", "SystemExit(", "exitCode = ", "exitCode="].iter().flat_map(|call| code.text.match_indices(call));
        let calls = calls.chain(returns_of_main(&code.text));
        let statuses = calls.filter_map(|(at, call)| Some((at, status_in(&code.text[at + call.len()..])?, false)));
        statuses.take(MAX_EXITS).collect()
    };
    let exit = |(at, status, follows_failure)| {
        let intent = match intent(code.text.get(..at).unwrap_or_default()) {
            Intent::Unstated if follows_failure && status != 2 => Intent::Failure,
            intent => intent,
        };
        ExitPoint { at, status, intent }
    };
    found.into_iter().map(exit).chain(exits_with_message(code)).collect()
}

/// Python prints a string that it is given as a status, and exits with 1.
fn exits_with_message(code: &Code<'_>) -> impl Iterator<Item = ExitPoint> {
    let calls = ["exit(", "SystemExit("].iter().filter(|_| code.language == Language::Python);
    let exits = calls.flat_map(|call| code.text.match_indices(call)).take(MAX_EXITS).filter_map(|(at, call)| {
        let message = code.text[at + call.len()..].trim_start_matches('f').strip_prefix(['"', '\''])?;
        Some(ExitPoint { at, status: 1, intent: intent(message.lines().next()?) })
    });
    exits.filter(|exit| exit.intent == Intent::Refusal)
}

/// Whether a trap, or the caller of a function in a subshell, may turn another status into 2.
pub fn translates_status(code: &Code<'_>) -> bool {
    let defines = |name: &str| !name.is_empty() && code.text.contains(&format!("{name}()"));
    let catchers = code.syntax.statements.iter().filter_map(|statement| match statement.program() {
        "trap" => statement.operands().first().map(Word::text),
        program => (statement.preceded_by == "(" && statement.followed_by == ")").then(|| program.to_owned()),
    });
    code.text.contains("exit 2") && catchers.take(MAX_EXITS).any(|it| it.contains("exit") || defines(&it))
}

/// Finds the `return` statements of a Python `main`. With `sys.exit(main())`, their values become the exit status.
fn returns_of_main(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let start = text.find("\ndef main(").filter(|_| text.to_lowercase().contains("exit(main())")).unwrap_or(text.len());
    let is_inside = |line: &&str| line.starts_with(char::is_whitespace) || line.starts_with("def main(");
    let length: usize = text[start..].split_inclusive('\n').take_while(is_inside).map(str::len).sum();
    text[start..start + length].match_indices("return ").map(move |(at, word)| (start + at, word))
}

/// If the `exit` at this offset ends only a subshell whose status is dropped, describes that subshell.
pub fn subshell_of(code: &Code<'_>, at: usize) -> Option<&'static str> {
    let statements: Vec<_> = code.syntax.statements.iter().filter(|statement| !statement.is_captured).collect();
    let index = statements.iter().position(|statement| statement.at == at)?;
    let succeeds = |index: usize| {
        let words = statements.get(index).map(|it| it.words.iter().map(Word::text).collect::<Vec<_>>().join(" "));
        matches!(words.as_deref(), Some("exit 0" | "true"))
    };
    let stops_on_failure = ["set -", "lastpipe", "trap "].iter().any(|sign| code.text.contains(sign));
    let is_dropped = |last: usize| {
        statements.get(last + 1).is_some_and(|next| {
            succeeds(last + 1)
                && (next.preceded_by == "||" || !stops_on_failure && matches!(next.preceded_by, ";" | "\n"))
        })
    };
    if statements[index].followed_by == ")" && is_dropped(index) {
        return Some("its parentheses");
    }
    // For each loop that is open, whether a pipe feeds it.
    let mut loops = Vec::new();
    let mut enclosing = None;
    for (position, statement) in statements.iter().enumerate() {
        if statement.program() == "for" || statement.keywords.iter().any(|it| matches!(*it, "while" | "until")) {
            loops.push(statement.preceded_by == "|");
        }
        if position == index {
            enclosing = Some(loops.iter().position(|&is_piped| is_piped)?);
        } else if statement.program() == "done" && loops.pop().is_some() && enclosing == Some(loops.len()) {
            return is_dropped(position).then_some("the loop behind a pipe");
        }
    }
    None
}

fn status_of(statement: &Statement) -> Option<u8> {
    let is_exit = statement.program() == "exit" && !statement.is_captured;
    status_in(statement.operands().first().and_then(Word::bare).filter(|_| is_exit)?)
}

fn status_in(text: &str) -> Option<u8> {
    let digits = text.split(|character: char| !character.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|status| *status > 0)
}

/// The intent is judged by the exit's own line and the three before it, back to any earlier exit.
fn intent(before: &str) -> Intent {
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
