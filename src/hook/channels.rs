//! What Claude Code does with each event's output, from `assets/hook-answers.json`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::shape::Shape;

pub static CHANNELS: LazyLock<IndexMap<String, Channels>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../assets/hook-answers.json")).expect("the bundled table of answers is valid")
});

#[derive(Debug, Deserialize)]
pub struct Channels {
    /// The effect of a block. It is `None` if the event cannot be blocked by exit status 2.
    pub blocks: Option<String>,
    /// Who gets stderr after exit status 2.
    pub exit_2: Audience,
    pub stdout: PlainText,
    /// Who gets the `reason` of `"decision": "block"`. It is `None` if the event ignores that.
    pub block_reason: Option<Audience>,
    pub system_message: Audience,
    /// Whether `"continue": false` works.
    pub stops: bool,
    /// Whether a block makes the event fire again. If so, a hook that fails must not block.
    #[serde(default)]
    pub loops: bool,
    /// The fields of `hookSpecificOutput` that do something. One with no shape takes any JSON.
    pub fields: IndexMap<String, Option<Shape>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Model,
    User,
    Both,
    Nobody,
}

/// Where stdout goes when it is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlainText {
    Log,
    Model,
    Summary,
    Path,
}

impl Audience {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "the model",
            Self::User => "the user",
            Self::Both => "the model and the user",
            Self::Nobody => "nobody",
        }
    }
}
