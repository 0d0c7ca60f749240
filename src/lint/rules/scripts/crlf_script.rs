//! A shell script with Windows line ends, handed to a shell.

use crate::lint::checked::CheckedHook;
use crate::lint::code::Code;
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH032",
    name: "crlf-script",
    explanation: "To a shell, a carriage return is part of the last word on its line. `then` and `fi` are no longer \
        keywords, `exit 0` is an error, and the script mostly ends with status 2, which counts as a block. \
        Python and Node accept such line ends. On Windows, where Git Bash often does too, they are not reported.",
    example_profile: Profile::Default,
    bad: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.sh"}
]}]}}"#,
        ),
        (".claude/hooks/guard.sh", "cat >/dev/null\r\nexit 0\r\n"),
    ],
    good: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.sh"}
]}]}}"#,
        ),
        (".claude/hooks/guard.sh", "cat >/dev/null\nexit 0\n"),
    ],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    if context.setup.host().is_windows() {
        return Vec::new();
    }
    context.all_code().filter_map(|(checked, code)| crlf(context, checked, code)).collect()
}

fn crlf(context: &Context<'_>, checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Finding> {
    // A script that is started directly fails at its `#!` line, which another rule reports.
    code.launch().filter(|launch| code.is_shell() && launch.interpreter.is_some())?;
    let mut words = code.syntax.statements.iter().filter_map(|statement| statement.words.last());
    let word = words.find(|word| code.text.get(word.span.clone()).is_some_and(|text| text.ends_with('\r')))?;
    let message = format!("{} ends with a carriage return", code.place(context, word.span.end));
    let finding = checked.finding(Severity::Warning, message).with_help("save it with LF line ends");
    Some(finding.with_consequence("the shell misreads it, and a syntax error counts as a block"))
}
