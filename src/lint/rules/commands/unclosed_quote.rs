//! A command line that no shell can read.

use crate::analysis::shell;
use crate::lint::checked::CheckedHook;
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH025",
    name: "unclosed-quote",
    explanation: "A quote, substitution or block that is left open is a syntax error. The shell then exits with 2, \
        which Claude Code takes for a block. An apostrophe in a message is the usual cause.",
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
    context.command_hooks().filter_map(unclosed).collect()
}

fn unclosed(checked: CheckedHook<'_>) -> Option<Finding> {
    let (message, help) = match checked.command_line()? {
        line if shell::has_unclosed_quote(line) => {
            ("the command leaves a quote or substitution open", "close it, or move the command into a script")
        }
        line if shell::has_unclosed_block(line) => {
            ("the command leaves an `if`, a loop or a group open", "end it, with a `;` before `fi`, `done` or `}`")
        }
        _ => return None,
    };
    Some(checked.finding(Severity::Error, message).with_consequence(checked.blocking_failure()).with_help(help))
}
