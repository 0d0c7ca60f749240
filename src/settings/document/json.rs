//! Reads JSON with positions. serde_json decides what is valid; the lenient parser supplies the spans.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::tree::{Document, MAX_DEPTH, OverwrittenMember, Spans, SyntaxError, extend_pointer};
use crate::settings::detail::ProblemDetail;

const MAX_DUPLICATES: usize = 100;

impl Document {
    /// Parses a JSON text. A blank text is read as `{}`. A text with a comment or a stray comma gives an error but
    /// keeps its values, so that they can still be listed. Any other invalid text has the value null.
    pub fn json(path: &Path, text: String) -> (Arc<Self>, Option<SyntaxError>) {
        if text.trim().is_empty() {
            return (Self::without_text(path, Map::new().into()), None);
        }
        let mut duplicates = Vec::new();
        let paired = without_lone_surrogates(&text);
        let parsed = match jsonc_parser::parse_to_ast(&paired, &CollectOptions::default(), &ParseOptions::default()) {
            Ok(parsed) => parsed.value.map_or(Ok(Default::default()), |root| convert(root, "", 1, &mut duplicates)),
            Err(error) => Err(SyntaxError::new(error.kind().to_string().to_lowercase(), error.range().start)),
        };
        let strict =
            serde_json::from_str::<IgnoredAny>(&text).err().map(|error| explain_syntax_error(text.as_bytes(), &error));
        let ((value, spans), error) = match parsed {
            Ok(parsed) => (parsed, strict),
            Err(error) => (Default::default(), strict.or(Some(error))),
        };
        (Arc::new(Self { duplicates, ..Self::new(path, text, value, spans) }), error)
    }
}

/// JavaScript accepts half of a surrogate pair as an escape, and the lenient parser does not. Such an escape is
/// replaced by one of the same length, so that every span stays right.
fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix(r"\u")?, 16).ok();
    let (mut paired, mut at) = (Cow::Borrowed(text), 0);
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match (unit_at(at), unit_at(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 6,
            (Some(0xd800..0xe000), _) => paired.to_mut().replace_range(at..at + 6, r"\ufffd"),
            _ => {}
        }
        at += 2;
    }
    paired
}

/// Turns serde_json's error into an offset and a message that tells the user what to change.
pub(crate) fn explain_syntax_error(text: &[u8], error: &serde_json::Error) -> SyntaxError {
    let line_start =
        memchr::memchr_iter(b'\n', text).take(error.line().saturating_sub(1)).last().map_or(0, |end| end + 1);
    let offset = text.len().min(line_start + error.column().saturating_sub(1));
    let (before, after) = (text[..offset].trim_ascii_end(), &text[offset..]);
    if before.ends_with(b",") && matches!(after, [b'}' | b']', ..]) {
        return SyntaxError::new("JSON allows no trailing comma", before.len() - 1);
    }
    if after.starts_with(b"//") || after.starts_with(b"/*") {
        return SyntaxError::new("JSON allows no comments", offset);
    }
    if text.contains(&0) {
        let error = SyntaxError::new("it holds NUL bytes (save it as plain UTF-8)", offset);
        return SyntaxError { detail: ProblemDetail::WrongEncoding, ..error };
    }
    let message = error.to_string().split(" at line ").next().unwrap_or_default().replace("EOF", "the text ends");
    // serde_json keeps its error codes private, so only its text identifies this one.
    let detail = if message.contains("invalid escape") { ProblemDetail::InvalidEscape } else { ProblemDetail::Other };
    SyntaxError { message, offset, detail }
}

fn span_of(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn convert(
    node: ast::Value<'_>,
    pointer: &str,
    depth: usize,
    duplicates: &mut Vec<OverwrittenMember>,
) -> Result<(Value, Spans), SyntaxError> {
    let mut spans = Spans { value: span_of(&node), ..Spans::default() };
    let value = match node {
        ast::Value::Array(_) | ast::Value::Object(_) if depth > MAX_DEPTH => {
            let message = format!("it is nested more than {MAX_DEPTH} levels deep");
            return Err(SyntaxError { message, offset: node.start(), detail: ProblemDetail::TooComplex });
        }
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(literal) => literal.value.into(),
        ast::Value::StringLit(literal) => literal.value.into(),
        // JavaScript reads a number that is too large as infinity.
        ast::Value::NumberLit(literal) => literal.value.parse().map_or(f64::MAX.into(), Value::Number),
        ast::Value::Array(array) => {
            let mut items = Vec::new();
            for (index, item) in array.elements.into_iter().enumerate() {
                let key = index.to_string();
                let (item, item_spans) = convert(item, &extend_pointer(pointer, &key), depth + 1, duplicates)?;
                items.push(item);
                spans.children.insert(key, item_spans);
            }
            items.into()
        }
        ast::Value::Object(object) => {
            let mut members = Map::new();
            for member in object.properties {
                let (key_span, key) = (span_of(&member.name), member.name.into_string());
                let pointer = extend_pointer(pointer, &key);
                let (value, value_spans) = convert(member.value, &pointer, depth + 1, duplicates)?;
                let earlier = spans.children.insert(key.clone(), Spans { key: Some(key_span), ..value_spans });
                let is_lost = members.get(&key).is_some_and(|earlier| *earlier != value);
                members.insert(key, value);
                if is_lost && duplicates.len() < MAX_DUPLICATES {
                    duplicates
                        .extend(earlier.and_then(|Spans { key, value, .. }| {
                            Some(OverwrittenMember { pointer, key: key?, value })
                        }));
                }
            }
            members.into()
        }
    };
    Ok((value, spans))
}

/// Returns how many values parsing would build and how deep they would nest, without building them.
pub(crate) fn measure(text: &str) -> (usize, usize) {
    let text = without_lone_surrogates(text);
    let mut scanner = Scanner::new(&text, &ScannerOptions::default());
    let (mut values, mut keys, mut depth, mut deepest) = (0_usize, 0, 0_usize, 0);
    while let Ok(Some(token)) = scanner.scan() {
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) | Token::Comma => {}
            // The key before this colon has already been counted as a value.
            Token::Colon => keys = values.div_ceil(2).min(keys + 1),
            Token::OpenBrace | Token::OpenBracket => {
                values += 1;
                depth += 1;
            }
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            _ => values += 1,
        }
        deepest = deepest.max(depth);
    }
    (values - keys, deepest)
}

/// Returns the spans of a text's trailing commas and of its comments, which only lenient parsers accept.
pub(crate) fn trailing_commas_and_comments(text: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let text = without_lone_surrogates(text);
    let mut scanner = Scanner::new(&text, &ScannerOptions::default());
    let (mut commas, mut comments, mut comma) = (Vec::new(), Vec::new(), None);
    while let Ok(Some(token)) = scanner.scan() {
        let span = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => comments.push(span),
            Token::CloseBrace | Token::CloseBracket => commas.extend(comma.take()),
            token => comma = (token == Token::Comma).then_some(span),
        }
    }
    (commas, comments)
}
