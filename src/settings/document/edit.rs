//! Changes to a JSON document's text that leave the rest of it as it was written.

use std::ops::Range;

use serde_json::Value;

use super::location::Location;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

impl Location {
    /// Only JSON files are edited, and frontmatter never is.
    pub(crate) fn is_in_json_file(&self) -> bool {
        self.file().extension().is_some_and(|extension| extension == "json")
    }

    /// The text of the whole document. It is not masked, so it may hold secrets.
    pub(crate) fn source(&self) -> &str {
        &self.node().document.text
    }

    /// Replaces the value here, or the key if this is a key's location.
    pub(crate) fn replace_with(&self, value: impl Into<Value>) -> Edit {
        Edit { span: self.span(), text: value.into().to_string() }
    }

    /// Adds a member to the object here, or an item to the array if `key` is `None`, laid out as its neighbours are.
    pub(crate) fn append(&self, key: Option<&str>, value: impl Into<Value>) -> Edit {
        let (node, source, value) = (self.node(), self.source(), value.into());
        let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        // Frontmatter and property lists have no brackets at these places. Their edits are never applied.
        let opening = source.ceil_char_boundary(node.spans.value.start + 1);
        let end = source[..source.floor_char_boundary(node.spans.value.end.saturating_sub(1))].trim_end().len();
        let gap = &source[opening..source.len() - source[opening..].trim_start().len()];
        let text = match (end <= opening, gap.rfind('\n')) {
            (true, _) => format!("{label}{value}"),
            (false, None) => format!(", {label}{value}"),
            (false, Some(newline)) => {
                let line_start = &gap[if gap[..newline].ends_with('\r') { newline - 1 } else { newline }..];
                format!(",{line_start}{label}{}", format!("{value:#}").replace('\n', line_start))
            }
        };
        Edit { span: end.max(opening)..end.max(opening), text }
    }

    /// Removes the member or item here, with one comma.
    pub(crate) fn remove(&self) -> Edit {
        let (spans, source) = (self.node().spans, self.source());
        let (start, end) = (spans.key.as_ref().unwrap_or(&spans.value).start, spans.value.end);
        let span = match source[end..].trim_start().strip_prefix(',') {
            Some(rest) => start..source.len() - rest.trim_start().len(),
            None => source[..start].trim_end().trim_end_matches(',').len()..end,
        };
        Edit { span, text: String::new() }
    }
}

/// Returns `source` with `edits` applied. The edits must not overlap.
pub(crate) fn apply_edits(source: &str, edits: &[Edit]) -> String {
    let mut edits: Vec<_> = edits.iter().collect();
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let (mut text, mut copied) = (String::new(), 0);
    for edit in edits {
        text += &source[copied..edit.span.start.max(copied)];
        text += &edit.text;
        copied = copied.max(edit.span.end);
    }
    text + &source[copied..]
}
