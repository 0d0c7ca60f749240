//! What a rule reports.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::fix::{Change, Fix, Safety};
use crate::Setup;
use crate::settings::document::Edit;
use crate::settings::{Location, Problem};
use crate::text::secret::KnownSecrets;
use crate::text::{self, secret};

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Advice.
    Notice,
    /// Very likely wrong.
    Warning,
    /// Known to go wrong.
    Error,
}

impl Severity {
    /// The name in JSON output.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Notice => "notice",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// One thing that is wrong, or worth knowing. Its texts are single lines, safe to print and free of secrets.
///
/// It serialises as `{code, severity, message, help, file, line, column, pointer, repeats}`, where `message` ends
/// with the consequence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(super) code: &'static str,
    pub(super) severity: Severity,
    message: String,
    consequence: String,
    help: String,
    location: Location,
    hook: Option<usize>,
    pub(crate) fix: Option<Fix>,
    /// The same finding at later places in the file.
    pub(crate) repeats: Vec<Finding>,
}

impl Finding {
    pub(super) fn new(severity: Severity, location: Location, message: impl AsRef<str>) -> Self {
        Self {
            code: "",
            severity,
            message: text::one_line(message.as_ref()),
            consequence: String::new(),
            help: String::new(),
            location,
            hook: None,
            fix: None,
            repeats: Vec::new(),
        }
    }

    pub(super) fn of_problem(severity: Severity, problem: &Problem) -> Self {
        Self::new(severity, problem.location().clone(), problem.message()).with_consequence(problem.consequence())
    }

    pub(super) fn with_consequence(self, consequence: impl AsRef<str>) -> Self {
        Self { consequence: text::one_line(consequence.as_ref()), ..self }
    }

    pub(super) fn with_help(self, help: impl AsRef<str>) -> Self {
        Self { help: text::one_line(help.as_ref()), ..self }
    }

    pub(super) fn with_fix(self, safety: Safety, edits: impl IntoIterator<Item = Edit>) -> Self {
        let edits = Vec::from_iter(edits);
        Self { fix: (!edits.is_empty()).then_some(Fix { safety, change: Change::Edits(edits) }), ..self }
    }

    pub(super) fn with_chmod_fix(self, script: &Path) -> Self {
        Self { fix: Some(Fix { safety: Safety::Safe, change: Change::MakeExecutable(script.to_owned()) }), ..self }
    }

    /// Sets the index of the hook that the finding is about.
    pub(super) fn about(self, hook: impl Into<Option<usize>>) -> Self {
        Self { hook: hook.into(), ..self }
    }

    pub(super) fn hide(&mut self, secrets: &KnownSecrets) {
        for text in [&mut self.message, &mut self.consequence, &mut self.help] {
            secrets.hide_in(text);
        }
    }

    pub(super) fn sort_key(&self) -> (Reverse<Severity>, &Path, usize, &str) {
        (Reverse(self.severity), self.location.file(), self.location.span().start, self.code)
    }

    /// The rule's code, such as `CCH002`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// How bad it is.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What happens, in a few words, such as "lets every call through".
    pub fn consequence(&self) -> &str {
        &self.consequence
    }

    /// How to fix it.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// Where it is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The line of the file that it is on, safe to print and with the secrets of `setup` masked, and the byte range to
    /// highlight in that line. There is none if the finding is about a whole file, if the file could not be parsed,
    /// or if the line is very long.
    pub fn source_line(&self, setup: &Setup) -> Option<(String, Range<usize>)> {
        self.location.shown_line(setup.secrets())
    }

    /// The later places in the same file that have the same finding.
    pub fn repeats(&self) -> impl Iterator<Item = &Location> {
        self.repeats.iter().map(Self::location)
    }

    /// The hook that it is about, as an index into [`Setup::hooks`](crate::Setup::hooks).
    /// For a group's matcher, this is the group's first hook.
    pub(crate) fn hook(&self) -> Option<usize> {
        self.hook
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut finding = serializer.serialize_struct("Finding", 9)?;
        finding.serialize_field("code", self.code)?;
        finding.serialize_field("severity", &self.severity)?;
        finding.serialize_field("message", &format!("{}: {}", self.message, self.consequence))?;
        finding.serialize_field("help", &self.help)?;
        finding.serialize_field("file", &self.location.file().to_string_lossy())?;
        finding.serialize_field("line", &self.location.line())?;
        finding.serialize_field("column", &self.location.column())?;
        finding.serialize_field("pointer", &secret::mask(self.location.pointer()))?;
        let repeats = self
            .repeats()
            .map(|at| json!({"line": at.line(), "column": at.column(), "pointer": secret::mask(at.pointer())}));
        finding.serialize_field("repeats", &Vec::from_iter(repeats))?;
        finding.end()
    }
}
