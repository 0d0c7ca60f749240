//! Finds configuration that does not do what it says.
//!
//! ```
//! use cch_top::settings::{Settings, SettingsText};
//! use cch_top::{Places, Setup, lint};
//!
//! let text = r#"{"hooks": {"preToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
//! let settings = Settings::from_texts([SettingsText::project("settings.json", text)]);
//! let setup = Setup::from_settings(&Places::new("/home/dev", "/home/dev/shop"), settings);
//! let findings = lint::check(&setup, &lint::Options::default());
//! assert_eq!(findings[0].code(), "CCH002");
//! ```

mod checked;
mod code;
pub(crate) mod context;
pub(crate) mod evidence;
mod finding;
pub(crate) mod fix;
mod postprocess;
mod rule;
mod rules;
mod variables;
#[cfg(test)]
mod windows_tests;

use std::str::FromStr;

pub use finding::{Finding, Severity};
pub use rule::{Example, Rule};

use crate::{Setup, text};
use context::Context;
use evidence::Evidence;

/// What the hooks are for, which decides how strict some rules are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Any use.
    #[default]
    Default,
    /// Hooks that log or measure, for which seeing every call is the point.
    Observability,
    /// Hooks that enforce rules, which should say exactly what they cover.
    Policy,
}

/// A name that is neither a profile's nor a rule's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UnknownName {
    /// No profile has this name.
    #[error("`{0}` is not a profile: use default, observability or policy")]
    Profile(String),
    /// No rule has this code or name.
    #[error("`{0}` is not the code or name of a rule: `cch-top explain` lists them")]
    Rule(String),
}

impl Profile {
    /// Its name, as `--profile` takes it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Observability => "observability",
            Self::Policy => "policy",
        }
    }
}

impl FromStr for Profile {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let named = [Self::Default, Self::Observability, Self::Policy].into_iter().find(|known| known.as_str() == name);
        named.ok_or_else(|| UnknownName::Profile(text::excerpt(name, 40)))
    }
}

/// Which rules run, and how strictly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub(crate) profile: Profile,
    ignored: Vec<&'static str>,
}

impl Options {
    /// Chooses the profile.
    pub fn with_profile(mut self, profile: Profile) -> Self {
        self.profile = profile;
        self
    }

    /// Leaves a rule out.
    pub fn ignoring(mut self, rule: &Rule) -> Self {
        self.ignored.push(rule.code());
        self
    }
}

/// Every rule, in order of code.
pub fn rules() -> &'static [Rule] {
    rules::ALL
}

/// The rule with this code, such as `CCH002`, or this name. Case does not count.
pub fn rule(code_or_name: &str) -> Result<&'static Rule, UnknownName> {
    let is_meant =
        |rule: &&Rule| [rule.code(), rule.name()].iter().any(|known| known.eq_ignore_ascii_case(code_or_name));
    rules().iter().find(is_meant).ok_or_else(|| UnknownName::Rule(text::excerpt(code_or_name, 40)))
}

/// Runs the rules, and gives the findings with the most severe first. It looks at the scripts that hooks
/// name, and runs none. Rules that need transcripts report nothing here.
pub fn check(setup: &Setup, options: &Options) -> Vec<Finding> {
    check_with(setup, options, Evidence::default())
}

/// With the rules that need what transcripts recorded.
pub(crate) fn check_with(setup: &Setup, options: &Options, evidence: Evidence<'_>) -> Vec<Finding> {
    let context = Context::new(setup, options.profile, evidence);
    let chosen = rules().iter().filter(|rule| !options.ignored.contains(&rule.code()));
    postprocess::sifted(chosen.flat_map(|rule| rule.run(&context)).collect(), setup)
}
