//! The word or quoted string that follows a name, and may be a secret.

use std::ops::Range;

use super::{Confidence, Secret, shape};

/// A value this long is hidden unread, which keeps the scan linear.
const LONGEST_HARMLESS_VALUE: usize = 512;

/// `test` must treat all bytes above ASCII alike, so that the end is a character boundary.
pub fn run_end(text: &str, start: usize, test: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|&&byte| test(byte)).count()
}

pub struct Value<'a> {
    source: &'a str,
    pub span: Range<usize>,
    pub quoted: bool,
}

impl<'a> Value<'a> {
    pub fn at(source: &'a str, start: usize) -> Self {
        // Inside JSON or a quoted command, the quotes are themselves escaped.
        let escapes = run_end(source, start, |byte| byte == b'\\') - start;
        let Some(&quote @ (b'"' | b'\'')) = source.as_bytes().get(start + escapes) else {
            let refers = source[start..].starts_with('$');
            let ends = |byte: u8| byte.is_ascii_whitespace() || b"\"'`\\;&|<>(),[]}".contains(&byte);
            let end = if refers { start } else { run_end(source, start, |byte| !ends(byte)) };
            return Self { source, span: start..end, quoted: false }.or_default();
        };
        let start = start + escapes + 1;
        let mut end = run_end(source, start, |byte| byte != quote && byte != b'\n');
        while escapes == 0 && quote == b'"' && source[start..end].ends_with('\\') && source[end..].starts_with('"') {
            end = run_end(source, end + 1, |byte| byte != quote && byte != b'\n');
        }
        let inner = source[start..end].trim_end_matches('\\');
        // After `"TOKEN="` the quote closes a string: what follows it is not a value.
        let closes = inner.starts_with([' ', ',', ')', ';']);
        Self { source, span: start..if closes { start } else { start + inner.len() }, quoted: true }.or_default()
    }

    pub fn text(&self) -> &'a str {
        &self.source[self.span.clone()]
    }

    pub fn skip(&self, bytes: usize) -> Self {
        Self { source: self.source, span: self.span.start + bytes..self.span.end, quoted: self.quoted }.or_default()
    }

    /// A reference is no secret, but its default may be.
    fn or_default(self) -> Self {
        let start = self.span.start;
        match shape::default_in(&self.source[start..]) {
            Some(default) => Self { span: start + default.start..start + default.end, quoted: true, ..self },
            None => self,
        }
    }

    fn is_followed_by(&self, characters: &[char]) -> bool {
        !self.quoted && self.source[self.span.end..].starts_with(characters)
    }

    pub fn is_generated(&self) -> bool {
        self.span.len() > LONGEST_HARMLESS_VALUE || shape::looks_generated(self.text()) && !self.is_followed_by(&['<'])
    }

    /// As in `connect(token=self.token)`.
    pub fn is_identifier_in_call(&self) -> bool {
        self.is_followed_by(&[',', ')']) && self.text().chars().all(|c| c.is_ascii_alphabetic() || "_.".contains(c))
    }

    pub fn secret(&self, by_place: Confidence) -> Option<Secret> {
        let is_literal = shape::is_literal(self.text()) && !self.is_followed_by(&['(', '[']);
        (is_literal || self.span.len() > LONGEST_HARMLESS_VALUE)
            .then(|| Secret { span: self.span.clone(), confidence: shape::value_confidence(self.text(), by_place) })
    }
}
