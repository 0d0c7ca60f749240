//! What the commands under `cch-top hooks` have in common.

use crate::hook::catalogue::{CATALOGUE, EventInfo};

pub(super) const UNTRUSTED: &str = "this folder is not trusted yet, so an interactive session runs no hook";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum HooksFormat {
    Text,
    Json,
}

pub(super) fn parse_event(name: &str) -> Result<&'static EventInfo, String> {
    CATALOGUE.event(name).ok_or_else(|| match crate::hook::spelling::event_meant_by(name) {
        Some(nearest) => format!("there is no such event; the nearest is {}", nearest.name),
        None => "there is no such event; `cch-top spec show` lists them".to_owned(),
    })
}

/// The error does not repeat the text, which may hold a secret.
pub(super) fn parse_tool_input(text: &str) -> color_eyre::Result<serde_json::Value> {
    let input = serde_json::from_str(text).ok().filter(serde_json::Value::is_object);
    input.ok_or_else(|| color_eyre::eyre::eyre!("--input: give the tool's input as a JSON object"))
}
