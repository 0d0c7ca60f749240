//! A timeout that the command cannot meet.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH050",
    name: "short-timeout",
    explanation: "A hook that runs into its `timeout` is ended, and a guard that is ended lets the call through. This \
        reports a timeout that is too short to start a process, or shorter than a `sleep` in the command.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "sleep 3; date >> ~/turns.log", "timeout": 1}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "sleep 3; date >> ~/turns.log", "timeout": 10}
]}]}}"#,
    )],
    check,
};

/// Seconds that starting a shell and a script may take.
const START_UP: f64 = 0.05;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.command_hooks().filter(|it| !it.hook.handler().is_async()).filter_map(|checked| {
        let timeout = checked.hook.handler().timeout()?;
        let sleep = context.code_of(checked.index).iter().find_map(|code| {
            let mut sleeps =
                code.syntax.unconditional_statements().filter(|it| it.program() == "sleep" && it.followed_by != "&");
            let long = sleeps
                .find(|it| it.operands().iter().any(|word| word.text().parse().is_ok_and(|it: f64| it >= timeout)))?;
            Some(format!("{} sleeps for longer than the timeout", code.place(context, long.at)))
        });
        let message =
            sleep.or_else(|| (timeout < START_UP).then(|| "the timeout is too short to start a command".to_owned()))?;
        let finding = Finding::new(Severity::Warning, checked.field("timeout"), message)
            .with_consequence(checked.failure_to_run());
        Some(finding.with_help("raise `timeout`, which is in seconds").about(checked.index))
    });
    findings.collect()
}
