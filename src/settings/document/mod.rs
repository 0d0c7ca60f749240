//! Configuration documents that know where each value is written.

mod bounded;
mod edit;
mod json;
mod lines;
mod location;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

pub(crate) use bounded::Bounded;
pub(crate) use edit::{Edit, edited};
pub(crate) use json::{explain, leniencies, measure};
use lines::Lines;
pub(crate) use lines::Position;
pub use location::Location;

use crate::system;
use crate::text::secret::SecretValues;

/// The client's limit on nesting.
pub(crate) const DEEPEST: usize = 64;

/// Spans count bytes of `text`, which is the file after decoding and without its byte order mark.
/// There is no `Debug`, since the text holds secrets.
pub(crate) struct Document {
    path: PathBuf,
    text: String,
    lines: Lines,
    value: Value,
    spans: Spans,
    duplicates: Vec<Duplicate>,
    /// `value` with its secrets masked, for showing lines.
    masked: OnceLock<Value>,
    /// The values in comments that are not shown, in order.
    commented_out: OnceLock<Vec<Range<usize>>>,
}

/// A member that a later one of the same name replaces.
struct Duplicate {
    pointer: String,
    key: Range<usize>,
    value: Range<usize>,
}

/// Where a value and its descendants are written.
#[derive(Default)]
pub(crate) struct Spans {
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
    /// By key, or by index in decimal.
    pub children: HashMap<String, Spans>,
}

/// Why a text is not a document. The message quotes nothing of it.
pub(crate) struct SyntaxError {
    pub message: String,
    pub offset: usize,
}

impl Document {
    pub fn new(path: &Path, text: String, value: Value, spans: Spans) -> Self {
        let lines = Lines::of(&text);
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

    /// For values that have no text, such as those of a binary property list.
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

    /// The start of a line, counted from 0.
    pub fn at_line(self: &Arc<Self>, index: usize) -> Option<Location> {
        self.lines.start(&self.text, index).map(|start| self.at_offset(start))
    }

    /// A place in the text that belongs to no value.
    pub fn at_offset(self: &Arc<Self>, offset: usize) -> Location {
        let offset = self.text.floor_char_boundary(offset);
        Location::new(self, String::new(), offset..offset)
    }
}

/// A value, with its place in a document.
#[derive(Clone)]
pub(crate) struct Node<'a> {
    document: &'a Arc<Document>,
    pub value: &'a Value,
    /// Those of the nearest ancestor, when the value has none of its own.
    spans: &'a Spans,
    pointer: String,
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

    pub fn location(&self) -> Location {
        Location::new(self.document, self.pointer.clone(), self.spans.value.clone())
    }

    /// Points at the key rather than at its value.
    pub fn key_location(&self) -> Location {
        Location::new(self.document, self.pointer.clone(), self.spans.key.as_ref().unwrap_or(&self.spans.value).clone())
    }

    /// The keys of the whole document whose values are lost to a later key of the same name.
    pub fn duplicate_keys(&self) -> impl Iterator<Item = Location> {
        let duplicates = self.document.duplicates.iter();
        duplicates.map(|lost| Location::new(self.document, lost.pointer.clone(), lost.key.clone()))
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        let spans = self.spans.children.get(key).unwrap_or(self.spans);
        Self { document: self.document, value, spans, pointer: extend_pointer(&self.pointer, key) }
    }
}

fn extend_pointer(pointer: &str, key: &str) -> String {
    // Every descendant repeats its ancestors' keys, so an absurd one is cut.
    let key = &key[..key.floor_char_boundary(1024)];
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}
