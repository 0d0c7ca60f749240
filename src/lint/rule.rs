//! A rule, with its documentation.

use super::context::Context;
use super::{Finding, Profile};

/// The files of an example, as path and content. `~/` is the home folder, `/etc/claude-code/` the managed
/// folder, and any other path is in the project. A file that starts with `#!` is executable.
pub type Example = &'static [(&'static str, &'static str)];

/// One check.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub(super) code: &'static str,
    pub(super) name: &'static str,
    pub(super) explanation: &'static str,
    pub(super) example_profile: Profile,
    pub(super) bad: Example,
    pub(super) good: Example,
    pub(super) check: fn(&Context<'_>) -> Vec<Finding>,
}

impl Rule {
    /// Its code, such as `CCH002`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// Its name, such as `unknown-event`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it looks for, and why that matters.
    pub fn explanation(&self) -> &'static str {
        self.explanation
    }

    /// A configuration that it reports.
    pub fn bad_example(&self) -> Example {
        self.bad
    }

    /// The same configuration after it is fixed.
    pub fn good_example(&self) -> Example {
        self.good
    }

    /// The profile under which the examples hold.
    pub fn example_profile(&self) -> Profile {
        self.example_profile
    }

    pub(super) fn run(&self, context: &Context<'_>) -> Vec<Finding> {
        let mut findings = (self.check)(context);
        for finding in &mut findings {
            finding.code = self.code;
        }
        findings
    }
}
