//! A command line that no shell can read.

use crate::hook::shell;
use crate::lint::context::{Checked, Context};
use crate::lint::{Finding, Profile, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    code: "CCH025",
    name: "unclosed-quote",
    explanation: "A quote or substitution that is left open is a syntax error. The shell then exits with 2, which the \
        client takes for a block. An apostrophe in a message is the usual cause.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "echo Don't edit .env >&2"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "echo \"Don't edit .env\" >&2"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| unclosed(checked)).collect()
}

fn unclosed(checked: Checked<'_>) -> Option<Finding> {
    checked.command_line().is_some_and(shell::is_left_open).then(|| {
        let finding = checked.finding(Severity::Error, "the command leaves a quote or substitution open");
        finding.costing(checked.blocking_failure()).mended_by("close it, or move the command into a script")
    })
}
