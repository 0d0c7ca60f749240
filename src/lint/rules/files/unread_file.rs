//! Hooks in a file that Claude Code never opens.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::text;

pub const RULE: Rule = Rule {
    code: "CCH040",
    name: "unread-file",
    explanation: "Claude Code takes hooks from a fixed set of files, and a project's shared settings only from the \
        folder that it starts in. It says nothing of hooks anywhere else, such as .claude/hooks.json, \
        ~/.claude.json, or the main checkout of a worktree. Hooks that are also in a file that it does read are not reported, and what looks like a \
        template or a backup is only a notice.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/hooks.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.setup.misplaced_hooks().iter().map(|misplaced| {
        let severity = if misplaced.may_be_deliberate { Severity::Notice } else { Severity::Warning };
        let guards = misplaced.hooks.iter().filter(|hook| hook.known_event().is_some_and(|event| event.guard)).count();
        let lost = format!("loses {}", text::count(misplaced.hooks.len(), "hook"));
        let consequence = match (misplaced.hooks.len(), guards) {
            (0, _) => "nothing in it runs".to_owned(),
            (_, 0) => lost,
            _ => format!("{lost}, and any check that they make of calls"),
        };
        Finding::new(severity, misplaced.location.clone(), misplaced.reason)
            .with_consequence(consequence)
            .with_help(misplaced.help)
    });
    findings.collect()
}
