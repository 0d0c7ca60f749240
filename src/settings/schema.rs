//! The settings that Claude Code validates, from `assets/settings-schema.json`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::hook::shape::Shape;

pub(super) static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../assets/settings-schema.json")).expect("the bundled schema is valid")
});

#[derive(Deserialize)]
pub(super) struct Schema {
    /// The settings for which a wrong shape was seen to make Claude Code skip the file. Any other key is tolerated.
    pub settings: IndexMap<String, Shape>,
    /// Keys with free-form content, where a key such as `PreToolUse` is not a misplaced guard event.
    pub free_form: Vec<String>,
}
