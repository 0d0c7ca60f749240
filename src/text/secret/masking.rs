//! Finds and hides literal secrets. References such as `$TOKEN` are not secrets, and stay.

mod assignment;
mod code;
mod configured;
mod files;
mod flag;
mod known;
pub mod literals;
mod markup;
mod name;
mod prose;
mod scan;
mod shape;
#[cfg(test)]
mod tests;
mod token;
mod url;
mod value;
mod words;

use std::borrow::Cow;
use std::ops::Range;

pub use configured::SecretValues;
pub use files::holds_credentials;
pub use known::KnownSecrets;
use name::{Kind, Name};
use serde_json::Value;

/// Raise this when masking learns to hide more, so that what `history.db` holds is masked again.
pub const RULES_VERSION: u32 = 1;
/// What stands in for a secret.
pub const MASK: &str = "***";
/// Each secret whose repeats are hidden costs a search of the text.
const MOST_SOUGHT: usize = 32;

/// Where a text holds a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Range<usize>,
    pub confidence: Confidence,
}

/// Everything that may be a secret is hidden, but only a likely one is worth a complaint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Possible,
    Likely,
}

/// The text with each literal secret replaced by [`MASK`]. Masking twice changes nothing more.
pub fn mask(text: &str) -> Cow<'_, str> {
    mask_output(text, "")
}

/// Also hides the secrets of `command`, which its output may repeat with nothing to announce them.
pub fn mask_output<'a>(text: &'a str, command: &str) -> Cow<'a, str> {
    let mut secrets = find(text);
    secrets.extend(repeats(text, &secrets, command));
    hide(text, secrets)
}

/// The places where `text` says one of its `secrets`, or one of those of `command`, again.
fn repeats(text: &str, secrets: &[Secret], command: &str) -> Vec<Secret> {
    let of_command = find(command).into_iter().map(|secret| &command[secret.span]);
    let values = of_command.chain(secrets.iter().map(|secret| &text[secret.span.clone()]));
    let distinctive =
        values.flat_map(|value| value.split(['/', '&', ';', '|'])).filter(|part| shape::is_distinctive(part));
    let sought: indexmap::IndexSet<_> = distinctive.collect();
    let repeats = sought.into_iter().take(MOST_SOUGHT).flat_map(|value| text.match_indices(value));
    repeats.map(|(at, value)| Secret { span: at..at + value.len(), confidence: Confidence::Possible }).collect()
}

fn hide(text: &str, secrets: Vec<Secret>) -> Cow<'_, str> {
    let secrets = merged(secrets);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        masked.push_str(&text[copied..secret.span.start]);
        masked.push_str(MASK);
        copied = secret.span.end;
    }
    masked.push_str(&text[copied..]);
    Cow::Owned(masked)
}

/// The secrets of a text, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    merged(scan::secrets(text))
}

fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.span.start <= earlier.span.end;
        if overlaps {
            earlier.span.end = earlier.span.end.max(later.span.end);
            earlier.confidence = earlier.confidence.max(later.confidence);
        }
        overlaps
    });
    found
}

/// Whether the text very likely holds a real secret, as opposed to a placeholder or a harmless word.
pub fn is_in(text: &str) -> bool {
    find(text).iter().any(|secret| secret.confidence == Confidence::Likely)
}

/// Like [`is_in`], for an HTTP header, whose name says what its value is.
pub fn is_in_header(name: &str, value: &str) -> bool {
    is_in(&format!("\"{name}\": \"{value}\""))
}

/// Like [`is_in`], for the argument at `index`, which the argument before it may announce.
pub fn is_in_argument(arguments: &[&str], index: usize) -> bool {
    announced(arguments, index).is_some_and(|secret| secret.confidence == Confidence::Likely) || is_in(arguments[index])
}

/// Whether the name of a field says that its value is a secret, and the value is written out.
pub fn is_secret_field(name: &str, value: &str) -> bool {
    Name::of(name).is_some_and(Name::is_clear) && code::is_literal(value)
}

/// Program arguments, with secrets hidden.
pub fn mask_arguments(arguments: &[&str]) -> Vec<String> {
    let masked = |(index, &argument): (usize, &&str)| match announced(arguments, index) {
        Some(_) => mask_literal(argument),
        None if shape::is_long_and_random(argument) => MASK.to_owned(),
        None => mask(argument).into_owned(),
    };
    arguments.iter().enumerate().map(masked).collect()
}

fn announced(arguments: &[&str], index: usize) -> Option<Secret> {
    let flag = arguments.get(index.checked_sub(1)?).filter(|flag| flag.starts_with('-') && !flag.contains('='))?;
    let value = arguments[index];
    if value.starts_with('-') || is_in(value) && value.contains(' ') {
        return None;
    }
    find(&format!("{flag} '{value}'")).into_iter().find(|secret| secret.span.end == flag.len() + 2 + value.len())
}

/// Hides a value whatever it looks like, unless it only refers to variables.
pub fn mask_literal(value: &str) -> String {
    let is_bare_reference = |word: &str| {
        let name = word.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).or(word.strip_prefix('$'));
        name.is_some_and(|name| {
            let is_setting = name.starts_with("user_config.") || word.starts_with("${");
            let allowed = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
            name.chars().all(|c| allowed(c) || is_setting && (c.is_ascii_lowercase() || c == '.'))
        })
    };
    let harmless = value.split_whitespace().all(|word| is_bare_reference(word) || shape::is_scheme(word));
    if harmless { value.to_owned() } else { MASK.to_owned() }
}

/// A handler or an MCP server with its secrets hidden: every literal value of `env` and `headers`,
/// values under a secret's name, and what [`mask`] finds in the rest.
pub fn mask_json(value: &Value) -> Value {
    match value {
        Value::String(text) => mask(text).into(),
        Value::Array(items) => match items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
            Some(arguments) => mask_arguments(&arguments).into(),
            None => items.iter().map(mask_json).collect(),
        },
        Value::Object(members) => {
            let masked = |(key, value): (&String, &Value)| {
                let is_secret =
                    |name: Name| name.kind != Kind::Related || value.as_str().is_some_and(shape::looks_secret);
                let hidden = matches!(key.as_str(), "env" | "headers") || Name::of(key).is_some_and(is_secret);
                (mask(key).into_owned(), if hidden { mask_leaves(value) } else { mask_json(value) })
            };
            Value::Object(members.iter().map(masked).collect())
        }
        other => other.clone(),
    }
}

fn mask_leaves(value: &Value) -> Value {
    match value {
        Value::String(text) => mask_literal(text).into(),
        Value::Number(_) => MASK.into(),
        Value::Array(items) => items.iter().map(mask_leaves).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (mask(key), mask_leaves(value))).collect(),
        other => other.clone(),
    }
}
