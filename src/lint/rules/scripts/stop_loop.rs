//! A Stop hook that blocks without asking whether it has already done so.

use crate::lint::checked::CheckedHook;
use crate::lint::code::Code;
use crate::lint::code::answers::{Delivery, answers};
use crate::lint::code::exits::{ExitPoint, exits};
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH029",
    name: "stop-loop",
    explanation: "When a Stop or SubagentStop hook blocks, the agent works on and the hook fires again, with \
        `stop_hook_active` set. A hook that ignores this can hold the agent for eight more paid turns, until \
        Claude Code overrides it. `additionalContext` counts as a block here. It is a warning when the hook \
        blocks whatever happens, and a notice when it blocks on a condition that the agent may be able to \
        meet.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "echo 'Run the tests.' >&2; exit 2"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "grep -q '\"stop_hook_active\": *true' && exit 0; echo 'Run the tests.' >&2; exit 2"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| looping(context, checked)).collect()
}

fn looping(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    if !matches!(checked.event.name.as_str(), "Stop" | "SubagentStop") || checked.hook.handler().is_async() {
        return None;
    }
    let all = context.code_of(checked.index);
    let is_once = checked.hook.handler().written()["once"] == true;
    if is_once || all.iter().any(|code| code.text.contains("stop_hook_active")) {
        return None;
    }
    let (code, at) = all.iter().find_map(|code| Some((code, first_block(code)?)))?;
    let is_started_plainly = all
        .iter()
        .filter(|other| !std::ptr::eq(*other, code))
        .all(|other| has_no_branches(other, usize::MAX) && other.syntax.statements.len() == 1);
    let (severity, when, consequence) = match is_started_plainly && has_no_branches(code, at) {
        true => (Severity::Warning, "always blocks", "every turn is prolonged until Claude Code overrides the hook"),
        false => (Severity::Notice, "can block", "the agent is sent back again and again while the cause lasts"),
    };
    let message = format!("{} {when}, and `stop_hook_active` is never read", code.place(context, at));
    let finding = checked.finding(severity, message).with_consequence(consequence);
    Some(finding.with_help("exit with 0 when `stop_hook_active` is true in the JSON on stdin"))
}

fn first_block(code: &Code<'_>) -> Option<usize> {
    let exits = exits(code).into_iter().filter(ExitPoint::blocks);
    let answers = answers(code).into_iter().filter(|answer| answer.delivery == Delivery::Stdout).filter(|answer| {
        answer.json["decision"] == "block" || answer.json["hookSpecificOutput"]["additionalContext"].is_string()
    });
    exits.map(|exit| exit.at).chain(answers.map(|answer| answer.at)).min()
}

/// Whether nothing up to this offset can branch or leave.
fn has_no_branches(code: &Code<'_>, end: usize) -> bool {
    if !code.is_shell() {
        let before = code.text.get(..end).unwrap_or(&code.text);
        let branches = ["if", "def ", "function", "=>", "try", "for", "while", "match", "switch", "&&", "||", "?"];
        return !branches.iter().any(|branch| before.contains(branch));
    }
    code.syntax.statements.iter().take_while(|statement| statement.at <= end).all(|statement| {
        let leaves = matches!(statement.program(), "exit" | "exec" | "set" | "." | "source") && statement.at < end;
        let is_conditional =
            [statement.preceded_by, statement.followed_by].iter().any(|it| matches!(*it, "&&" | "||" | "("));
        statement.keywords.is_empty() && statement.program() != "case" && !leaves && !is_conditional
    })
}
