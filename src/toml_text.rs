//! Reads TOML, and says where a mistake is.

use serde::de::DeserializeOwned;

use crate::text;

/// A mistake in a TOML text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {}{problem}", if key.is_empty() { String::new() } else { format!("`{key}`: ") })]
#[non_exhaustive]
pub struct TomlError {
    /// Counted from 1.
    pub line: usize,
    /// The dotted path of the key. For a mistake in the syntax, what stands before the line's `=`.
    pub key: String,
    /// What is wrong.
    pub problem: String,
}

impl TomlError {
    pub(crate) fn at(source: &str, offset: usize, key: &str, problem: &str) -> Self {
        let line = source.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let written_key = || source.lines().nth(line - 1).and_then(|text| Some(text.split_once('=')?.0));
        let key = if key.is_empty() { written_key().unwrap_or_default() } else { key };
        Self { line, key: text::excerpt(key, 100), problem: text::excerpt(problem, 300) }
    }
}

pub(crate) fn parse<T: DeserializeOwned>(source: &str) -> Result<T, TomlError> {
    let mistake = |error: &toml::de::Error, key: &str| {
        TomlError::at(source, error.span().map_or(0, |span| span.start), key, error.message())
    };
    let document = toml::Deserializer::parse(source).map_err(|error| mistake(&error, ""))?;
    serde_path_to_error::deserialize(document).map_err(|error| mistake(error.inner(), &error.path().to_string()))
}
