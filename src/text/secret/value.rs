//! Finds the extent of the word or quoted string that follows a name, which may be a secret.

use std::ops::Range;

use super::span::{Confidence, SecretSpan};
use super::{code, shape};

/// Only this much of a value is examined, which keeps the scan linear.
const EXAMINED_BYTES: usize = 512;
/// How far back an opening quote is looked for.
const CONTEXT_BYTES: usize = 256;
const QUOTES: [(&str, &str); 7] =
    [("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'"), ("`", "`"), ("“", "”"), ("‘", "’")];

/// The end of the run of bytes from `start` that pass `test`.
///
/// `test` must treat all bytes above ASCII alike, so that the end is a character boundary.
pub fn run_end(text: &str, start: usize, test: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|&&byte| test(byte)).count()
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

pub fn skip_spaces(text: &str, start: usize) -> usize {
    run_end(text, start, |byte| byte == b' ' || byte == b'\t')
}

/// The text before `end`, at most `bytes` long.
pub fn text_before(text: &str, end: usize, bytes: usize) -> &str {
    &text[text.floor_char_boundary(end.saturating_sub(bytes))..end]
}

/// The part of the line that comes before `end`, at most [`CONTEXT_BYTES`] long.
pub fn line_before(text: &str, end: usize) -> &str {
    text_before(text, end, CONTEXT_BYTES).rsplit('\n').next().unwrap_or_default()
}

/// The rest of the line from `start`, at most [`CONTEXT_BYTES`] long.
pub fn line_after(text: &str, start: usize) -> &str {
    text[start..text.floor_char_boundary(start + CONTEXT_BYTES)].split('\n').next().unwrap_or_default()
}

/// What an unquoted value is a part of, which decides what can end it besides white space.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueContext {
    Text,
    /// A form, a connection string or a call, where `&`, `;` or `,` may come before another name.
    List,
    /// The query of a URL, where any `&` ends it.
    Query,
}

/// A value that may be a secret.
pub struct Candidate<'a> {
    source: &'a str,
    pub span: Range<usize>,
    pub quoted: bool,
    /// The value's start and context, if the value may continue past `span` and so must be read again in full.
    unfinished: Option<(usize, ValueContext)>,
}

impl<'a> Candidate<'a> {
    pub fn at(source: &'a str, start: usize) -> Self {
        Self::within(source, start, ValueContext::Text)
    }

    pub fn within(source: &'a str, start: usize, context: ValueContext) -> Self {
        let examined = &source[..source.ceil_char_boundary(start + EXAMINED_BYTES)];
        let Candidate { span, quoted, .. } = Candidate::read(examined, start, context);
        let unfinished = (examined.len() < source.len() && span.len() > EXAMINED_BYTES / 2).then_some((start, context));
        Self { source, span, quoted, unfinished }.narrowed_to_default()
    }

    /// A value whose ends are known, such as the text of an XML element.
    pub fn enclosed(source: &'a str, span: Range<usize>) -> Self {
        Self { source, span, quoted: true, unfinished: None }.narrowed_to_default()
    }

    fn read(source: &'a str, start: usize, context: ValueContext) -> Self {
        let (span, quoted) = match quoted_span(source, start) {
            Some(span) => (span, true),
            None => (start..unquoted_end(source, start, context), false),
        };
        Self { source, span, quoted, unfinished: None }
    }

    pub fn text(&self) -> &'a str {
        &self.source[self.span.clone()]
    }

    /// What follows it on its line.
    pub fn rest(&self) -> &'a str {
        line_after(self.source, self.span.end)
    }

    pub fn skip(&self, bytes: usize) -> Self {
        Self { span: self.span.start + bytes..self.span.end, ..*self }.narrowed_to_default()
    }

    /// Drops the punctuation of a sentence that ends with this value.
    pub fn in_sentence(self) -> Self {
        let kept = if self.quoted { self.text() } else { self.text().trim_end_matches(['.', ':']) };
        Self { span: self.span.start..self.span.start + kept.len(), ..self }
    }

    /// Narrows `${NAME:-default}` to its default. The reference is not a secret, but the default may be.
    fn narrowed_to_default(self) -> Self {
        let start = self.span.start;
        match code::default_in(&self.source[start..]) {
            Some(default) => {
                Self { span: start + default.start..start + default.end, quoted: true, unfinished: None, ..self }
            }
            None => self,
        }
    }

    /// Whether it is unquoted and fills the examined length. Such a value is masked without further checks, because
    /// it could hold another name every few bytes, and examining each would be slow.
    pub fn is_overlong(&self) -> bool {
        !self.quoted && self.span.len() >= EXAMINED_BYTES - 8
    }

    pub fn is_call(&self) -> bool {
        !self.quoted && !self.is_overlong() && code::is_call(self.text(), self.rest())
    }

    /// A call or a member, such as `os.environ["TOKEN"]` or `self.token`.
    pub fn is_expression(&self) -> bool {
        self.is_call() || !self.quoted && code::is_member(self.text())
    }

    /// The value as a secret, or `None` if it is a reference or a call. `by_position` is the confidence that its name gives.
    pub fn secret(&self, by_position: Confidence) -> Option<SecretSpan> {
        if !self.is_overlong() && !code::is_literal(self.text()) || self.is_call() {
            return None;
        }
        let whole = self.unfinished.map(|(start, context)| Self::read(self.source, start, context).span.end);
        let span = self.span.start..whole.unwrap_or_default().max(self.span.end);
        Some(SecretSpan { span, confidence: shape::value_confidence(self.text(), by_position) })
    }
}

