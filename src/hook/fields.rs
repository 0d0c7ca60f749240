//! The fields of the hook protocol, as the Agent SDK declares them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub static BUILT_IN: LazyLock<Spec> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../assets/hook-fields.json")).expect("the bundled fields are valid")
});

#[derive(Debug, Deserialize, Serialize)]
pub struct Spec {
    /// The SDK's version, which its declarations do not state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sdk: Option<String>,
    pub common: Exchange,
    /// The fields of each event. A common field is listed again only if the event gives it a narrower type.
    pub events: BTreeMap<String, Exchange>,
    pub tools: BTreeSet<String>,
}

/// What a hook is given, and what it may answer.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Exchange {
    pub input: Fields,
    pub output: Fields,
}

pub type Fields = BTreeMap<String, Field>;

#[derive(Debug, Deserialize, PartialEq, Serialize)]
pub struct Field {
    /// TypeScript, with aliases expanded and members sorted.
    #[serde(rename = "type")]
    pub type_text: String,
    pub optional: bool,
}
