//! Shows one line of a document with its secrets masked.

use std::ops::Range;

use serde_json::Value;

use super::json::trailing_commas_and_comments;
use super::location::Location;
use super::tree::{Document, Spans};
use crate::text::secret::{KnownSecrets, literals};
use crate::text::{self, secret};

/// Longer lines are not shown.
const LONGEST_SHOWN_LINE: usize = 8 * 1024;

impl Location {
    /// The source line, sanitised and with secrets masked, and the byte range of this location within it.
    ///
    /// Returns `None` for a text that could not be parsed, because there is no way to know which of its values are
    /// secret. It also returns `None` for the location of a whole document, because a link may have led to any file.
    pub(crate) fn shown_line(&self, secrets: &KnownSecrets) -> Option<(String, Range<usize>)> {
        let (document, span) = (&*self.document, self.span());
        if span == document.spans.value || document.value.is_null() {
            return None;
        }
        let source = &document.text;
        let start = self.position().line_start;
        // Limiting the search keeps this fast on a huge line.
        let nearby = &source[start..source.ceil_char_boundary(start + LONGEST_SHOWN_LINE + 2)];
        let line = nearby.lines().next().filter(|line| line.len() <= LONGEST_SHOWN_LINE)?;
        let line = start..start + line.len();
        let replacements = replacements_on_line(document, &line);

        let shown_up_to = |end: usize| {
            let mut shown = String::new();
            let mut copied = line.start;
            for (span, replacement) in replacements.iter().filter(|(span, _)| span.start < end) {
                shown.push_str(&source[copied..span.start.max(copied)]);
                shown.push_str(replacement);
                copied = copied.max(span.end);
            }
            shown.push_str(&source[copied.min(end)..end]);
            secrets.mask(&text::sanitise(&shown)).into_owned()
        };
        let shown = shown_up_to(line.end);
        let shown_offset = |offset: usize| shown.floor_char_boundary(shown_up_to(offset.min(line.end)).len());
        let marked_start = shown_offset(span.start);
        let marked = marked_start..shown_offset(span.end).max(marked_start);
        Some((shown, marked))
    }
}

/// The spans that must not be shown on `line`, in order, each with the text to show instead.
fn replacements_on_line(document: &Document, line: &Range<usize>) -> Vec<(Range<usize>, String)> {
    let overwritten = document.duplicates.iter().filter(|duplicate| duplicate.value.end > line.start);
    let mut replacements: Vec<_> = overwritten.map(|duplicate| (duplicate.value.clone(), "…".to_owned())).collect();

    let masked = document.masked.get_or_init(|| secret::mask_json(&document.value));
    hidden_on_line(&document.value, masked, &document.spans, line, &mut replacements);

    let commented_out = document.commented_out.get_or_init(|| values_in_comments(&document.text));
    let from_line = &commented_out[commented_out.partition_point(|span| span.start < line.start)..];
    let on_line = from_line.iter().take_while(|span| span.start < line.end);
    replacements.extend(on_line.map(|span| (span.clone(), secret::MASK.to_owned())));

    replacements.sort_by_key(|(span, _)| span.start);
    replacements
}

/// Where the comments of a JSON text hold the literal value of a variable or a header.
fn values_in_comments(source: &str) -> Vec<Range<usize>> {
    let (_, comments) = trailing_commas_and_comments(source);
    let mut found = literals::in_text(source);
    found.retain(|literal| {
        let comment = comments.get(comments.partition_point(|comment| comment.end < literal.span.start));
        comment.is_some_and(|comment| comment.start <= literal.span.start)
    });
    for comment in &comments {
        for mut literal in literals::in_comment(&source[comment.clone()]) {
            literal.span = comment.start + literal.span.start..comment.start + literal.span.end;
            found.push(literal);
        }
    }
    found.retain(|literal| secret::mask_literal(&literal.value) != literal.value);
    let mut spans: Vec<_> = found.into_iter().map(|literal| literal.span).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by_key(|span| span.start);
    spans
}

/// Collects the values that touch `line` and that masking changes, each with what to show instead.
fn hidden_on_line(
    value: &Value,
    masked: &Value,
    spans: &Spans,
    line: &Range<usize>,
    hidden: &mut Vec<(Range<usize>, String)>,
) {
    if spans.value.end <= line.start || spans.value.start >= line.end || value == masked {
        return;
    }
    if spans.children.is_empty() {
        return hidden.push((spans.value.clone(), masked.to_string()));
    }
    let blank = Value::from(secret::MASK);
    for (key, spans) in &spans.children {
        let index = key.parse::<usize>().ok().filter(|_| value.is_array());
        let [value, masked] =
            [value, masked].map(|parent| index.map_or_else(|| parent.get(key), |index| parent.get(index)));
        hidden_on_line(value.unwrap_or(&Value::Null), masked.unwrap_or(&blank), spans, line, hidden);
    }
}
