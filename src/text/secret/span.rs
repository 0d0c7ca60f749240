//! Where a text holds secrets, and replacing them there.

use std::borrow::Cow;
use std::ops::Range;

/// What replaces a secret.
pub const MASK: &str = "***";

/// Where a text holds a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecretSpan {
    pub span: Range<usize>,
    pub confidence: Confidence,
}

/// Everything that may be a secret is hidden, but only a likely one is reported by lint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Possible,
    Likely,
}

/// Replaces each secret with [`MASK`].
pub fn hide(text: &str, secrets: Vec<SecretSpan>) -> Cow<'_, str> {
    let secrets = merged(secrets);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        masked.push_str(&text[copied..secret.span.start]);
        masked.push_str(MASK);
        copied = secret.span.end;
    }
    masked.push_str(&text[copied..]);
    Cow::Owned(masked)
}

/// Sorts secrets, and joins those that overlap or touch.
pub fn merged(mut found: Vec<SecretSpan>) -> Vec<SecretSpan> {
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
