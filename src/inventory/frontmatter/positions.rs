//! Finds where the values of parsed YAML are written, from its indentation: serde_yaml keeps no positions.
//! What is inside `[...]` or `{...}` gets the place of the brackets.

use std::ops::Range;

use serde_json::Value;

use crate::settings::document::Spans;

/// A `- `, a `key:`, or other text.
struct Mark<'a> {
    column: usize,
    kind: Kind<'a>,
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind<'a> {
    Dash,
    Key(&'a str),
    Text,
}

/// `value` is what the YAML from `start` to the end of `source` was parsed to.
pub(super) fn spans(source: &str, start: usize, value: &Value) -> Spans {
    let (mut marks, mut line_start) = (Vec::new(), start);
    for line in source[start..].split_inclusive('\n') {
        mark_line(line.trim_end(), line_start, &mut marks);
        line_start += line.len();
    }
    spans_of(value, &marks, start)
}

fn mark_line<'a>(line: &'a str, line_start: usize, marks: &mut Vec<Mark<'a>>) {
    let mut rest = line.trim_start();
    let mut after_key = false;
    while !rest.is_empty() && !rest.starts_with('#') {
        let key = rest.split_once(": ").map(|(key, _)| key).or(rest.strip_suffix(':'));
        let (kind, length) = match key.filter(|key| !key.starts_with(['[', '{'])) {
            _ if after_key => (Kind::Text, rest.len()),
            _ if rest == "-" || rest.starts_with("- ") => (Kind::Dash, 1),
            Some(key) => (Kind::Key(key.trim_end().trim_matches(['"', '\''])), key.len()),
            None => (Kind::Text, rest.len()),
        };
        let column = line.len() - rest.len();
        marks.push(Mark { column, kind, span: line_start + column..line_start + column + length });
        after_key = matches!(kind, Kind::Key(_));
        rest = rest[length + usize::from(after_key)..].trim_start();
    }
}

/// `marks` are those that make up `value`; without any it is placed at `fallback`.
fn spans_of(value: &Value, marks: &[Mark<'_>], fallback: usize) -> Spans {
    let (Some(first), Some(last)) = (marks.first(), marks.last()) else {
        return Spans { value: fallback..fallback, ..Spans::default() };
    };
    let mut spans = Spans { value: first.span.start..last.span.end, ..Spans::default() };
    let opens_child = |mark: &Mark<'_>| match mark.kind {
        Kind::Dash => value.is_array() && mark.column == first.column,
        Kind::Key(_) => value.is_object() && mark.column == first.column,
        Kind::Text => false,
    };
    if !opens_child(first) {
        return spans;
    }
    for (index, child) in marks.chunk_by(|_, next| !opens_child(next)).enumerate() {
        let (name, member, key) = match child[0].kind {
            Kind::Key(key) => (key.to_owned(), value.get(key), Some(child[0].span.clone())),
            _ => (index.to_string(), value.get(index), None),
        };
        if let Some(member) = member {
            spans.children.insert(name, Spans { key, ..spans_of(member, &child[1..], child[0].span.end) });
        }
    }
    spans
}
