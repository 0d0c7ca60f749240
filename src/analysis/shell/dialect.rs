//! What bash accepts and dash does not.

use super::{Expansion, Outline, Statement, Word};

pub struct Bashism {
    pub at: usize,
    pub construct: &'static str,
    pub portable: &'static str,
    pub outcome: Outcome,
}

/// What dash makes of it, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The shell ends with status 2.
    Aborts,
    /// That one command fails.
    Fails,
    /// The command goes to the background, and what tests its status sees success.
    LosesStatus,
    /// The command goes to the background, and the file for its output stays empty.
    LosesOutput,
    /// The command goes to the background, and its status would have been that of the whole.
    DetachesLast,
    /// The command goes to the background, and nothing tests its status.
    Detaches,
}

type Kind = (&'static str, &'static str, Outcome);

pub fn bashisms(source: &str, outline: &Outline) -> Vec<Bashism> {
    let operators = outline.operators.iter().filter_map(|(operator, span)| {
        Some((span.start, of_operator(operator, &source[..span.start], &source[span.end..])?))
    });
    let statements = outline.statements.iter().enumerate().filter_map(|(index, statement)| {
        Some((statement.at, of_statement(statement, outline.statements.get(index + 1), source)?))
    });
    let expansions = outline.expansions.iter().filter_map(|used| Some((used.span.start, of_expansion(source, used)?)));
    let all = operators.chain(statements).chain(expansions);
    all.map(|(at, (construct, portable, outcome))| Bashism { at, construct, portable, outcome }).collect()
}

fn of_operator(operator: &str, before: &str, after: &str) -> Option<Kind> {
    let (construct, portable) = match operator {
        "<<<" => ("`<<<`", "a pipe from `printf`"),
        "|&" => ("`|&`", "`2>&1 |`"),
        "<" | ">" if after.starts_with('(') => ("process substitution", "a pipe"),
        "(" if before.ends_with('=') => ("an array", "a list of words"),
        "(" if after.starts_with('(') && before.trim_end().ends_with("for") => ("`for ((…))`", "`while`"),
        _ => return None,
    };
    Some((construct, portable, Outcome::Aborts))
}

fn of_statement(statement: &Statement, next: Option<&Statement>, source: &str) -> Option<Kind> {
    let has = |text| statement.operands().iter().any(|word| word.bare() == Some(text));
    // The word may be a pattern of `case`.
    let is_command = !statement.operands().is_empty();
    Some(match statement.program() {
        "[[" if matches!(statement.before, "(") => ("`[[`", "`[` or `case`", Outcome::Aborts),
        "[[" => ("`[[`", "`[` or `case`", Outcome::Fails),
        "source" if is_command => ("`source`", "`.`", Outcome::Fails),
        "[" | "test" if statement.operands().iter().skip(1).map(Word::bare).any(|word| word == Some("==")) => {
            ("`==` in a test", "`=`", Outcome::Fails)
        }
        "set" if has("pipefail") && !statement.is_captured && statement.after != "(" => {
            ("`pipefail`", "a test of each command", Outcome::Aborts)
        }
        "function" if is_command => ("`function`", "`name() { … }`", Outcome::Aborts),
        "declare" if is_command => ("`declare`", "a plain assignment", Outcome::Fails),
        "mapfile" | "readarray" if is_command => ("reading into an array", "`while read`", Outcome::Fails),
        "pushd" if is_command => ("`pushd`", "`cd`", Outcome::Fails),
        _ if statement.redirections.iter().any(|(operator, _)| operator.starts_with('&')) => {
            let is_tested = statement.keywords.iter().any(|keyword| ["if", "elif", "while", "until"].contains(keyword))
                || statement.before == "&&"
                || source.get(statement.at..).is_some_and(|rest| rest.contains("$?"))
                || statement.before == "||" && next.is_some_and(|next| !matches!(next.program(), "true" | ":"));
            let names_log = |(operator, file): &(&str, Word)| operator.starts_with('&') && file.text() != "/dev/null";
            let outcome = match next {
                _ if is_tested => Outcome::LosesStatus,
                _ if statement.redirections.iter().any(names_log) => Outcome::LosesOutput,
                None => Outcome::DetachesLast,
                Some(_) => Outcome::Detaches,
            };
            ("`&>`", "`>file 2>&1`", outcome)
        }
        _ => return None,
    })
}

fn of_expansion(source: &str, used: &Expansion) -> Option<Kind> {
    let (construct, portable) = match source.get(used.modifier.clone())?.as_bytes() {
        _ if used.name.is_empty() => return None,
        [b'/', ..] => ("`${name/old/new}`", "`sed`"),
        [b'^' | b',', ..] => ("a change of case in `${…}`", "`tr`"),
        [b':', b'0'..=b'9' | b' ', ..] => ("`${name:offset}`", "`cut`"),
        [b'[', ..] if used.name == "BASH_SOURCE" => ("`BASH_SOURCE`", "`$0`"),
        [b'[', ..] => ("an array", "a list of words"),
        _ => return None,
    };
    // Inside a substitution only the subshell ends, so failure is all that is certain.
    Some((construct, portable, Outcome::Fails))
}
