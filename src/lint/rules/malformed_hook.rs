//! A handler, group or event that the client rejects.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::problem::ProblemKind;

pub(super) const RULE: Rule = Rule {
    code: "CCH007",
    name: "malformed-hook",
    explanation: "Claude Code drops a malformed handler or group, and ignores an event that is not directly under \
        `hooks`. When the event is one that guards calls, such as PreToolUse, it drops the whole file, \
        plugin or agent instead.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "timeout": "30"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "timeout": 30}
]}]}}"#,
    )],
    check,
};

const SHAPE: &str =
    r#"the shape is "hooks": {"EVENT": [{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]}"#;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.problems(|kind| *kind == ProblemKind::Hook).map(|problem| {
        let hook = context.hook_at(problem.location());
        let is_field = hook.is_some_and(|index| context.setup.hooks()[index].location() != problem.location());
        Finding::of_problem(Severity::Error, problem)
            .mended_by(if is_field { "correct this field" } else { SHAPE })
            .about(hook)
    });
    findings.collect()
}
