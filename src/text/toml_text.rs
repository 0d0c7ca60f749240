//! Reads TOML, and says where a mistake is.

use serde::de::DeserializeOwned;
use toml::de::DeTable;

use crate::text;

/// A mistake in a TOML text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {}{problem}", if key.is_empty() { String::new() } else { format!("`{key}`: ") })]
#[non_exhaustive]
pub struct TomlError {
    /// Counted from 1.
    pub line: usize,
    /// The dotted path of the key, if the mistake is at one.
    pub key: String,
    /// What is wrong.
    pub problem: String,
}

impl TomlError {
    pub(crate) fn at(source: &str, offset: usize, problem: &str) -> Self {
        let line = source.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let key = key_at(DeTable::parse_recoverable(source).0.get_ref(), offset).unwrap_or_default();
        Self { line, key: text::excerpt(&key, 100), problem: text::excerpt(problem, 300) }
    }
}

pub(crate) fn parse<T: DeserializeOwned>(source: &str) -> Result<T, TomlError> {
    toml::from_str(source)
        .map_err(|error| TomlError::at(source, error.span().map_or(0, |span| span.start), error.message()))
}

/// The dotted path of the innermost key whose name or value is at `offset`.
fn key_at(table: &DeTable, offset: usize) -> Option<String> {
    table.iter().find_map(|(key, value)| {
        let below = value.get_ref().as_table().and_then(|inner| key_at(inner, offset));
        let is_here = key.span().contains(&offset) || value.span().contains(&offset);
        below.map(|below| format!("{}.{below}", key.get_ref())).or(is_here.then(|| key.get_ref().to_string()))
    })
}
