//! What is wrong with a configuration file, and what Claude Code does about it.

use std::fmt;

use super::Location;
use super::detail::ProblemDetail;
use crate::text::secret::KnownSecrets;

/// Something that Claude Code rejects or that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub(crate) kind: ProblemKind,
    pub(crate) detail: ProblemDetail,
    location: Location,
    message: String,
    consequence: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ProblemKind {
    /// A file that cannot be read or parsed.
    File,
    /// A file that exceeds a limit of cch-top. Claude Code may still load it.
    Unchecked,
    /// A setting other than `hooks` with a value of the wrong shape.
    Setting,
    /// A group, handler or event that is malformed or in the wrong place.
    Hook,
    UnknownEvent(String),
    DuplicateKey,
    /// A plugin, skill, command, agent or MCP server that Claude Code rejects.
    MalformedItem,
    /// An item that is misplaced, has lost its files, or loads without a part of itself.
    IncompleteItem,
}

/// An error that was found while loading a file. The caller knows what Claude Code then skips, and adds that as the
/// consequence to make a [`Problem`].
#[derive(Clone, Debug)]
pub(crate) struct LoadError {
    pub kind: ProblemKind,
    pub detail: ProblemDetail,
    pub location: Location,
    pub message: String,
}

impl LoadError {
    pub fn new(kind: ProblemKind, location: Location, message: impl Into<String>) -> Self {
        Self { kind, detail: ProblemDetail::Other, location, message: message.into() }
    }

    pub fn with_detail(self, detail: ProblemDetail) -> Self {
        Self { detail, ..self }
    }

    pub fn with_help(self, help: &'static str) -> Self {
        self.with_detail(ProblemDetail::Help(help))
    }

    pub fn with_consequence(self, consequence: impl Into<String>) -> Problem {
        let consequence = match self.kind {
            ProblemKind::Unchecked => "it is left out here, though Claude Code may load it".to_owned(),
            _ => consequence.into(),
        };
        Problem { kind: self.kind, detail: self.detail, location: self.location, message: self.message, consequence }
    }
}

impl Problem {
    pub(crate) fn hide(&mut self, secrets: &KnownSecrets) {
        secrets.hide_in(&mut self.message);
        secrets.hide_in(&mut self.consequence);
    }

    /// Where it is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What is lost.
    pub fn consequence(&self) -> &str {
        &self.consequence
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}: {}", self.location, self.message, self.consequence)
    }
}
