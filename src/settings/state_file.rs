//! Takes the few keys that matter out of `.claude.json`, which can be tens of megabytes and holds sign-in data too.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::document::{self, Document, Position, SyntaxError};
use super::files::{self, Files};
use super::format::FileFormat;
use super::problem::LoadError;
use crate::text::json::{Walked, Walker};

/// Only these keys of the file, and of a project in it, are kept.
#[rustfmt::skip]
const KEYS: [&str; 7] = [
    "mcpServers", "hasTrustDialogAccepted", "enableAllProjectMcpServers", "enabledMcpjsonServers",
    "disabledMcpjsonServers", "disabledMcpServers", "hooks",
];

/// Reads the state file. Only the projects whose folder `is_relevant` accepts are kept.
pub(super) fn read(
    path: &Path,
    is_relevant: &dyn Fn(&str) -> bool,
    files: &mut Files,
) -> Result<Arc<Document>, LoadError> {
    let stored = files.bytes(path, FileFormat::State.max_bytes())?.unwrap_or_default();
    if let Some(error) = FileFormat::State.encoding_error(path, &stored) {
        return Err(error);
    }
    let decoded = encoding_rs::UTF_8.decode(&stored).0;
    let source = decoded.as_bytes();
    let mut extractor =
        KeyExtractor { source: &decoded, text: String::new(), read: Position::default(), kept_bytes: 0 };
    let mut walker = Walker::new(source);
    if !source.trim_ascii().is_empty() {
        if let Err(error) = serde_json::from_slice::<IgnoredAny>(source) {
            return Err(extractor.syntax_error(path, document::explain_syntax_error(source, &error)));
        } else if walker.peek() != b'{' {
            return Err(extractor.syntax_error(path, SyntaxError::new("it must hold a JSON object", 0)));
        } else if extractor.object(&mut walker, StateFileLevel::Top, is_relevant).is_err() {
            return Err(files::unreadable(path, &"it is nested too deeply"));
        } else if extractor.is_too_large() {
            let cause = format!("its MCP servers and hooks are over {} MiB", FileFormat::Settings.max_bytes() >> 20);
            return Err(files::unreadable(path, &cause));
        }
    }
    let text = extractor.text;
    drop(decoded);
    drop(stored);
    files.parse(path, text, FileFormat::State).valid()
}

#[derive(Clone, Copy, PartialEq)]
enum StateFileLevel {
    Top,
    Projects,
    Project,
}

/// Builds a JSON text that has only some of the source's members. Padding keeps each at its original line and column.
struct KeyExtractor<'a> {
    source: &'a str,
    text: String,
    /// The position in the source that the end of `text` corresponds to.
    read: Position,
    kept_bytes: usize,
}

impl<'a> KeyExtractor<'a> {
    fn object(&mut self, walker: &mut Walker<'a>, level: StateFileLevel, is_relevant: &dyn Fn(&str) -> bool) -> Walked {
        self.keep(walker.position()..walker.position() + 1);
        let mut is_first = true;
        walker.object(|walker, key| {
            let key_start = key.as_ptr().addr() - self.source.as_ptr().addr() - 1;
            let quoted = &self.source[key_start..key_start + key.len() + 2];
            let is_among = |names: &[&str]| names.iter().any(|name| name.as_bytes() == key);
            let inner = match level {
                _ if walker.peek() != b'{' => None,
                StateFileLevel::Top => is_among(&["projects"]).then_some(StateFileLevel::Projects),
                StateFileLevel::Projects => {
                    let folder = serde_json::from_str::<String>(quoted);
                    folder.is_ok_and(|folder| is_relevant(&folder)).then_some(StateFileLevel::Project)
                }
                StateFileLevel::Project => None,
            };
            if inner.is_none() && (level == StateFileLevel::Projects || !is_among(&KEYS)) {
                return walker.skip();
            }
            if !std::mem::take(&mut is_first) {
                let after_comma = self.source[..key_start].trim_ascii_end().len();
                self.keep(after_comma - 1..after_comma);
            }
            self.keep(key_start..walker.position());
            match inner {
                Some(level) => self.object(walker, level, is_relevant),
                None => walker.skip().map(|()| self.keep(self.read.offset..walker.position())),
            }
        })?;
        self.keep(walker.position() - 1..walker.position());
        Ok(())
    }

    fn keep(&mut self, span: Range<usize>) {
        let start = self.read.after(&self.source.as_bytes()[self.read.offset..span.start]);
        let (lines, columns) = match start.line - self.read.line {
            0 => (0, start.column - self.read.column),
            lines => (lines, start.column),
        };
        // Large padding is reserved exactly, because doubling the capacity could take as much memory again as the file.
        self.text.reserve_exact(if lines + columns > 1 << 20 { lines + columns + (1 << 20) } else { 0 });
        self.text.extend(std::iter::repeat_n('\n', lines).chain(std::iter::repeat_n(' ', columns)));
        self.kept_bytes += span.len();
        if !self.is_too_large() {
            self.text += &self.source[span.clone()];
        }
        self.read = start.after(&self.source.as_bytes()[span]);
    }

    fn is_too_large(&self) -> bool {
        self.kept_bytes as u64 > FileFormat::Settings.max_bytes()
    }

    fn syntax_error(mut self, path: &Path, error: SyntaxError) -> LoadError {
        let offset = self.source.floor_char_boundary(error.offset);
        self.keep(offset..offset);
        let error = SyntaxError { offset: self.text.len(), ..error };
        files::invalid_json(&Arc::new(Document::new(path, self.text, Value::Null, Default::default())), &error)
    }
}
