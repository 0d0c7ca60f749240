//! Writes hook settings, and refuses what lint calls an error.
//!
//! ```
//! use cch_top::builder::{Command, Hooks, Http};
//! use cch_top::hook::event::{PostToolUse, PreToolUse};
//!
//! let fragment = Hooks::new()
//!     .on::<PreToolUse>("Bash", Command::program("/opt/guard", ["--strict"]).timeout(10))
//!     .on::<PostToolUse>("Edit|Write", Http::post("https://audit.example/").header("Authorization", "Bearer $AUDIT_TOKEN"))
//!     .build()?;
//! assert_eq!(fragment.to_json()["hooks"]["PostToolUse"][0]["hooks"][0]["allowedEnvVars"][0], "AUDIT_TOKEN");
//! assert!(fragment.merge_into(r#"{"model": "opus"}"#)?.starts_with(r#"{"model": "opus", "hooks": "#));
//!
//! assert!(Hooks::new().on::<PreToolUse>("bash", Command::shell("exit 2")).build().is_err());
//! # Ok::<(), cch_top::builder::Error>(())
//! ```

mod handlers;
mod merge;

use std::fmt;

pub use handlers::{Agent, Command, Handler, Http, McpTool, Prompt};
use serde_json::{Value, json};

use crate::hook::EventType;
use crate::lint::{self, Finding, Options, Severity};
use crate::settings::{Settings, SettingsText};
use crate::text::secret;
use crate::{Places, Setup};

const ABOUT_SCRIPTS: [&str; 2] = ["CCH009", "CCH010"];
const LITERAL_SECRET: &str = "CCH005";

/// Why hooks were not built or merged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Lint finds errors, or a header holds a secret.
    #[error("{}", .0.iter().map(|finding| format!("{}: {}", finding.message(), finding.consequence())).collect::<Vec<_>>().join("; "))]
    Refused(Vec<Finding>),
    /// The settings to merge into are not what Claude Code reads, for this reason.
    #[error("cannot merge into these settings: {0}")]
    Unmergeable(String),
}

/// Hooks that are not yet checked.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Hooks(Vec<Entry>);

/// Hooks that lint accepts.
#[derive(Clone, Debug)]
pub struct Fragment(Vec<Entry>);

#[derive(Clone)]
struct Entry {
    event: &'static str,
    matcher: String,
    handler: Value,
}

impl Hooks {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a handler for the event `E`. An empty `matcher` is left out, and so matches everything.
    pub fn on<E: EventType>(mut self, matcher: &str, handler: impl Into<Handler>) -> Self {
        self.0.push(Entry { event: E::NAME, matcher: matcher.to_owned(), handler: handler.into().0 });
        self
    }

    /// Checks all but whether the scripts are in place, since they may be installed later.
    pub fn build(self) -> Result<Fragment, Error> {
        self.checked(&Places::new("/home", "/project"), &ABOUT_SCRIPTS)
    }

    /// Checks the scripts too, as the project's settings in `places` would find them.
    pub fn build_for(self, places: &Places) -> Result<Fragment, Error> {
        self.checked(places, &[])
    }

    fn checked(self, places: &Places, excused: &[&str]) -> Result<Fragment, Error> {
        let fragment = Fragment(self.0);
        let settings =
            Settings::from_texts([SettingsText::project("settings.json", format!("{:#}", fragment.to_json()))]);
        let mut findings = lint::check(&Setup::from_settings(places, settings), &Options::default());
        findings.retain(|finding| {
            let is_header_secret =
                finding.code() == LITERAL_SECRET && finding.location().pointer().contains("/headers/");
            is_header_secret || (finding.severity() == Severity::Error && !excused.contains(&finding.code()))
        });
        if findings.is_empty() { Ok(fragment) } else { Err(Error::Refused(findings)) }
    }
}

impl Fragment {
    /// A settings document: `{"hooks": …}`.
    pub fn to_json(&self) -> Value {
        let mut events = indexmap::IndexMap::<_, Vec<_>>::new();
        for members in self.0.chunk_by(|a, b| (a.event, &a.matcher) == (b.event, &b.matcher)) {
            events.entry(members[0].event).or_default().push(members[0].group_of(members));
        }
        json!({"hooks": events})
    }

    /// Adds the hooks to the text of a settings file, and leaves every other byte as it is. A hook that is there
    /// already is not added again.
    pub fn merge_into(&self, settings: &str) -> Result<String, Error> {
        let text = settings.trim_start_matches('\u{feff}');
        let merged = match text.trim() {
            "" | "{}" => format!("{:#}\n", self.to_json()),
            _ => self.0.iter().try_fold(text.to_owned(), merge::with_entry).map_err(Error::Unmergeable)?,
        };
        Ok(format!("{}{merged}", &settings[..settings.len() - text.len()]))
    }
}

impl Entry {
    fn group_of(&self, members: &[Self]) -> Value {
        let handlers = Value::from_iter(members.iter().map(|member| member.handler.clone()));
        if self.matcher.is_empty() {
            json!({"hooks": handlers})
        } else {
            json!({"matcher": self.matcher, "hooks": handlers})
        }
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {:?} {}", self.event, self.matcher, secret::mask_json(&self.handler))
    }
}
