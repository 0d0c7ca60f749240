//! Builds hook settings, and refuses any in which lint finds an error.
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
mod hook_spec;
mod merge;

pub use handlers::{Agent, Command, Handler, Http, McpTool, Prompt};
use serde_json::{Value, json};

use crate::hook::EventType;
use crate::lint::{self, Finding, Options, Severity};
use crate::settings::{Settings, SettingsText};
use crate::{Places, Setup};
use hook_spec::HookSpec;

const ABOUT_SCRIPTS: [&str; 2] = ["CCH009", "CCH010"];
const LITERAL_SECRET: &str = "CCH005";

/// Why hooks were not built or merged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Lint finds errors, or a header holds a secret.
    #[error("{}", describe_all(.0))]
    Refused(Vec<Finding>),
    /// Claude Code could not read the settings that the hooks were to be merged into. The string says why.
    #[error("cannot merge into these settings: {0}")]
    Unmergeable(String),
}

fn describe_all(findings: &[Finding]) -> String {
    let sentences = findings.iter().map(|finding| format!("{}: {}", finding.message(), finding.consequence()));
    sentences.collect::<Vec<_>>().join("; ")
}

/// Hooks that are not yet checked.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Hooks(Vec<HookSpec>);

/// Hooks that lint accepts.
#[derive(Clone, Debug)]
pub struct Fragment(Vec<HookSpec>);

impl Hooks {
    /// Starts with no hooks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a handler for the event `E`. An empty `matcher` is left out, and so matches everything.
    pub fn on<E: EventType>(mut self, matcher: &str, handler: impl Into<Handler>) -> Self {
        self.0.push(HookSpec { event: E::NAME, matcher: matcher.to_owned(), handler: handler.into().0 });
        self
    }

    /// Lints the hooks. It does not check that their scripts exist, since those may be installed later.
    pub fn build(self) -> Result<Fragment, Error> {
        self.checked(&Places::new("/home", "/project"), &ABOUT_SCRIPTS)
    }

    /// Like `build`, but also checks the scripts, as if the hooks were in the settings of the project in `places`.
    pub fn build_for(self, places: &Places) -> Result<Fragment, Error> {
        self.checked(places, &[])
    }

    fn checked(self, places: &Places, ignored_codes: &[&str]) -> Result<Fragment, Error> {
        let fragment = Fragment(self.0);
        let settings =
            Settings::from_texts([SettingsText::project("settings.json", format!("{:#}", fragment.to_json()))]);
        let mut findings = lint::check(&Setup::from_settings(places, settings), &Options::default());
        findings.retain(|finding| {
            let is_header_secret =
                finding.code() == LITERAL_SECRET && finding.location().pointer().contains("/headers/");
            is_header_secret || (finding.severity() == Severity::Error && !ignored_codes.contains(&finding.code()))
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
            _ => self.0.iter().try_fold(text.to_owned(), merge::with_hook).map_err(Error::Unmergeable)?,
        };
        Ok(format!("{}{merged}", &settings[..settings.len() - text.len()]))
    }
}
