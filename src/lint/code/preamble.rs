//! Plain text that a hook prints before its answer.

use super::answers::prints_to_stdout;
use super::script::{Chain, ScriptFacts, callee};
use super::source::Code;
use crate::analysis::shell::{Statement, Word};

/// The offset of plain text that is always printed before the answer at `answer`. The output is then not JSON.
pub fn text_before(code: &Code<'_>, answer: usize) -> Option<usize> {
    if !code.is_shell() {
        return code.with_facts(|facts| printed_before(facts, answer));
    }
    let statements: Vec<_> = code.syntax.statements.iter().filter(|statement| !statement.is_captured).collect();
    let (earlier, later) = statements.split_at(statements.iter().position(|statement| statement.at == answer)?);
    let is_redirected = |statement: &&Statement| {
        (statement.ends_block() || statement.program() == "exec")
            && (statement.redirects_output() || statement.followed_by == "|")
    };
    if statements.iter().any(is_redirected) {
        return None;
    }
    // Walks back through the blocks that hold the answer, and over those that end before it.
    let (mut closed, mut next) = (0_usize, later[0]);
    for &statement in earlier.iter().rev() {
        let leaves_branch = next.preceded_by == ";;"
            || statement.followed_by == ";;"
            || next.keywords.iter().any(|it| matches!(*it, "else" | "elif" | "{"));
        if closed == 0
            && (leaves_branch
                || statement.program() == "exit" && statement.preceded_by != "&&" && statement.preceded_by != "||")
        {
            return None;
        }
        closed += usize::from(statement.ends_block());
        let is_sure = closed == 0
            && !matches!(statement.preceded_by, "&&" | "||")
            && !matches!(statement.followed_by, "|" | "||" | ")");
        let text = statement.operands().first().map(Word::text).unwrap_or_default();
        if is_sure
            && matches!(statement.program(), "echo" | "printf")
            && !statement.redirects_output()
            && is_prose(&text)
        {
            return Some(statement.at);
        }
        let opened = statement.keywords.iter().filter(|it| matches!(**it, "if" | "do" | "{")).count();
        closed = closed.saturating_sub(opened + usize::from(statement.program() == "case"));
        next = statement;
    }
    None
}

/// Finds a statement that prints plain text in Python or JavaScript, in the answer's block or in one around it.
fn printed_before(facts: &ScriptFacts<'_>, answer: usize) -> Option<usize> {
    let answer = facts.chains.iter().find(|chain| chain.at() == answer)?;
    let mut earlier = facts.chains.iter().take_while(|chain| chain.at() < answer.at());
    let print = earlier.find(|chain| {
        let text = || callee(chain.tokens)?.1.first()?.string();
        chain.always_runs_before(answer) && prints_to_stdout(chain.tokens) && text().is_some_and(is_prose)
    });
    print.map(Chain::at)
}

fn is_prose(text: &str) -> bool {
    !text.starts_with(['{', '-', '%']) && text.contains(char::is_alphabetic)
}
