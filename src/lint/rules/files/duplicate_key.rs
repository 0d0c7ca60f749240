//! A key whose value is lost to a later one.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::problem::ProblemKind;

pub const RULE: Rule = Rule {
    code: "CCH015",
    name: "duplicate-key",
    explanation: "When a JSON object repeats a key, Claude Code silently keeps the last value. A second \
        `PreToolUse`, pasted below the first, replaces it.",
    example_profile: Profile::Default,
    bad: &[(".claude/settings.json", r#"{"env": {"A": "1"}, "env": {"B": "2"}}"#)],
    good: &[(".claude/settings.json", r#"{"env": {"A": "1", "B": "2"}}"#)],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.problems(|kind| *kind == ProblemKind::DuplicateKey).map(|problem| {
        let severity =
            if problem.location().pointer().starts_with("/hooks") { Severity::Error } else { Severity::Warning };
        let is_comment =
            problem.location().pointer().rsplit('/').next().is_some_and(|key| key.starts_with(['_', '$', '~', '#']));
        Finding::of_problem(if is_comment { Severity::Notice } else { severity }, problem)
            .with_help("merge the two values under one key")
    });
    findings.collect()
}
