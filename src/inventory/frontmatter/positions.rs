//! Finds where the values of parsed YAML are written, from its indentation: serde_yaml keeps no positions.
//! What is inside `[...]` or `{...}` gets the place of the brackets.

use std::ops::Range;

use serde_json::Value;

use crate::settings::document::Spans;

/// A `- `, a `key:`, or other text.
struct YamlToken<'a> {
    column: usize,
    kind: YamlTokenKind<'a>,
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum YamlTokenKind<'a> {
    Dash,
    Key(&'a str),
    Text,
}

/// `value` is what the YAML from `start` to the end of `source` was parsed to.
pub(super) fn spans(source: &str, start: usize, value: &Value) -> Spans {
    let (mut tokens, mut line_start) = (Vec::new(), start);
    for line in source[start..].split_inclusive('\n') {
        tokenise_line(line.trim_end(), line_start, &mut tokens);
        line_start += line.len();
    }
    spans_of(value, &tokens, start)
}

fn tokenise_line<'a>(line: &'a str, line_start: usize, tokens: &mut Vec<YamlToken<'a>>) {
    let mut rest = line.trim_start();
    let mut after_key = false;
    while !rest.is_empty() && !rest.starts_with('#') {
        let key = rest.split_once(": ").map(|(key, _)| key).or(rest.strip_suffix(':'));
        let (kind, length) = match key.filter(|key| !key.starts_with(['[', '{'])) {
            _ if after_key => (YamlTokenKind::Text, rest.len()),
            _ if rest == "-" || rest.starts_with("- ") => (YamlTokenKind::Dash, 1),
            Some(key) => (YamlTokenKind::Key(key.trim_end().trim_matches(['"', '\''])), key.len()),
            None => (YamlTokenKind::Text, rest.len()),
        };
        let column = line.len() - rest.len();
        tokens.push(YamlToken { column, kind, span: line_start + column..line_start + column + length });
        after_key = matches!(kind, YamlTokenKind::Key(_));
        rest = rest[length + usize::from(after_key)..].trim_start();
    }
}

/// `tokens` are those that make up `value`. If there are none, it is placed at `fallback`.
fn spans_of(value: &Value, tokens: &[YamlToken<'_>], fallback: usize) -> Spans {
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
        return Spans { value: fallback..fallback, ..Spans::default() };
    };
    let mut spans = Spans { value: first.span.start..last.span.end, ..Spans::default() };
    let opens_child = |token: &YamlToken<'_>| match token.kind {
        YamlTokenKind::Dash => value.is_array() && token.column == first.column,
        YamlTokenKind::Key(_) => value.is_object() && token.column == first.column,
        YamlTokenKind::Text => false,
    };
    if !opens_child(first) {
        return spans;
    }
    for (index, child) in tokens.chunk_by(|_, next| !opens_child(next)).enumerate() {
        let (name, member, key) = match child[0].kind {
            YamlTokenKind::Key(key) => (key.to_owned(), value.get(key), Some(child[0].span.clone())),
            _ => (index.to_string(), value.get(index), None),
        };
        if let Some(member) = member {
            spans.children.insert(name, Spans { key, ..spans_of(member, &child[1..], child[0].span.end) });
        }
    }
    spans
}
