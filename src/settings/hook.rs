//! One configured hook, and whether Claude Code runs it.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::document::Node;
use super::source::HookOrigin;
use super::{Location, Scope, Source};
use crate::hook::Handler;
use crate::hook::catalogue::{CATALOGUE, EventInfo};
use crate::text::secret::KnownSecrets;

/// A handler, with the event and matcher that it is declared under.
///
/// It serialises as `{event, matcher, handler, source, plugin, file, line, column, pointer, active, reason}`.
#[derive(Clone, PartialEq, Eq)]
pub struct Hook {
    pub(crate) event: Arc<str>,
    /// The matcher as written, which is not masked.
    pub(crate) matcher: Option<Arc<str>>,
    pub(crate) handler: Handler,
    pub(crate) origin: Arc<HookOrigin>,
    pub(crate) location: Location,
    /// Where the group's matcher is written, or the group itself when it has none.
    pub(crate) matcher_location: Location,
    pub(crate) inactive: Option<Inactive>,
}

/// Why a hook does not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Inactive {
    pub cause: Cause,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// It, its group or its event is malformed.
    Malformed,
    /// An error elsewhere made Claude Code reject the whole file, plugin or agent.
    Voided,
    /// Its plugin, skill, agent or managed source is not in use.
    Unused,
    /// The project is not trusted yet.
    Untrusted,
    /// Its event does not run handlers of its type.
    Unsupported,
    /// The setting at this place turns it off.
    Switch(Location),
    /// The same handler runs from this place instead.
    Duplicate(Location),
}

impl Hook {
    /// The event's name as written, which may be no real event.
    pub fn event(&self) -> &str {
        &self.event
    }

    /// The group's matcher, with secrets masked.
    pub fn matcher(&self) -> Option<Cow<'_, str>> {
        self.matcher.as_deref().map(|matcher| self.handler.secrets.mask(matcher))
    }

    /// What it runs.
    pub fn handler(&self) -> &Handler {
        &self.handler
    }

    /// What declares it.
    pub fn source(&self) -> Source {
        self.origin.source
    }

    /// The scope that it belongs to. For a plugin's hook, this is the scope that enables the plugin.
    pub fn scope(&self) -> Scope {
        self.origin.scope
    }

    /// The plugin that it belongs to, as `name@marketplace`.
    pub fn plugin_id(&self) -> Option<&str> {
        self.origin.plugin_id.as_deref()
    }

    /// What `${CLAUDE_PLUGIN_ROOT}` stands for: the folder of its plugin, or else of its skill.
    pub fn plugin_root(&self) -> Option<&Path> {
        self.origin.root.as_deref()
    }

    /// Where the handler is written.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Whether Claude Code loads it. A skill's or agent's hook then runs once its owner is used.
    pub fn is_active(&self) -> bool {
        self.inactive.is_none()
    }

    /// Why it is not active.
    pub fn reason(&self) -> Option<&str> {
        self.inactive.as_ref().map(|inactive| inactive.reason.as_str())
    }

    pub(crate) fn cause(&self) -> Option<&Cause> {
        self.inactive.as_ref().map(|inactive| &inactive.cause)
    }

    /// The group that holds the handler.
    pub(crate) fn group(&self) -> Option<Node<'_>> {
        self.location.ancestor(2)
    }

    pub(crate) fn known_event(&self) -> Option<&'static EventInfo> {
        CATALOGUE.event(&self.event)
    }

    /// Masks these secrets in everything that the hook shows.
    pub(crate) fn hide(&mut self, secrets: &KnownSecrets) {
        self.handler.secrets = secrets.clone();
        if let Some(inactive) = &mut self.inactive {
            secrets.hide_in(&mut inactive.reason);
        }
    }

    /// Marks the hook as inactive. If it is inactive already, the earlier reason is kept.
    pub(crate) fn deactivate(&mut self, cause: Cause, reason: impl Into<String>) {
        self.inactive.get_or_insert_with(|| Inactive { cause, reason: reason.into() });
    }
}

impl Serialize for Hook {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut hook = serializer.serialize_struct("Hook", 11)?;
        hook.serialize_field("event", &self.handler.secrets.mask(&self.event))?;
        hook.serialize_field("matcher", &self.matcher())?;
        hook.serialize_field("handler", &self.handler.json())?;
        hook.serialize_field("source", &self.source())?;
        hook.serialize_field("plugin", &self.plugin_id())?;
        hook.serialize_field("file", &self.location.file().to_string_lossy())?;
        hook.serialize_field("line", &self.location.line())?;
        hook.serialize_field("column", &self.location.column())?;
        hook.serialize_field("pointer", &self.handler.secrets.mask(self.location.pointer()))?;
        hook.serialize_field("active", &self.is_active())?;
        hook.serialize_field("reason", &self.reason())?;
        hook.end()
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Hook({})", serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