/// What is between the quotes, if a string starts here.
fn quoted_span(source: &str, start: usize) -> Option<Range<usize>> {
    // A string may have a prefix such as `b` or `N`. Inside JSON or a quoted command, its quotes are escaped.
    let prefix = usize::from(source[start..].starts_with(['b', 'r', 'f', 'u', 'N', 'E', '@', '$']));
    let escapes = run_end(source, start + prefix, |byte| byte == b'\\') - start - prefix;
    let opening = start + prefix + escapes;
    let (open, close) = QUOTES.into_iter().find(|(open, _)| source[opening..].starts_with(open))?;
    let inner = opening + open.len();
    if open != close || open.len() > 1 {
        return Some(inner..source[inner..].find(close).map_or(source.len(), |length| inner + length));
    }
    let quote = open.as_bytes()[0];
    let end = closing_quote(source.as_bytes(), inner, quote, escapes);
    let text = source[inner..end].trim_end_matches('\\');
    let is_closed = source.as_bytes().get(end) == Some(&quote);
    // After `"TOKEN="` the quote closes a string: what follows it is not a value.
    let is_inside_string = line_before(source, start).matches(open).count() % 2 == 1;
    if is_inside_string && text.starts_with([' ', ',', ')', ';', ']', '}', '.']) && prefix == 0 {
        return Some(inner..inner);
    }
    let is_command = quote == b'`' && source[..start].ends_with('=') && !shape::looks_secret(text);
    (!is_command && (prefix == 0 || is_closed)).then_some(inner..inner + text.len())
}

/// The position of the closing quote, or the end of the line if there is none.
fn closing_quote(bytes: &[u8], start: usize, quote: u8, escapes: usize) -> usize {
    let mut at = start;
    let mut backslashes = 0;
    while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'\n') {
        let is_escaped = if escapes == 0 { backslashes % 2 == 1 } else { backslashes > escapes };
        if byte == quote && !is_escaped {
            // SQL and YAML double a quote inside a string, and a shell leaves the string to add one.
            match &bytes[at + 1..] {
                _ if at == start || escapes > 0 => return at,
                [b'\\', b'\'', b'\'', ..] => at += 3,
                [b'"', b'\'', b'"', b'\'', ..] => at += 4,
                [next, ..] if *next == quote => at += 1,
                [next, ..] if next.is_ascii_alphanumeric() => {}
                _ => return at,
            }
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        at += 1;
    }
    at
}

/// Finds the end of an unquoted value. A password can hold any punctuation, so the value ends only at white space or at
/// a character that clearly belongs to the surrounding text.
fn unquoted_end(source: &str, start: usize, context: ValueContext) -> usize {
    let bytes = source.as_bytes();
    let earlier = line_before(source, start);
    let open_quotes: Vec<u8> = b"\"'`".iter().copied().filter(|quote| earlier.as_bytes().contains(quote)).collect();
    let has_escapes = !open_quotes.is_empty() || earlier.contains("\\n");
    let mut end = start;
    let mut open_brackets = 0_usize;
    while let Some(&byte) = bytes.get(end) {
        let rest = &bytes[end + 1..];
        let word_follows = rest.first().is_some_and(u8::is_ascii_alphanumeric);
        let ends = match byte {
            b' ' => end == start || bytes[end - 1] != b'\\',
            b'\t' | b'\n' | b'\r' => true,
            b'"' | b'\'' | b'`' => open_quotes.contains(&byte) && !word_follows && ends_string(rest),
            b'\\' => has_escapes && rest.starts_with(b"n"),
            b'<' => rest.starts_with(b"/") && earlier.contains('<'),
            b'&' if context == ValueContext::Query => true,
            b'&' | b';' | b',' => context != ValueContext::Text && open_brackets == 0 && starts_member(rest),
            _ => false,
        };
        if ends {
            break;
        }
        match byte {
            b'(' | b'[' | b'{' => open_brackets += 1,
            b')' | b']' | b'}' => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        end += 1;
    }
    start + without_closers(&source[start..end]).len()
}

/// Whether what follows a quote shows that the quote closed a string.
fn ends_string(rest: &[u8]) -> bool {
    rest.first().is_none_or(|next| next.is_ascii_whitespace() || b",;:.)]}>/|&\\\"'`".contains(next))
}

/// Whether a name and its `=` or `:` come next, as in `User Id=` or `"port":`.
fn starts_member(rest: &[u8]) -> bool {
    let is_name = |byte: &&u8| byte.is_ascii_alphabetic() || b"_ \"".contains(byte);
    let length = rest.iter().take(32).take_while(is_name).count();
    let is_word =
        str::from_utf8(&rest[..length]).is_ok_and(|name| super::words::parts(name).all(super::words::is_word));
    length >= 2 && is_word && matches!(rest.get(length), Some(b'=' | b':'))
}

/// Drops separators at the end, and brackets that were opened before the value.
fn without_closers(mut value: &str) -> &str {
    let surplus = |open, close| value.matches(close).count().saturating_sub(value.matches(open).count());
    let mut unopened = [(')', surplus('(', ')')), (']', surplus('[', ']')), ('}', surplus('{', '}'))];
    loop {
        value = value.trim_end_matches([',', ';', '\\']);
        // As at the end of a function's signature in Python.
        value = value.strip_suffix(':').filter(|rest| rest.ends_with(')')).unwrap_or(value);
        match unopened.iter_mut().find(|(closer, count)| *count > 0 && value.ends_with(*closer)) {
            Some((_, count)) => *count -= 1,
            None => return value,
        }
        value = &value[..value.len() - 1];
    }
}
