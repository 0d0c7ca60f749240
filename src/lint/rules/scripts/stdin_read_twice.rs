//! A command that reads the event a second time.

use crate::lint::code::script::Chain;
use crate::lint::code::{Code, CodeOrigin, language_of, stdin};
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH034",
    name: "stdin-read-twice",
    explanation: "The event is on stdin once. The first `jq`, `cat` or `json.load` takes all of it, and a second \
        one gets nothing. Nor does the code in `python3 <<EOF`, whose stdin is the here-document.",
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

const READS_AGAIN: &str = "reads stdin a second time";
const MAX_READS: usize = 64;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.all_code().filter_map(|(checked, code)| {
        let (at, fault, help) = if !code.is_shell() {
            (second_read_in_script(code)?, READS_AGAIN, "read it once, and keep the result in a variable")
        } else if let Some(at) = replaced_by_here_document(code) {
            let help = "put the code in a file, or pass it as an argument after `-c` (Python) or `-e` (Node)";
            (at, "gives code to its interpreter on stdin, and that code reads stdin", help)
        } else {
            let second =
                code.syntax.unconditional_statements().filter(|it| stdin::is_drained_by_statement(it)).nth(1)?;
            (second.at, READS_AGAIN, "read it once, as in `input=$(cat)`, and pipe `\"$input\"` to each reader")
        };
        let finding = checked.finding(Severity::Warning, format!("{} {fault}", code.place(context, at)));
        Some(finding.with_consequence("it gets nothing").with_help(help))
    });
    findings.collect()
}

fn second_read_in_script(code: &Code<'_>) -> Option<usize> {
    let mentions: usize = ["stdin", "(0"].iter().map(|sign| code.text.matches(sign).count()).sum();
    // With `StringIO`, Python code can put the text back.
    if mentions < 2 || code.text.contains("StringIO") {
        return None;
    }
    code.with_facts(|facts| {
        let reads = facts.chains.iter().filter(|chain| stdin::is_drained_by_chain(chain.tokens));
        let reads: Vec<_> = reads.take(MAX_READS).collect();
        let is_second = |read: &&&Chain<'_>| reads.iter().any(|first| first.always_runs_before(read));
        reads.iter().find(is_second).map(|read| read.at())
    })
}

/// Finds a statement such as `python3 - <<EOF`, whose code then expects the event on stdin.
fn replaced_by_here_document(code: &Code<'_>) -> Option<usize> {
    let found = code.syntax.statements.iter().find(|statement| {
        let reads_stdin = || {
            let source = code.text.get(code.syntax.here_document(statement)?)?;
            let script = Code::new(CodeOrigin::Argument, language_of(statement.program())?, source);
            Some(script.with_facts(|facts| facts.chains.iter().any(|it| stdin::is_drained_by_chain(it.tokens))))
        };
        // In `python3 /dev/fd/3 3<<EOF` and `python3 script.py <<EOF`, the code does not come from stdin.
        statement.operands().first().is_none_or(|first| first.bare() == Some("-")) && reads_stdin() == Some(true)
    });
    found.map(|statement| statement.at)
}
