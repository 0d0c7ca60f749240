//! A command that reads the event a second time.

use crate::analysis::shell::{Statement, Word};
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH034",
    name: "stdin-read-twice",
    explanation: "The event is on stdin once. The first `jq` or `cat` takes all of it, and a second one gets nothing.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log; call=$(cat); echo \"$call\" >> ~/all.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "call=$(cat); echo \"$call\" | tee -a ~/calls.log >> ~/all.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.all_code().filter_map(|(checked, code)| {
        let second = code.syntax.unconditional_statements().filter(|statement| drains_stdin(statement)).nth(1)?;
        let message = format!("{} reads stdin a second time", code.place(context, second.at));
        let finding = checked.finding(Severity::Warning, message).with_consequence("it gets nothing");
        Some(finding.with_help("read it once, as in `input=$(cat)`, and pipe `\"$input\"` to each reader"))
    });
    findings.collect()
}

fn drains_stdin(statement: &Statement) -> bool {
    let operands: Vec<_> = statement.operands().iter().map(Word::text).collect();
    let others = operands.iter().filter(|operand| !matches!(operand.as_str(), "-" | "-r" | "-c" | "-e")).count();
    // The one operand of `jq` is its filter.
    !statement.has_own_input() && matches!((statement.program(), others), ("cat", 0) | ("jq", 1))
}
