//! A parsed document, and the values in it with the spans where they are written.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::lines::LineIndex;
use crate::settings::detail::ProblemDetail;
use crate::system;
use crate::text::secret::SecretValues;

/// Claude Code's limit on nesting.
pub(crate) const MAX_DEPTH: usize = 64;

/// Spans count bytes of `text`, which is the file after decoding and without its byte order mark.
/// There is no `Debug`, since the text holds secrets.
pub(crate) struct Document {
    pub(super) path: PathBuf,
    pub(super) text: String,
    pub(super) lines: LineIndex,
    pub(super) value: Value,
    pub(super) spans: Spans,
    pub(super) duplicates: Vec<OverwrittenMember>,
    /// `value` with its secrets masked, for showing lines.
    pub(super) masked: OnceLock<Value>,
    /// The spans of values inside comments that must be masked, in order.
    pub(super) commented_out: OnceLock<Vec<Range<usize>>>,
}

/// An object member whose value is lost because a later member has the same key.
pub(super) struct OverwrittenMember {
    pub(super) pointer: String,
    pub(super) key: Range<usize>,
    pub(super) value: Range<usize>,
}

/// Where a value and its descendants are written.
#[derive(Default)]
pub(crate) struct Spans {
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
    /// The keys are member names, or array indices in decimal.
    pub children: HashMap<String, Spans>,
}

/// Why a text could not be parsed. The message never quotes the text, which may hold secrets.
pub(crate) struct SyntaxError {
    pub message: String,
    pub offset: usize,
    pub detail: ProblemDetail,
}

impl SyntaxError {
    pub fn new(message: impl Into<String>, offset: usize) -> Self {
        Self { message: message.into(), offset, detail: ProblemDetail::Other }
    }
}

impl Document {
    pub fn new(path: &Path, text: String, value: Value, spans: Spans) -> Self {
        let lines = LineIndex::of(&text);
        Self {
            path: system::with_native_separators(path),
            text,
            lines,
            value,
            spans,
            duplicates: Vec::new(),
            masked: OnceLock::new(),
            commented_out: OnceLock::new(),
        }
    }

    /// Builds a document for a value that has no source text, such as a binary property list.
    pub fn without_text(path: &Path, value: Value) -> Arc<Self> {
        Arc::new(Self::new(path, String::new(), value, Spans::default()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds the values of `env` and `headers` that look secret.
    pub fn add_secrets_to(&self, values: &mut SecretValues) {
        values.add_document(&self.value);
        values.add_text(&self.text);
    }

    pub fn root(self: &Arc<Self>) -> Node<'_> {
        Node { document: self, value: &self.value, spans: &self.spans, pointer: String::new() }
    }
}

/// A value, with its place in a document.
#[derive(Clone)]
pub(crate) struct Node<'a> {
    pub(super) document: &'a Arc<Document>,
    pub value: &'a Value,
    /// A value that has no spans of its own uses those of its nearest ancestor.
    pub(super) spans: &'a Spans,
    pub(super) pointer: String,
}

impl<'a> Node<'a> {
    /// A member of an object, or an item of an array by its index.
    pub fn get(&self, key: &str) -> Option<Self> {
        let value = match self.value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            other => other.get(key),
        };
        Some(self.child(key, value?))
    }

    /// The deepest value on the path that exists.
    pub fn nearest(&self, path: &[impl AsRef<str>]) -> Self {
        let Some((key, rest)) = path.split_first() else { return self.clone() };
        self.get(key.as_ref()).map_or_else(|| self.clone(), |child| child.nearest(rest))
    }

    pub fn members(&self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let parent = self.clone();
        self.value.as_object().into_iter().flatten().map(move |(key, value)| (key.as_str(), parent.child(key, value)))
    }

    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let parent = self.clone();
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(move |(index, value)| parent.child(&index.to_string(), value))
    }

    /// The items of an array, or else the value itself.
    pub fn one_or_many(&self) -> Vec<Self> {
        if self.value.is_array() { self.items().collect() } else { vec![self.clone()] }
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.value.get(key)?.as_str()
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        let spans = self.spans.children.get(key).unwrap_or(self.spans);
        Self { document: self.document, value, spans, pointer: extend_pointer(&self.pointer, key) }
    }
}

pub(super) fn extend_pointer(pointer: &str, key: &str) -> String {
    // Every descendant repeats its ancestors' keys, so a very long key is truncated.
    let key = &key[..key.floor_char_boundary(1024)];
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}
