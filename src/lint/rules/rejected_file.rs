//! A file that the client cannot use.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::problem::ProblemKind;

pub(super) const RULE: Rule = Rule {
    code: "CCH006",
    name: "rejected-file",
    explanation: "Claude Code skips a settings file whole, permissions included, when it is not strict JSON or when \
        any known setting has a value of the wrong type. Under `claude -p` it says nothing. A managed file \
        that cannot be parsed stops the client from starting.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"cleanupPeriodDays": "30", "hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"cleanupPeriodDays": 30, "hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let problems = context.problems(|kind| matches!(kind, ProblemKind::File | ProblemKind::Setting));
    let findings = problems.map(|problem| {
        Finding::of_problem(Severity::Error, problem).mended_by(match problem.kind {
            ProblemKind::Setting => "correct the value, or remove the setting",
            _ => "make it a readable file of strict JSON, with no comments or trailing commas",
        })
    });
    findings.collect()
}
