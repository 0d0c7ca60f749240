//! A command handler with nothing to run.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH019",
    name: "empty-command",
    explanation: "An empty `command` passes validation, and the hook then fails each time that it fires.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": ""}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "date >> ~/turns.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.command_hooks().filter(|it| it.hook.handler().command() == Some("")).map(|checked| {
        let finding =
            checked.finding(Severity::Error, "the command is empty").with_consequence(checked.failure_to_run());
        finding.with_help("write a command, or remove the handler")
    });
    findings.collect()
}
