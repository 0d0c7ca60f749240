//! An answer to any event, and Claude Code's rules for combining several answers.

use serde_json::{Value, json};

use crate::hook::wire::Object;

/// The permission decisions, from the weakest to the strongest.
const DECISIONS: [&str; 4] = ["allow", "ask", "defer", "deny"];
const ACTIONS: [&str; 3] = ["accept", "cancel", "decline"];

/// What a hook's process prints, and how it exits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// JSON, plain text for the two events that take that, or nothing.
    pub stdout: String,
    /// A failure, or the reason for an exit status of 2.
    pub stderr: String,
    /// The exit status.
    pub status: u8,
}

impl Output {
    /// `stdout` as JSON, for tests. It is `null` if that is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::hook) struct Answer {
    /// The fields at the top level of the JSON.
    pub top: Object,
    /// The fields of `hookSpecificOutput`.
    pub specific: Object,
    /// The reason for a block, on an event that can be blocked only by exit status 2.
    pub refusal: Option<String>,
    /// The output for an event that reads plain text.
    pub plain: Option<String>,
    /// The tool that a changed input is for.
    pub input_for: Option<String>,
}

impl Answer {
    pub fn top(fields: Value) -> Self {
        Self { top: object(fields), ..Self::default() }
    }

    pub fn specific(fields: Value) -> Self {
        Self { specific: object(fields), ..Self::default() }
    }

    pub fn merge(&mut self, mut later: Self) {
        let rank = |fields: &Object, key: &str, order: &[&str]| {
            order.iter().position(|word| fields.get(key).is_some_and(|value| value == word))
        };
        // The weaker of two decisions is removed, along with its reason or content.
        for (key, companion, order) in
            [("permissionDecision", "permissionDecisionReason", &DECISIONS[..]), ("action", "content", &ACTIONS)]
        {
            let (own, other) = (rank(&self.specific, key, order), rank(&later.specific, key, order));
            if own != other {
                let weaker = if own < other { &mut self.specific } else { &mut later.specific };
                weaker.retain(|known, _| known != key && known != companion);
            }
        }
        merge_fields(&mut self.top, later.top);
        merge_fields(&mut self.specific, later.specific);
        self.refusal = joined(self.refusal.take(), later.refusal);
        self.plain = joined(self.plain.take(), later.plain);
        self.input_for = later.input_for.or(self.input_for.take());
    }

    pub fn withdraw_allow(&mut self) {
        if self.specific.get("permissionDecision").is_some_and(|decision| decision == "allow") {
            self.specific.retain(|key, _| !key.starts_with("permissionDecision"));
        }
        self.specific.retain(|key, value| key != "decision" || value["behavior"] != "allow");
    }

    /// Merges another closure's answer. An `allow` applies to one tool input, so it is withdrawn if the later answer
    /// replaces that input.
    pub fn add(&mut self, later: Self) {
        let inputs = self.specific.get("updatedInput").zip(later.specific.get("updatedInput"));
        if inputs.is_some_and(|(own, other)| own != other) {
            self.withdraw_allow();
        }
        self.merge(later);
    }

    pub fn to_json(&self, event: &str) -> Value {
        let mut answer = self.top.clone();
        if !self.specific.is_empty() {
            let named = object(json!({"hookEventName": event})).into_iter().chain(self.specific.clone());
            answer.insert("hookSpecificOutput".to_owned(), Object::from_iter(named).into());
        }
        answer.into()
    }

    pub fn output(&self, event: &str) -> Output {
        // A command's stdout is either JSON or text, and a block matters more than a summary's instructions.
        let stdout = match (self.specific.get("worktreePath").and_then(Value::as_str), &self.plain) {
            (Some(path), _) => format!("{path}\n"),
            (_, Some(text)) if !self.top.contains_key("decision") => format!("{text}\n"),
            _ if self.top.is_empty() && self.specific.is_empty() => String::new(),
            _ => format!("{}\n", self.to_json(event)),
        };
        let stderr = self.refusal.as_ref().map(|reason| format!("{reason}\n"));
        Output { stdout, status: if stderr.is_some() { 2 } else { 0 }, stderr: stderr.unwrap_or_default() }
    }
}

fn object(fields: Value) -> Object {
    if let Value::Object(fields) = fields { fields } else { Object::new() }
}

fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    first.into_iter().chain(second).reduce(|first, second| format!("{first}\n{second}"))
}

/// Texts and lists are concatenated. For any other value the later one wins, except that a denial is never undone.
fn merge_fields(known: &mut Object, later: Object) {
    const ADDED_UP: [&str; 7] = [
        "additionalContext",
        "systemMessage",
        "reason",
        "stopReason",
        "permissionDecisionReason",
        "classifierContext",
        "message",
    ];
    for (key, value) in later {
        match (known.get_mut(&key), value) {
            (Some(Value::String(text)), Value::String(more)) if ADDED_UP.contains(&key.as_str()) => {
                *text += &format!("\n{more}")
            }
            (Some(Value::String(text)), Value::String(more)) if key == "terminalSequence" => *text += &more,
            (Some(Value::Array(items)), Value::Array(more)) if key != "updatedToolOutput" => items.extend(more),
            (Some(Value::Object(own)), Value::Object(other))
                if key == "decision" && own["behavior"] == other["behavior"] =>
            {
                merge_fields(own, other)
            }
            (Some(own), _) if key == "decision" && own["behavior"] == "deny" => {}
            (_, value) => {
                known.insert(key, value);
            }
        }
    }
}
