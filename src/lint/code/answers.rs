//! The JSON answers that a hook's code spells out.

use serde_json::Value;

use super::literal::{self, is_name_character};
use super::source::Code;
use crate::analysis::shell::{Statement, Word};

const SERIALISERS: &[&str] = &["json.dumps(", "json.dump(", "JSON.stringify("];
pub const PRINTERS: &[&str] = &["print(", "console.log(", "stdout.write("];
const MAX_ANSWERS: usize = 64;

pub struct PrintedAnswer {
    pub at: usize,
    pub json: Value,
    pub delivery: Delivery,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Stdout,
    Stderr,
    /// The shell treats the JSON's quotes as shell quoting, and removes them.
    Unquoted,
}

impl PrintedAnswer {
    /// Whether it is meant to block, in whatever shape.
    pub fn refuses(&self) -> bool {
        let specific = &self.json["hookSpecificOutput"];
        [&self.json, specific, &self.json["decision"], &specific["decision"]].iter().any(|object| {
            let mut decisions = ["decision", "permissionDecision", "behavior", "permission", "action"]
                .iter()
                .map(|key| object[key].as_str());
            object["block"] == true
                || object["allow"] == false
                || decisions.any(|decision| matches!(decision, Some("deny" | "block" | "reject")))
        })
    }
}

pub fn answers(code: &Code<'_>) -> Vec<PrintedAnswer> {
    if code.is_shell() {
        let printed = outside_redirected_groups(code).into_iter().filter_map(|statement| {
            let text = printed(code, statement)?;
            let delivery = match statement.program() {
                _ if is_to_stderr(statement) => Delivery::Stderr,
                "echo" if !text.contains('"') => Delivery::Unquoted,
                _ => Delivery::Stdout,
            };
            // The quotes are put back around these words, because they would otherwise be read as the names of
            // variables.
            let requote = |text: String, word: &&str| text.replacen(word, &format!("\"{word}\""), 1);
            let decisions = ["deny", "block", "PreToolUse"].iter().filter(|_| delivery == Delivery::Unquoted);
            let text = decisions.fold(text, requote);
            let (json, _) = literal::object(&text).filter(|(_, rest)| matches!(rest.trim(), "" | "\\n"))?;
            Some(PrintedAnswer { at: statement.at, json, delivery })
        });
        return printed.take(MAX_ANSWERS).collect();
    }
    let calls = SERIALISERS.iter().flat_map(|call| code.text.match_indices(call)).take(MAX_ANSWERS);
    let printed = calls.filter_map(|(at, call)| {
        let (before, argument) = (&code.text[..at], &code.text[at + call.len()..]);
        let (json, rest) = literal::object(argument).or_else(|| object_in_variable(before, argument))?;
        let rest = rest.lines().next().unwrap_or_default();
        let is_printed = PRINTERS.iter().any(|printer| before.trim_end().ends_with(printer)) && !rest.contains("file=");
        (is_printed || rest.contains("sys.stdout")).then_some(PrintedAnswer { at, json, delivery: Delivery::Stdout })
    });
    printed.collect()
}

/// The statements that are not in a group such as `{ …; } >> log`.
fn outside_redirected_groups<'a>(code: &'a Code<'_>) -> Vec<&'a Statement> {
    let mut kept = Vec::new();
    let mut openings = Vec::new();
    for statement in &code.syntax.statements {
        openings.extend(statement.keywords.iter().filter(|keyword| **keyword == "{").map(|_| kept.len()));
        kept.push(statement);
        let is_redirected = statement.redirects_output() && !is_to_stderr(statement);
        if let Some(start) = openings.pop_if(|_| statement.program() == "}").filter(|_| is_redirected) {
            kept.truncate(start);
        }
    }
    kept
}

/// The object in the variable that `argument` starts with, if it was written out and not touched since.
fn object_in_variable<'a>(before: &str, argument: &'a str) -> Option<(Value, &'a str)> {
    let (name, rest) = argument.split_at(argument.find([',', ')'])?);
    let (ahead, assignment) =
        before.rsplit_once(name).filter(|_| !name.is_empty() && name.chars().all(is_name_character))?;
    let (json, _) = literal::object(assignment.trim_start().strip_prefix('=')?)?;
    ahead.ends_with(char::is_whitespace).then_some((json, rest))
}

/// Whether the code may answer in JSON, written out or not.
pub fn may_decide(code: &Code<'_>) -> bool {
    ["permissionDecision", "hookSpecificOutput", "\"decision", "'decision", "decision:", "\"continue\""]
        .iter()
        .any(|key| code.text.contains(key))
}

fn is_to_stderr(statement: &Statement) -> bool {
    statement.redirections.iter().any(|(operator, target)| *operator == ">&" && target.bare() == Some("2"))
}

/// What a statement writes to the hook's stdout or stderr.
fn printed(code: &Code<'_>, statement: &Statement) -> Option<String> {
    if statement.is_captured || statement.followed_by == "|" || statement.redirects_output() && !is_to_stderr(statement)
    {
        return None;
    }
    let mut operands = statement.operands().iter().map(Word::text);
    match statement.program() {
        "echo" if statement.operands().first().is_some_and(|word| word.text().starts_with('{')) => {
            Some(operands.collect::<Vec<_>>().join(" "))
        }
        "echo" | "printf" | "jq" => operands.find(|text| text.starts_with('{')),
        "cat" => Some(code.text.get(code.syntax.here_document(statement)?)?.to_owned()),
        _ => None,
    }
}
