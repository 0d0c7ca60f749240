//! Two copies of a command that Claude Code does not merge.

use std::collections::HashMap;

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Source;

pub const RULE: Rule = Rule {
    code: "CCH051",
    name: "runs-twice",
    explanation: "Claude Code runs equal handlers once only if their text and `if` are the same, and they are all in \
        user, project or local settings. A copy with other spacing, or in a plugin or managed settings, runs too.",
    example_profile: Profile::Default,
    bad: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "date >> ~/turns.log"}
]}]}}"#,
        ),
        (
            ".claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "date  >> ~/turns.log"}
]}]}}"#,
        ),
    ],
    good: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "date >> ~/turns.log"}
]}]}}"#,
        ),
        (
            ".claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "date >> ~/turns.log"}
]}]}}"#,
        ),
    ],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let (mut first, mut findings) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    // The hooks of skills and agents are skipped, because they are seldom active at the same time.
    for checked in context.command_hooks().filter(|it| !matches!(it.hook.source(), Source::Skill | Source::Agent)) {
        let (hook, rule) = (checked.hook, checked.hook.handler().condition());
        let words: Vec<_> = checked.command_texts().flat_map(str::split_whitespace).collect();
        let root = hook.plugin_root().filter(|_| words.iter().any(|word| word.contains("CLAUDE_PLUGIN_")));
        let copies = first.entry((hook.event(), hook.matcher.as_deref(), words, root)).or_default();
        // Two different rules mostly select different calls.
        match copies.iter().find(|(_, other): &&(_, Option<&str>)| *other == rule || other.and(rule).is_none()) {
            None => copies.push((hook.location(), rule)),
            Some((original, _)) => {
                let message =
                    format!("this copy of the hook at {} is not merged with it", context.short_place(original));
                let finding = checked.finding(Severity::Notice, message).with_consequence("the command can run twice");
                findings.push(finding.with_help("remove one of the two"));
            }
        }
    }
    findings
}
