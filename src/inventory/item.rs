//! One plugin, skill, command, agent or MCP server.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::settings::Scope;
use crate::text;
use crate::text::secret::KnownSecrets;

const DESCRIPTION_COLUMNS: usize = 300;

/// One plugin, skill, command, agent or MCP server. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    name: String,
    scope: Scope,
    #[serde(serialize_with = "lossy_path")]
    pub(super) path: Option<PathBuf>,
    active: bool,
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) plugin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) health: Option<Health>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) config: Option<Value>,
}

/// The result of a session's attempt to connect to an MCP server. Only the program learns it, from transcripts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// No session has reported on it.
    #[default]
    Unknown,
    /// It offered its tools.
    Connected,
    /// It wants the user to sign in.
    NeedsAuth,
    /// It could not be started or reached.
    Failed,
}

impl Item {
    pub(super) fn new(name: impl Into<String>, scope: Scope, path: Option<&Path>) -> Self {
        let (name, path) = (name.into(), path.map(crate::system::with_native_separators));
        Self {
            name,
            scope,
            path,
            active: true,
            reason: None,
            description: None,
            plugin: None,
            version: None,
            health: None,
            config: None,
        }
    }

    pub(super) fn describe(&mut self, description: Option<&str>) {
        self.description = description.map(|description| text::excerpt(description, DESCRIPTION_COLUMNS));
    }

    pub(super) fn hide(&mut self, secrets: &KnownSecrets) {
        for text in self.description.iter_mut().chain(&mut self.reason) {
            secrets.hide_in(text);
        }
        if let Some(config) = &mut self.config {
            secrets.hide_in_json(config);
        }
    }

    /// Marks the item as inactive. If it is inactive already, the earlier reason is kept.
    pub(super) fn deactivate(&mut self, reason: &str) {
        self.active = false;
        self.reason.get_or_insert_with(|| reason.to_owned());
    }

    /// Claude Code's name for it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The scope that it belongs to.
    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// The file that defines it, or a plugin's folder. A built-in item has no path.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Whether Claude Code loads it.
    pub fn is_active(&self) -> bool {
        self.active
    }

    /// Why it is not active. This starts with `disabled`, `shadowed`, `unapproved`, `malformed` or `missing`.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The start of its description, on one line.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// The plugin that it is part of, as `name@marketplace`.
    pub fn plugin_id(&self) -> Option<&str> {
        self.plugin.as_deref()
    }

    /// A plugin's version.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// An MCP server's entry as written, with secrets masked.
    pub fn config(&self) -> Option<&Value> {
        self.config.as_ref()
    }
}

fn lossy_path<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(serializer)
}
