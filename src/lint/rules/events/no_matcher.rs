//! A group on a tool event that does not say which tools it is for.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH003",
    name: "no-matcher",
    explanation: "Without a matcher, a group on a tool event runs for every tool. That is valid, and often more than \
        was meant. Silent under the `observability` profile, and for handlers that `if` narrows.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PostToolUse": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    if context.profile == Profile::Observability {
        return Vec::new();
    }
    let groups =
        context.groups.iter().filter(|group| group.event.matches_tools() && group.written.is_none_or(str::is_empty));
    let findings = groups.filter_map(|group| {
        let unconditional = group.hooks.iter().find(|checked| checked.hook.handler().condition().is_none())?;
        let finding = Finding::new(
            Severity::Notice,
            group.location.clone(),
            format!("this {} group has no matcher", group.event.name),
        )
        .with_consequence("runs for every tool")
        .with_help("name the tools in `matcher`, such as `Edit|Write`");
        Some(finding.about(unconditional.index))
    });
    findings.collect()
}
