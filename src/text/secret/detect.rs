//! Finds the secrets of a text, and decides whether one is likely enough for lint to report it.

use super::scan;
use super::span::{Confidence, SecretSpan, merged};

/// The secrets of a text, in order and without overlap.
pub fn find(text: &str) -> Vec<SecretSpan> {
    merged(scan::secrets(text))
}

/// Whether the text very likely holds a real secret, as opposed to a placeholder or a harmless word.
pub fn is_in(text: &str) -> bool {
    find(text).iter().any(|secret| secret.confidence == Confidence::Likely)
}

/// Like [`is_in`], for an HTTP header, whose name says what its value is.
pub fn is_in_header(name: &str, value: &str) -> bool {
    is_in(&format!("\"{name}\": \"{value}\""))
}

/// Like [`is_in`], for the argument at `index`, which may be the value of the flag before it.
pub fn is_in_argument(arguments: &[&str], index: usize) -> bool {
    secret_after_flag(arguments, index).is_some_and(|secret| secret.confidence == Confidence::Likely)
        || is_in(arguments[index])
}

/// The secret in the argument at `index`, if the flag before it introduces one.
pub(super) fn secret_after_flag(arguments: &[&str], index: usize) -> Option<SecretSpan> {
    let flag = arguments.get(index.checked_sub(1)?).filter(|flag| flag.starts_with('-') && !flag.contains('='))?;
    let value = arguments[index];
    if value.starts_with('-') || is_in(value) && value.contains(' ') {
        return None;
    }
    find(&format!("{flag} '{value}'")).into_iter().find(|secret| secret.span.end == flag.len() + 2 + value.len())
}
