//! A hook that blocks with status 2, and prints its reason where nobody reads it.

use std::collections::HashSet;

use crate::analysis::shell::Statement;
use crate::hook::channels::{Audience, CHANNELS};
use crate::lint::checked::CheckedHook;
use crate::lint::code::exits::{ExitPoint, exits};
use crate::lint::code::script::{Kind, ScriptFacts};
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

const SIGNS_OF_STDERR: &[&str] = &["&2", "stderr", "console.error", "console.warn", "logging"];
const PRINTERS: &[&str] = &["echo ", "printf ", "print(", "stderr.write(", "console."];

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| lost_reason(context, checked)).collect()
}

fn lost_reason(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let audience = CHANNELS.get(&checked.event.name)?.exit_2;
    let all = context.code_of(checked.index);
    let is_heard = matches!(audience, Audience::Model | Audience::Both) && !checked.hook.handler().is_async();
    if !is_heard || all.iter().any(|code| may_use_stderr(code) || answers::may_decide(code)) {
        return None;
    }
    let (code, exit) = all.iter().find_map(|code| Some((code, first_block_after_print(code)?)))?;
    let message = format!("{} exits with 2, after printing its reason to stdout", code.place(context, exit.at));
    let help = if code.is_shell() { "add `>&2` to what prints the reason" } else { "print the reason to stderr" };
    let finding = checked.finding(Severity::Warning, message).with_help(help);
    Some(finding.with_consequence("the model never gets the reason"))
}

/// Whether the code may write to stderr and carry on. A message right before an exit belongs to that exit alone.
fn may_use_stderr(code: &Code<'_>) -> bool {
    let statements: Vec<_> = code.text.split(['\n', ';']).map(str::trim).filter(|it| !it.is_empty()).collect();
    let has_any = |statement: &str, words: &[&str]| words.iter().any(|word| statement.contains(word));
    let exits = |statement: &&str| ["exit", "sys.exit(", "process.exit("].iter().any(|it| statement.starts_with(it));
    statements.iter().enumerate().any(|(index, statement)| {
        has_any(statement, SIGNS_OF_STDERR)
            && !(has_any(statement, PRINTERS) && statements.get(index + 1).is_some_and(exits))
    })
}

fn first_block_after_print(code: &Code<'_>) -> Option<ExitPoint> {
    let mut blocks = exits(code).into_iter().filter(ExitPoint::blocks).peekable();
    // A script that never blocks need not be parsed again.
    blocks.peek()?;
    if code.is_shell() {
        return blocks.find(|exit| follows_print_in_shell(code, exit.at));
    }
    code.with_facts(|facts| {
        let prints = facts.chains.iter().filter(|chain| answers::prints_to_stdout(chain.tokens));
        let last_tokens: HashSet<_> = prints.filter_map(|print| Some(print.tokens.last()?.at)).collect();
        blocks.find(|exit| token_before(facts, exit.at).is_some_and(|at| last_tokens.contains(&at)))
    })
}

fn follows_print_in_shell(code: &Code<'_>, at: usize) -> bool {
    let prints = |it: &Statement| {
        (matches!(it.program(), "echo" | "printf") || it.program() == "cat" && code.syntax.here_document(it).is_some())
            && !it.redirects_output()
            && it.followed_by != "|"
    };
    code.syntax.statements.iter().rfind(|it| it.at < at && !it.is_captured).is_some_and(prints)
}

/// The offset of the last token before the statement that holds the chain at `at`.
fn token_before(facts: &ScriptFacts<'_>, at: usize) -> Option<usize> {
    let chain = facts.chains.iter().find(|chain| chain.at() == at)?;
    Some(chain.earlier.iter().rfind(|token| token.kind != Kind::EndOfStatement)?.at)
}
