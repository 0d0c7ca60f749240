//! The JSON answers that a hook's code spells out.

use serde_json::Value;

use super::{Code, literal};
use crate::hook::shell::{Statement, Word};

const PRINTERS: &[&str] = &["print(json.dumps(", "console.log(JSON.stringify(", "stdout.write(JSON.stringify("];
const MOST_ANSWERS: usize = 64;

pub struct Answer {
    pub at: usize,
    pub json: Value,
}

impl Answer {
    /// Whether it means to block, in whatever shape.
    pub fn refuses(&self) -> bool {
        let specific = &self.json["hookSpecificOutput"];
        [&self.json, specific, &self.json["decision"], &specific["decision"]].iter().any(|object| {
            let mut decisions = ["decision", "permissionDecision", "behavior"].iter().map(|key| object[key].as_str());
            object["block"] == true || decisions.any(|decision| matches!(decision, Some("deny" | "block" | "reject")))
        })
    }
}

pub fn answers(code: &Code<'_>) -> Vec<Answer> {
    if code.is_shell() {
        let printed = code.outline.statements.iter().filter_map(|statement| {
            let text = printed(code, statement)?;
            let (json, _) = literal::object(&text).filter(|(_, rest)| matches!(rest.trim(), "" | "\\n"))?;
            Some(Answer { at: statement.at, json })
        });
        return printed.take(MOST_ANSWERS).collect();
    }
    let calls = PRINTERS.iter().flat_map(|printer| code.text.match_indices(printer)).take(MOST_ANSWERS);
    let printed = calls.filter_map(|(at, printer)| {
        let (json, rest) = literal::object(&code.text[at + printer.len()..])?;
        (!rest.lines().next()?.contains("file=")).then_some(Answer { at, json })
    });
    printed.collect()
}

/// Whether the code may answer in JSON, written out or not.
pub fn may_decide(code: &Code<'_>) -> bool {
    ["permissionDecision", "hookSpecificOutput", "\"decision", "'decision", "decision:", "\"continue\""]
        .iter()
        .any(|key| code.text.contains(key))
}

/// What a statement writes to the hook's stdout.
fn printed(code: &Code<'_>, statement: &Statement) -> Option<String> {
    let is_redirected = statement.redirections.iter().any(|(operator, _)| operator.contains('>'));
    if statement.is_captured || statement.before == "|" || is_redirected {
        return None;
    }
    let mut operands = statement.operands().iter().map(Word::text);
    match statement.program() {
        "echo" | "printf" | "jq" => {
            // Without quotes of their own, the keys are a filter of jq's or no JSON at all.
            operands.find(|text| text.starts_with('{') && (statement.program() == "jq" || text.contains('"')))
        }
        "cat" => Some(code.text.get(code.outline.here_document(statement)?)?.to_owned()),
        _ => None,
    }
}
