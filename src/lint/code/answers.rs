//! The JSON answers that a hook's code spells out.

use serde_json::Value;

use super::literal;
use super::script::{Token, arguments, callee};
use super::source::Code;
use crate::analysis::shell::{Statement, Word};

const SERIALISERS: &[&str] = &["json.dumps", "JSON.stringify"];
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
    /// Python or Node prints the object in its own notation, which is not JSON.
    Unserialised,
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
    if !["print(", "stdout", "console.log("].iter().any(|sign| code.text.contains(sign)) {
        return Vec::new();
    }
    code.with_facts(|facts| {
        let printed = facts.chains.iter().filter_map(|chain| Some((chain.at(), printed_value(chain.tokens)?)));
        let mut found = Vec::new();
        for (at, (value, delivery)) in printed.take(MAX_ANSWERS) {
            let literals = facts.literals(value);
            // A variable that also gets other values may hold the serialised text by now.
            if delivery == Delivery::Unserialised && !literals.is_complete {
                continue;
            }
            let objects = literals.found.into_iter().filter_map(|it| literal::object(it.token.text));
            found.extend(objects.map(|(json, _)| PrintedAnswer { at, json, delivery }));
        }
        found
    })
}

/// What a call such as `print(json.dumps(x))` writes to stdout, and how.
fn printed_value<'a>(chain: &'a [Token<'a>]) -> Option<(&'a [Token<'a>], Delivery)> {
    let (name, given) = callee(chain)?;
    let first = arguments(given).next()?;
    if name == "json.dump" {
        let is_to_stdout = arguments(given).nth(1)?.last()?.text == "stdout";
        return is_to_stdout.then_some((first, Delivery::Stdout));
    }
    if !prints_to_stdout(chain) {
        return None;
    }
    // A line break may be added to the text.
    match callee(first.split(|token| token.text == "+").next()?) {
        Some((name, given)) if SERIALISERS.contains(&name.as_str()) => {
            Some((arguments(given).next()?, Delivery::Stdout))
        }
        _ => Some((first, Delivery::Unserialised)),
    }
}

pub fn prints_to_stdout(chain: &[Token<'_>]) -> bool {
    callee(chain).is_some_and(|(name, given)| {
        matches!(name.as_str(), "print" | "console.log" | "sys.stdout.write" | "process.stdout.write")
            && !arguments(given).any(|it| it[0].text == "file" && it.len() > 1 && it[1].text == "=")
    })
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
