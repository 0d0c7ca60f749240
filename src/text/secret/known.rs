//! Finds the secret values of the configuration in any text, even with no name beside them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::Value;

use super::configured::SecretValues;
use super::detect::find;
use super::masking::repeats;
use super::span::{Confidence, MASK, SecretSpan, hide};

/// Only this much of each value is in the automaton, which bounds its size. The rest is compared after a match.
const HEAD_BYTES: usize = 32;
/// Next to an ellipsis or a mask, a part of a value is recognised if it has at least this many bytes.
const SHORTEST_REMNANT: usize = 4;

/// A set of secret values, ready to be searched for. It is cheap to clone, and has no `Debug`.
#[derive(Clone, Default)]
pub struct KnownSecrets(Option<Arc<SecretIndex>>);

struct SecretIndex {
    /// Sorted.
    values: Vec<Vec<u8>>,
    /// The same values with their bytes reversed, sorted.
    reversed: Vec<Vec<u8>>,
    /// Finds the start of any value. `None` if there are too many values, and then every text is masked whole.
    heads: Option<AhoCorasick>,
}

impl KnownSecrets {
    pub fn new(values: &SecretValues) -> Self {
        let values: Vec<Vec<u8>> = values.iter().map(|value| value.as_bytes().to_vec()).collect();
        if values.is_empty() {
            return Self(None);
        }
        let mut reversed: Vec<Vec<u8>> = values.iter().map(|value| value.iter().rev().copied().collect()).collect();
        reversed.sort_unstable();
        let mut heads: Vec<_> = values.iter().map(|value| &value[..value.len().min(HEAD_BYTES)]).collect();
        heads.dedup();
        let heads = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).dense_depth(1).build(heads).ok();
        Self(Some(Arc::new(SecretIndex { values, reversed, heads })))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Hides these values, and all that [`mask`](super::mask) hides.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut secrets = find(text);
        secrets.extend(repeats(text, &secrets, ""));
        secrets.extend(self.find(text));
        hide(text, secrets)
    }

    /// Hides these values alone, in a text that has been through [`mask`](super::mask) and may have been cut.
    pub fn hide_in(&self, text: &mut String) {
        if let Cow::Owned(masked) = hide(text, self.find(text)) {
            *text = masked;
        }
    }

    /// Applies [`hide_in`](Self::hide_in) to every string of a JSON value.
    pub fn hide_in_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.hide_in(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in_json(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.hide_in_json(member)),
            _ => {}
        }
    }

    /// Where the text holds these values, or parts of them.
    pub fn find(&self, text: &str) -> Vec<SecretSpan> {
        let Some(index) = &self.0 else { return Vec::new() };
        let mut spans = index.whole_values(text);
        spans.extend(index.remnants(text));
        let secret = |span: Range<usize>| SecretSpan {
            span: text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end),
            confidence: Confidence::Possible,
        };
        spans.into_iter().map(secret).collect()
    }
}

impl SecretIndex {
    fn whole_values(&self, text: &str) -> Vec<Range<usize>> {
        let Some(heads) = &self.heads else { return std::iter::once(0..text.len()).collect() };
        let mut spans = Vec::new();
        let mut at = 0;
        while let Some(head) = heads.find(&text.as_bytes()[at..]) {
            let start = at + head.start();
            let is_partial = head.len() == HEAD_BYTES;
            at = start + if is_partial { shared_start(&self.values, &text.as_bytes()[start..]) } else { head.len() };
            spans.push(start..at);
        }
        spans
    }

    /// Finds partial values: those cut short at an ellipsis, and those that an earlier masking hid only in part.
    fn remnants(&self, text: &str) -> Vec<Range<usize>> {
        let mut gaps: Vec<_> = text.match_indices('…').chain(text.match_indices(MASK)).collect();
        gaps.sort_unstable();
        let mut spans = Vec::new();
        for (index, &(gap, sign)) in gaps.iter().enumerate() {
            let previous = index.checked_sub(1).map_or(0, |before| gaps[before].0 + gaps[before].1.len());
            // An old mask is included in the new span, so that the two become one. An ellipsis is kept.
            let own = if sign == MASK { sign.len() } else { 0 };
            let before = &text.as_bytes()[previous..gap];
            spans.extend(remnant_at_end(&self.values, before).map(|length| gap - length..gap + own));

            let start = gap + sign.len();
            let next = gaps.get(index + 1).map_or(text.len(), |next| next.0);
            let after: Vec<u8> = text.as_bytes()[start..next].iter().take(4 * HEAD_BYTES).rev().copied().collect();
            spans.extend(remnant_at_end(&self.reversed, &after).map(|length| start - own..start + length));
        }
        spans
    }
}

/// The length of the longest end of `text` that one of `values` starts with.
fn remnant_at_end(values: &[Vec<u8>], text: &[u8]) -> Option<usize> {
    let longest = text.len().min(4 * HEAD_BYTES);
    (SHORTEST_REMNANT..=longest).rev().find(|&length| shared_start(values, &text[text.len() - length..]) == length)
}

/// The length of the longest prefix that `text` shares with one of the sorted `values`. Only the two values that sort
/// next to it need to be compared.
fn shared_start(values: &[Vec<u8>], text: &[u8]) -> usize {
    let place = values.partition_point(|value| value.as_slice() < text);
    let neighbours = &values[place.saturating_sub(1)..values.len().min(place + 1)];
    let shared = |value: &Vec<u8>| value.iter().zip(text).take_while(|(own, other)| own == other).count();
    neighbours.iter().map(shared).max().unwrap_or(0)
}

impl PartialEq for KnownSecrets {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(own), Some(other)) => Arc::ptr_eq(own, other) || own.values == other.values,
            _ => self.is_empty() && other.is_empty(),
        }
    }
}

impl Eq for KnownSecrets {}
