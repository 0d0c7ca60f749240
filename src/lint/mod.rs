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
mod profile;
mod rule;
mod rules;
mod variables;
#[cfg(test)]
mod windows_tests;

pub use finding::{Finding, Severity};
pub use profile::{Profile, UnknownName};
pub use rule::{Example, Rule};

use crate::{Setup, text};
use context::Context;
use evidence::Evidence;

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
    &rules::ALL
}

/// The rule with this code, such as `CCH002`, or this name. Case is ignored.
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

/// Like [`check`], but with the hook runs that transcripts recorded, which some rules need.
pub(crate) fn check_with(setup: &Setup, options: &Options, evidence: Evidence<'_>) -> Vec<Finding> {
    let context = Context::new(setup, options.profile, evidence);
    let chosen = rules().iter().filter(|rule| !options.ignored.contains(&rule.code()));
    postprocess::prepare_for_display(chosen.flat_map(|rule| rule.run(&context)).collect(), setup)
}
