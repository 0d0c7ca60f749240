//! A hook that blocks with status 2, and prints its reason where nobody reads it.

use crate::analysis::shell::Statement;
use crate::hook::channels::{Audience, CHANNELS};
use crate::lint::checked::CheckedHook;
use crate::lint::code::exits::{ExitPoint, exits};
use crate::lint::code::{Code, answers};
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH038",
    name: "reason-on-stdout",
    explanation: "After status 2, Claude Code passes on only what the hook wrote to stderr. With the reason on stdout, \
        the call is still blocked, but the model is told \"No stderr output\", and can only guess what to do instead.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "if grep -q shutdown; then echo 'Ask first'; exit 2; fi"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "if grep -q shutdown; then echo 'Ask first' >&2; exit 2; fi"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| lost_reason(context, checked)).collect()
}

fn lost_reason(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let audience = CHANNELS.get(&checked.event.name)?.exit_2;
    let all = context.code_of(checked.index);
    let may_use_stderr = |code: &Code<'_>| {
        ["&2", "stderr", "console.error", "console.warn", "logging"].iter().any(|it| code.text.contains(it))
    };
    let is_heard = matches!(audience, Audience::Model | Audience::Both) && !checked.hook.handler().is_async();
    if !is_heard || all.iter().any(|code| may_use_stderr(code) || answers::may_decide(code)) {
        return None;
    }
    let (code, exit) = all.iter().find_map(|code| {
        Some((code, exits(code).into_iter().filter(ExitPoint::blocks).find(|exit| follows_print(code, exit.at))?))
    })?;
    let message = format!("{} exits with 2, after printing its reason to stdout", code.place(context, exit.at));
    let help = if code.is_shell() { "add `>&2` to what prints the reason" } else { "print the reason to stderr" };
    let finding = checked.finding(Severity::Warning, message).with_help(help);
    Some(finding.with_consequence("the model never gets the reason"))
}

fn follows_print(code: &Code<'_>, at: usize) -> bool {
    if !code.is_shell() {
        let mut lines = code.text[..at].lines().rev().take(2);
        return lines.any(|line| answers::PRINTERS.iter().any(|printer| line.contains(printer)));
    }
    let prints =
        |it: &Statement| matches!(it.program(), "echo" | "printf") && !it.redirects_output() && it.followed_by != "|";
    code.syntax.statements.iter().rfind(|it| it.at < at && !it.is_captured).is_some_and(prints)
}
