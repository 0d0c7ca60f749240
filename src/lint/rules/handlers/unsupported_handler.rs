//! A handler of a type that its event does not run.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::hook::Cause;

pub const RULE: Rule = Rule {
    code: "CCH017",
    name: "unsupported-handler",
    explanation: "Not every event runs every type of handler: SessionStart, for one, runs no http, prompt or agent \
        handler. Claude Code loads such a handler and skips it each time.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"SessionStart": [{"hooks": [
  {"type": "prompt", "prompt": "Summarise the project."}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"SessionStart": [{"hooks": [
  {"type": "command", "command": "cat README.md"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let hooks = context.setup.hooks().iter().enumerate().filter(|(_, hook)| hook.cause() == Some(&Cause::Unsupported));
    let findings = hooks.filter_map(|(index, hook)| {
        let supported: Vec<_> = hook.known_event()?.handlers.iter().map(|kind| kind.as_str()).collect();
        let finding = Finding::new(Severity::Error, hook.location().below(&["type"]), hook.reason()?)
            .with_consequence("never runs");
        Some(finding.with_help(format!("use a type that it runs: {}", supported.join(", "))).about(index))
    });
    findings.collect()
}
