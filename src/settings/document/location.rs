//! A place in a configuration file.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::lines::Position;
use super::tree::{Document, Node};
use crate::text;

/// A place in a configuration file. It shows as `file:line:column`.
#[derive(Clone)]
pub struct Location {
    pub(super) document: Arc<Document>,
    pointer: String,
    span: Range<usize>,
}

impl Location {
    fn new(document: &Arc<Document>, pointer: String, span: Range<usize>) -> Self {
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

    pub(super) fn position(&self) -> Position {
        self.document.lines.position(&self.document.text, self.span.start)
    }

    /// The JSON Pointer of the value, into the frontmatter for a Markdown file. Empty for the whole file.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// The byte range, counted in the file's text as UTF-8 without a byte order mark.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The value that is written here.
    pub(crate) fn node(&self) -> Node<'_> {
        self.document.root().nearest(&self.keys())
    }

    /// The value that is `levels` above this one.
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
}

impl Document {
    /// A place in the text that belongs to no value.
    pub fn at_offset(self: &Arc<Self>, offset: usize) -> Location {
        let offset = self.text.floor_char_boundary(offset);
        Location::new(self, String::new(), offset..offset)
    }
}

impl Node<'_> {
    pub fn location(&self) -> Location {
        Location::new(self.document, self.pointer.clone(), self.spans.value.clone())
    }

    /// Points at the key rather than at its value.
    pub fn key_location(&self) -> Location {
        Location::new(self.document, self.pointer.clone(), self.spans.key.as_ref().unwrap_or(&self.spans.value).clone())
    }

    /// Every key in the whole document whose value is overwritten by a later key of the same name.
    pub fn duplicate_keys(&self) -> impl Iterator<Item = Location> {
        let duplicates = self.document.duplicates.iter();
        duplicates.map(|lost| Location::new(self.document, lost.pointer.clone(), lost.key.clone()))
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
