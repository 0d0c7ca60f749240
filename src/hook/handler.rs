//! What a hook runs.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use super::catalogue::CATALOGUE;
use super::handler_type::HandlerType;
use super::shape::{Defect, Shape};
use crate::text::secret::{self, KnownSecrets};

/// One entry of a group's `hooks` array, valid or not. No public method reveals its secrets.
#[derive(Clone)]
pub struct Handler {
    written: Value,
    /// The secrets of the configuration that it is a part of.
    pub(crate) secrets: KnownSecrets,
}

impl Handler {
    pub(crate) fn new(written: Value) -> Self {
        Self { written, secrets: KnownSecrets::default() }
    }

    /// Its type, unless that is missing or unknown.
    pub fn kind(&self) -> Option<HandlerType> {
        HandlerType::deserialize(self.written.get("type").filter(|kind| kind.is_string())?).ok()
    }

    /// The handler as written, with secrets masked.
    pub fn json(&self) -> Value {
        let mut masked = secret::mask_json(&self.written);
        self.secrets.hide_in_json(&mut masked);
        masked
    }

    /// Whether it runs in the background, and so decides nothing.
    pub fn is_async(&self) -> bool {
        self.kind() == Some(HandlerType::Command)
            && (self.written["async"] == true || self.written["asyncRewake"] == true)
    }

    /// Its own timeout, in seconds.
    pub fn timeout(&self) -> Option<f64> {
        self.written["timeout"].as_f64()
    }

    pub(crate) fn command(&self) -> Option<&str> {
        self.text("command")
    }

    /// The handler's `args`. They are present only in exec form, where no shell is involved.
    pub(crate) fn arguments(&self) -> Option<Vec<&str>> {
        Some(self.written["args"].as_array()?.iter().filter_map(Value::as_str).collect())
    }

    pub(crate) fn url(&self) -> Option<&str> {
        self.text("url")
    }

    /// The `if` rule, unless it is empty.
    pub(crate) fn condition(&self) -> Option<&str> {
        self.text("if").filter(|rule| !rule.is_empty())
    }

    /// Any string field, unmasked.
    pub(crate) fn text(&self, field: &str) -> Option<&str> {
        self.written[field].as_str()
    }

    /// The handler as written, unmasked.
    pub(crate) fn written(&self) -> &Value {
        &self.written
    }

    /// A key that is equal for handlers that Claude Code runs only once for one event.
    pub(crate) fn identity(&self) -> String {
        let fields = ["type", "if", "command", "args", "url", "prompt", "server", "tool", "input"];
        let shell = self.text("shell").unwrap_or("bash");
        format!("{shell}{}", Value::from_iter(fields.map(|field| self.written[field].clone())))
    }

    pub(crate) fn validate(&self) -> Result<(), Defect> {
        CATALOGUE.every_handler.check(&self.written)?;
        if let Some(kind) = self.kind() {
            return CATALOGUE.handlers[&kind].check(&self.written);
        }
        let types = Shape::OneOf(CATALOGUE.handlers.keys().map(|kind| kind.as_str().to_owned()).collect());
        types.check_member("type", self.written.get("type").ok_or_else(|| Defect::new("has no `type`"))?)
    }
}

impl PartialEq for Handler {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl Eq for Handler {}

impl fmt::Debug for Handler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Handler({})", self.json())
    }
}
