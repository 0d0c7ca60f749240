//! Code that opens the terminal, which a hook does not have.

use crate::analysis::launch::ShellKind;
use crate::lint::checked::CheckedHook;
use crate::lint::code::{Code, CodeOrigin, Language};
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH036",
    name: "no-terminal",
    explanation: "A hook has no terminal, so `/dev/tty` cannot be opened. Under dash a redirection to it fails with \
        status 2, which counts as a block: on Stop, one prompt then makes nine paid requests. Code that tests for the \
        terminal, or carries on without it, gets a notice.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "printf '\\a' > /dev/tty"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "printf %s '{\"terminalSequence\": \"\\u0007\"}'"}
]}]}}"#,
    )],
    check,
};

const TERMINAL: &str = "/dev/tty";

fn check(context: &Context<'_>) -> Vec<Finding> {
    let on_unix = context.all_code().filter(|(checked, _)| !checked.host.is_windows());
    on_unix.filter_map(|(checked, code)| opens_terminal(context, checked, code)).collect()
}

fn opens_terminal(context: &Context<'_>, checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Finding> {
    let statements = &code.syntax.statements;
    let (at, is_expected, decides_status) = if code.is_shell() {
        let index = statements.iter().position(|it| it.redirections.iter().any(|(_, file)| file.text() == TERMINAL))?;
        let call = &statements[index];
        // The device exists and is writable even without a terminal, so only `-t` is a real test.
        let mut tests = statements.iter().filter(|it| matches!(it.program(), "test" | "[" | "[["));
        let is_tested = tests.any(|it| it.operands().iter().any(|word| word.text() == "-t"));
        let has_fallback =
            statements[index..].iter().take(2).any(|it| it.followed_by == "||") || call.keywords.contains(&"if");
        let is_last = statements[index + 1..].iter().all(|it| it.program() == "fi");
        (call.at, is_tested || has_fallback, is_last && call.followed_by != "&")
    } else {
        let at = ['"', '\''].iter().find_map(|quote| code.text.find(&format!("{quote}{TERMINAL}{quote}")))?;
        // The name may be opened by a function that an earlier `try` calls.
        (at, code.with_facts(|facts| facts.try_blocks.iter().any(|block| block.start < at)), false)
    };
    // Code that also answers with a sequence uses the terminal only for older releases.
    if code.text.contains("terminalSequence") {
        return None;
    }
    let is_run_by_dash = code.language == Language::Sh && checked.host.default_shell == ShellKind::Dash;
    let exits_with_2 = is_run_by_dash && decides_status && !is_expected && !checked.hook.handler().is_async();
    let consequence = match checked.event.name.as_str() {
        "Stop" | "SubagentStop" if exits_with_2 => "exits with 2, which sends the agent back for eight more paid turns",
        _ if exits_with_2 => checked.blocking_failure(),
        _ => "nothing reaches the terminal",
    };
    let severity = match code.origin {
        _ if is_expected => Severity::Notice,
        CodeOrigin::CommandLine if exits_with_2 => Severity::Error,
        _ => Severity::Warning,
    };
    let message = format!("{} opens {TERMINAL}, which a hook does not have", code.place(context, at));
    let help = "print JSON with `terminalSequence` for a bell or a title, or `systemMessage` for text";
    Some(checked.finding(severity, message).with_consequence(consequence).with_help(help))
}
