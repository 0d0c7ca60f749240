//! A place in a configuration file.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::{Document, Node, Position, Spans, leniencies};
use crate::text::secret::{KnownSecrets, literals};
use crate::text::{self, secret};

/// Longer lines are not shown.
const LONGEST_SHOWN_LINE: usize = 8 * 1024;

/// A place in a configuration file. It shows as `file:line:column`.
#[derive(Clone)]
pub struct Location {
    document: Arc<Document>,
    pointer: String,
    span: Range<usize>,
}

impl Location {
    pub(super) fn new(document: &Arc<Document>, pointer: String, span: Range<usize>) -> Self {
        Self { document: Arc::clone(document), pointer, span }
    }

    /// A file or folder as a whole.
    pub(crate) fn of_file(path: &Path) -> Self {
        Document::without_text(path, Value::Null).at_offset(0)
    }

    /// The file. Settings given inline are in the file `--settings`.
    pub fn file(&self) -> &Path {
        &self.document.path
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.position().line + 1
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.position().column + 1
    }

    fn position(&self) -> Position {
        self.document.lines.position(&self.document.text, self.span.start)
    }

    /// The JSON Pointer of the value, into the frontmatter for a Markdown file. Empty for the whole file.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// The bytes meant, in the file's text as UTF-8 without a byte order mark.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The value that is written here.
    pub(crate) fn node(&self) -> Node<'_> {
        self.document.root().nearest(&self.keys())
    }

    /// The value so many levels above this one.
    pub(crate) fn ancestor(&self, levels: usize) -> Option<Node<'_>> {
        let keys = self.keys();
        Some(self.document.root().nearest(&keys[..keys.len().checked_sub(levels)?]))
    }

    fn keys(&self) -> Vec<String> {
        self.pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
    }

    /// The place of a value below this one, or of its nearest ancestor that exists.
    pub(crate) fn below(&self, path: &[impl AsRef<str>]) -> Self {
        self.node().nearest(path).location()
    }

    /// The place of the object or array that holds this value.
    pub(crate) fn parent(&self) -> Self {
        let pointer = self.pointer.rsplit_once('/').map_or("", |(above, _)| above);
        Self::new(&self.document, pointer.to_owned(), 0..0).node().location()
    }

    /// The line, sanitised and with secrets masked, and the bytes of it that are meant.
    /// A text that could not be parsed has none, since nothing tells which of its values are secret.
    /// Nor has a document that is wrong as a whole, since it may be any file that a link leads to.
    pub(crate) fn shown_line(&self, secrets: &KnownSecrets) -> Option<(String, Range<usize>)> {
        let Document { text: source, value, spans, duplicates, masked, commented_out, .. } = &*self.document;
        if self.span == spans.value {
            return None;
        }
        let start = self.position().line_start;
        // The end of a line that is too long to show is not looked for.
        let nearby = &source[start..source.ceil_char_boundary(start + LONGEST_SHOWN_LINE + 2)];
        let line = nearby.lines().next().filter(|line| line.len() <= LONGEST_SHOWN_LINE && !value.is_null())?;
        let line = start..start + line.len();
        let lost = duplicates.iter().filter(|lost| lost.value.end > line.start);
        let mut hidden: Vec<_> = lost.map(|lost| (lost.value.clone(), "…".to_owned())).collect();
        hidden_on_line(value, masked.get_or_init(|| secret::mask_json(value)), spans, &line, &mut hidden);
        let commented_out = commented_out.get_or_init(|| values_in_comments(source));
        let from_line = &commented_out[commented_out.partition_point(|span| span.start < line.start)..];
        let on_line = from_line.iter().take_while(|span| span.start < line.end);
        hidden.extend(on_line.map(|span| (span.clone(), secret::MASK.to_owned())));
        hidden.sort_by_key(|(span, _)| span.start);

        let shown_up_to = |end: usize| {
            let (mut shown, mut copied) = (String::new(), line.start);
            for (span, replacement) in hidden.iter().filter(|(span, _)| span.start < end) {
                shown.push_str(&source[copied..span.start.max(copied)]);
                shown.push_str(replacement);
                copied = copied.max(span.end);
            }
            shown.push_str(&source[copied.min(end)..end]);
            secrets.mask(&text::sanitise(&shown)).into_owned()
        };
        let shown = shown_up_to(line.end);
        let place = |offset: usize| shown.floor_char_boundary(shown_up_to(offset.min(line.end)).len());
        let marked = place(self.span.start)..place(self.span.end).max(place(self.span.start));
        Some((shown, marked))
    }
}

/// Where the comments of a JSON text hold the literal value of a variable or a header.
fn values_in_comments(source: &str) -> Vec<Range<usize>> {
    let (_, comments) = leniencies(source);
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

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        (self.file(), &self.span, &self.pointer) == (other.file(), &other.span, &other.pointer)
    }
}

impl Eq for Location {}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", text::one_line(&self.file().to_string_lossy()), self.line(), self.column())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
