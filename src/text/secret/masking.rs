//! Masks the secrets in text, program arguments and JSON, going by their names and shapes.

use std::borrow::Cow;

use serde_json::Value;

use super::detect::{find, secret_after_flag};
use super::name::{NameKind, SecretName};
use super::shape;
use super::span::{Confidence, MASK, SecretSpan, hide};

/// Repeats are hidden for at most this many secrets, since each takes another search of the text.
const MAX_REPEATED_SECRETS: usize = 32;

/// The text with each literal secret replaced by [`MASK`]. Masking twice changes nothing more.
pub fn mask(text: &str) -> Cow<'_, str> {
    mask_output(text, "")
}

/// Like [`mask`], for the output of `command`. The output may repeat a secret of the command with no name beside it.
pub fn mask_output<'a>(text: &'a str, command: &str) -> Cow<'a, str> {
    let mut secrets = find(text);
    secrets.extend(repeats(text, &secrets, command));
    hide(text, secrets)
}

/// Finds every place where `text` repeats one of its own `secrets`, or a secret of `command`.
pub(super) fn repeats(text: &str, secrets: &[SecretSpan], command: &str) -> Vec<SecretSpan> {
    let of_command = find(command).into_iter().map(|secret| &command[secret.span]);
    let values = of_command.chain(secrets.iter().map(|secret| &text[secret.span.clone()]));
    let distinctive =
        values.flat_map(|value| value.split(['/', '&', ';', '|'])).filter(|part| shape::is_distinctive(part));
    let sought: indexmap::IndexSet<_> = distinctive.collect();
    let repeats = sought.into_iter().take(MAX_REPEATED_SECRETS).flat_map(|value| text.match_indices(value));
    repeats.map(|(at, value)| SecretSpan { span: at..at + value.len(), confidence: Confidence::Possible }).collect()
}

/// Program arguments, with secrets hidden.
fn mask_arguments(arguments: &[&str]) -> Vec<String> {
    let masked = |(index, &argument): (usize, &&str)| match secret_after_flag(arguments, index) {
        Some(_) => mask_literal(argument),
        None if shape::is_long_and_random(argument) => MASK.to_owned(),
        None => mask(argument).into_owned(),
    };
    arguments.iter().enumerate().map(masked).collect()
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
                let is_secret = |name: SecretName| {
                    name.kind != NameKind::Related || value.as_str().is_some_and(shape::looks_secret)
                };
                let hidden = matches!(key.as_str(), "env" | "headers") || SecretName::of(key).is_some_and(is_secret);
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
