//! The settings that the client validates, from `assets/settings-schema.json`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::hook::shape::Shape;

pub(super) static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../assets/settings-schema.json")).expect("the bundled schema is valid")
});

#[derive(Deserialize)]
pub(super) struct Schema {
    /// Those for which a wrong shape was seen to void the file. Any other key is tolerated.
    pub settings: IndexMap<String, Shape>,
    /// Keys under which the name of a guard event is just a name.
    pub free_form: Vec<String>,
}
