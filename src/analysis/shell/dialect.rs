//! What bash accepts and dash does not.

use super::lexer::{Expansion, Word};
use super::syntax::{ShellSyntax, Statement};

pub struct Bashism {
    pub at: usize,
    pub construct: &'static str,
    /// What to write instead.
    pub portable: &'static str,
    pub outcome: DashOutcome,
}

/// What happens when dash runs a bashism. The worst outcome comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DashOutcome {
    /// The shell ends with status 2.
    Aborts,
    /// That one command fails.
    Fails,
    /// The command goes to the background, so a test of its status always sees success.
    LosesStatus,
    /// The command goes to the background, and the file for its output stays empty.
    LosesOutput,
    /// The command goes to the background. It is the last one, so its status should have been the hook's exit status.
    DetachesLast,
    /// The command goes to the background, and nothing tests its status.
    Detaches,
}

/// The `construct`, `portable` and `outcome` of a [`Bashism`].
type BashismDetails = (&'static str, &'static str, DashOutcome);

pub fn bashisms(source: &str, syntax: &ShellSyntax) -> Vec<Bashism> {
    let operators = syntax.operators.iter().filter_map(|(operator, span)| {
        Some((span.start, check_operator(operator, &source[..span.start], &source[span.end..])?))
    });
    let statements = syntax.statements.iter().enumerate().filter_map(|(index, statement)| {
        Some((statement.at, check_statement(statement, syntax.statements.get(index + 1), source)?))
    });
    let expansions = syntax
        .expansions
        .iter()
        .filter_map(|expansion| Some((expansion.span.start, check_expansion(source, expansion)?)));
    let all = operators.chain(statements).chain(expansions);
    all.map(|(at, (construct, portable, outcome))| Bashism { at, construct, portable, outcome }).collect()
}

fn check_operator(operator: &str, before: &str, after: &str) -> Option<BashismDetails> {
    let (construct, portable) = match operator {
        "<<<" => ("`<<<`", "a pipe from `printf`"),
        "|&" => ("`|&`", "`2>&1 |`"),
        "<" | ">" if after.starts_with('(') => ("process substitution", "a pipe"),
        "(" if before.ends_with('=') => ("an array", "a list of words"),
        "(" if after.starts_with('(') && before.trim_end().ends_with("for") => ("`for ((…))`", "`while`"),
        _ => return None,
    };
    Some((construct, portable, DashOutcome::Aborts))
}

fn check_statement(statement: &Statement, next: Option<&Statement>, source: &str) -> Option<BashismDetails> {
    let has = |text| statement.operands().iter().any(|word| word.bare() == Some(text));
    // A word with no operands may be a pattern of `case` and not a command.
    let is_command = !statement.operands().is_empty();
    Some(match statement.program() {
        "[[" if matches!(statement.followed_by, "(") => ("`[[`", "`[` or `case`", DashOutcome::Aborts),
        "[[" => ("`[[`", "`[` or `case`", DashOutcome::Fails),
        "source" if is_command => ("`source`", "`.`", DashOutcome::Fails),
        "[" | "test" if statement.operands().iter().skip(1).map(Word::bare).any(|word| word == Some("==")) => {
            ("`==` in a test", "`=`", DashOutcome::Fails)
        }
        "set" if has("pipefail") && !statement.is_captured && statement.preceded_by != "(" => {
            ("`pipefail`", "a test of each command", DashOutcome::Aborts)
        }
        "function" if is_command => ("`function`", "`name() { … }`", DashOutcome::Aborts),
        "declare" if is_command => ("`declare`", "a plain assignment", DashOutcome::Fails),
        "mapfile" | "readarray" if is_command => ("reading into an array", "`while read`", DashOutcome::Fails),
        "pushd" if is_command => ("`pushd`", "`cd`", DashOutcome::Fails),
        _ if statement.redirections.iter().any(|(operator, _)| operator.starts_with('&')) => {
            let is_tested = statement.keywords.iter().any(|keyword| ["if", "elif", "while", "until"].contains(keyword))
                || statement.followed_by == "&&"
                || source.get(statement.at..).is_some_and(|rest| rest.contains("$?"))
                || statement.followed_by == "||" && next.is_some_and(|next| !matches!(next.program(), "true" | ":"));
            let names_log = |(operator, file): &(&str, Word)| operator.starts_with('&') && file.text() != "/dev/null";
            let outcome = match next {
                _ if is_tested => DashOutcome::LosesStatus,
                _ if statement.redirections.iter().any(names_log) => DashOutcome::LosesOutput,
                None => DashOutcome::DetachesLast,
                Some(_) => DashOutcome::Detaches,
            };
            ("`&>`", "`>file 2>&1`", outcome)
        }
        _ => return None,
    })
}

fn check_expansion(source: &str, expansion: &Expansion) -> Option<BashismDetails> {
    let (construct, portable) = match source.get(expansion.modifier.clone())?.as_bytes() {
        _ if expansion.name.is_empty() => return None,
        [b'/', ..] => ("`${name/old/new}`", "`sed`"),
        [b'^' | b',', ..] => ("a change of case in `${…}`", "`tr`"),
        [b':', b'0'..=b'9' | b' ', ..] => ("`${name:offset}`", "`cut`"),
        [b'[', ..] if expansion.name == "BASH_SOURCE" => ("`BASH_SOURCE`", "`$0`"),
        [b'[', ..] => ("an array", "a list of words"),
        _ => return None,
    };
    // Inside a substitution only the subshell ends, so failure is all that is certain.
    Some((construct, portable, DashOutcome::Fails))
}
