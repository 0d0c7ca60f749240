//! The ways in which code reads stdin, where Claude Code sends the event.

use super::script::{Step, Token, arguments, steps};
use super::source::Code;
use crate::analysis::shell::{Statement, Word};

/// Whether the first of a call's arguments stands for stdin.
pub fn is_first_argument(given: &[Token<'_>]) -> bool {
    let first: String = arguments(given).next().into_iter().flatten().map(|token| token.text).collect();
    matches!(first.trim_matches(['"', '\'']), "0" | "/dev/stdin" | "sys.stdin" | "process.stdin.fd")
}

/// Whether a chain of Python or JavaScript takes all that is left on stdin.
pub fn is_drained_by_chain(chain: &[Token<'_>]) -> bool {
    match steps(chain)[..] {
        [_, Step::Key("stdin"), Step::Call("read", []), ..] => chain[0].text == "sys",
        [Step::Call("open", given), Step::Call("read", []), ..]
        | [Step::Call("readFileSync", given), ..]
        | [_, Step::Call("readFileSync" | "load", given), ..] => is_first_argument(given),
        _ => false,
    }
}

/// Whether a shell statement takes all that is left on the shell's own stdin.
pub fn is_drained_by_statement(statement: &Statement) -> bool {
    let operands: Vec<_> = statement.operands().iter().map(Word::text).collect();
    let others = operands.iter().filter(|it| !matches!(it.as_str(), "-" | "/dev/stdin" | "-r" | "-c" | "-e")).count();
    let names_stdin = statement.redirections.iter().any(|(operator, it)| *operator == "<" && it.text() == "/dev/stdin");
    // The one operand of `jq` is its filter, and `$(< file)` needs no program.
    (names_stdin || !statement.has_own_input())
        && (matches!((statement.program(), others), ("cat", 0) | ("jq", 1))
            || names_stdin && statement.words.is_empty())
}

/// Whether the code seems to read the payload from stdin, where Claude Code sends it.
pub fn seems_read(code: &Code<'_>) -> bool {
    let is_reader = |statement: &Statement| {
        let last = statement.words.iter().rev().map(|word| word.text()).find(|text| text != "-");
        !statement.has_own_input() && (matches!(statement.program(), "jq" | "read") || last.as_deref() == Some("cat"))
    };
    ["stdin", "readFileSync(0", "`cat`"].iter().any(|sign| code.text.contains(sign))
        || code.syntax.statements.iter().any(is_reader)
}
