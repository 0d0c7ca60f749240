//! Finds where a hook's code ends with a status other than 0.

use super::exit_point::intent;
pub use super::exit_point::{ExitPoint, Intent};
use super::language::Language;
use super::lexical::assigned_values;
use super::script::{Chain, Kind, Literal, ScriptFacts, Step, Token, arguments, steps};
use super::source::Code;
use crate::analysis::shell::{Statement, Word, WordPart};

const MAX_EXITS: usize = 256;

pub fn exits(code: &Code<'_>) -> Vec<ExitPoint> {
    let find = || if code.is_shell() { exits_in_shell(code) } else { code.with_facts(|it| exits_in_script(code, it)) };
    code.exits.get_or_init(find).clone()
}

fn exits_in_shell(code: &Code<'_>) -> Vec<ExitPoint> {
    let exits = code.syntax.statements.iter().filter_map(|statement| {
        let status = status_of(statement, code)?;
        let intent = match intent(code.text.get(..statement.at).unwrap_or_default()) {
            Intent::Unstated if statement.preceded_by == "||" && status != 2 => Intent::Failure,
            intent => intent,
        };
        Some(ExitPoint { at: statement.at, status, intent })
    });
    exits.take(MAX_EXITS).collect()
}

fn exits_in_script<'a>(code: &Code<'_>, facts: &'a ScriptFacts<'a>) -> Vec<ExitPoint> {
    let statuses = facts.chains.iter().filter_map(given_status).take(MAX_EXITS);
    let statuses: Vec<_> = statuses.map(|status| facts.literals(status)).collect();
    let mut found = Vec::new();
    for status in &statuses {
        let exits = status.found.iter().filter_map(|literal| exit_with(literal, code));
        // In `exit(child.status ?? 1)`, the 1 only stands in for a status that may be 2.
        found.extend(exits.filter(|exit| status.is_complete || exit.status == 2 || exit.intent == Intent::Refusal));
    }
    if statuses.iter().all(|status| status.is_complete) && found.iter().all(|exit| exit.status != 2) {
        found.extend(uncaught_refusal(code, facts));
    }
    found.sort_by_key(|exit| exit.at);
    found.truncate(MAX_EXITS);
    found
}

fn exit_with(status: &Literal<'_>, code: &Code<'_>) -> Option<ExitPoint> {
    let at = status.chosen_at;
    if let Some(message) = status.token.string() {
        // Python prints a string that it is given as a status, and exits with 1.
        return refusal(at, message).filter(|_| code.language == Language::Python);
    }
    // The name of the call is left out, or it would be taken for an earlier exit.
    let line = code.text[..at].rfind('\n').unwrap_or_default();
    let call = code.text[line..at].to_ascii_lowercase().rfind("exit").map_or(at, |call| line + call);
    Some(ExitPoint { at, status: status_in(status.token.text)?, intent: intent(&code.text[..call]) })
}

/// The expression that a chain makes the exit status, if it does so.
fn given_status<'a>(chain: &Chain<'a>) -> Option<&'a [Token<'a>]> {
    match steps(chain.tokens).last()? {
        Step::Call("exit" | "_exit" | "SystemExit", given) => arguments(given).next(),
        Step::Key("exitCode") if chain.is_assigned && chain.tokens[0].text == "process" => {
            chain.statement.rsplit(|token| token.text == "=").next()
        }
        _ => None,
    }
}

/// An exception that nothing catches ends Python and Node with status 1.
fn uncaught_refusal<'a>(code: &Code<'_>, facts: &'a ScriptFacts<'a>) -> Option<ExitPoint> {
    let calls_own_function = |chain: &Chain<'_>| {
        steps(chain.tokens).iter().any(|step| matches!(step, Step::Call(name, _) if facts.functions.contains(name)))
    };
    let may_catch_anything =
        [".catch(", "uncaughtException", "excepthook", "\n@"].iter().any(|it| code.text.contains(it))
            || facts.chains.iter().any(|chain| facts.is_in_try(chain.at()) && calls_own_function(chain));
    facts.raised.iter().filter(|_| !may_catch_anything).take(MAX_EXITS).find_map(|raised| {
        let message = raised.iter().find(|token| token.kind == Kind::Parentheses)?.inner.first()?;
        refusal(raised[0].at, message.string()?).filter(|_| !facts.is_in_try(message.at))
    })
}

fn refusal(at: usize, message: &str) -> Option<ExitPoint> {
    (intent(message) == Intent::Refusal).then_some(ExitPoint { at, status: 1, intent: Intent::Refusal })
}

/// Whether a trap, or the caller of a function in a subshell, may turn another status into 2.
pub fn translates_status(code: &Code<'_>) -> bool {
    let defines = |name: &str| !name.is_empty() && code.text.contains(&format!("{name}()"));
    let catchers = code.syntax.statements.iter().filter_map(|statement| match statement.program() {
        "trap" => statement.operands().first().map(Word::text),
        program => (statement.preceded_by == "(" && statement.followed_by == ")").then(|| program.to_owned()),
    });
    code.text.contains("exit 2") && catchers.take(MAX_EXITS).any(|it| it.contains("exit") || defines(&it))
}

/// If the `exit` at this offset ends only a subshell whose status is dropped, describes that subshell.
pub fn subshell_of(code: &Code<'_>, at: usize) -> Option<&'static str> {
    let statements: Vec<_> = code.syntax.statements.iter().filter(|statement| !statement.is_captured).collect();
    let index = statements.iter().position(|statement| statement.at == at)?;
    let succeeds = |index: usize| {
        let words = statements.get(index).map(|it| it.words.iter().map(Word::text).collect::<Vec<_>>().join(" "));
        matches!(words.as_deref(), Some("exit 0" | "true"))
    };
    let stops_on_failure = ["set -", "lastpipe", "trap "].iter().any(|sign| code.text.contains(sign));
    let is_dropped = |last: usize| {
        statements.get(last + 1).is_some_and(|next| {
            succeeds(last + 1)
                && (next.preceded_by == "||" || !stops_on_failure && matches!(next.preceded_by, ";" | "\n"))
        })
    };
    if statements[index].followed_by == ")" && is_dropped(index) {
        return Some("its parentheses");
    }
    // For each loop that is open, whether a pipe feeds it.
    let mut loops = Vec::new();
    let mut enclosing = None;
    for (position, statement) in statements.iter().enumerate() {
        if statement.program() == "for" || statement.keywords.iter().any(|it| matches!(*it, "while" | "until")) {
            loops.push(statement.preceded_by == "|");
        }
        if position == index {
            enclosing = Some(loops.iter().position(|&is_piped| is_piped)?);
        } else if statement.program() == "done" && loops.pop().is_some() && enclosing == Some(loops.len()) {
            return is_dropped(position).then_some("the loop behind a pipe");
        }
    }
    None
}

fn status_of(statement: &Statement, code: &Code<'_>) -> Option<u8> {
    let status = statement.operands().first().filter(|_| statement.program() == "exit" && !statement.is_captured)?;
    let name =
        status.parts.iter().find_map(|part| if let WordPart::Variable(name, _) = part { Some(name) } else { None });
    let Some(name) = name else { return status_in(status.bare()?) };
    // A variable that is assigned once is a constant.
    let mut values = assigned_values(&code.text, name);
    status_in(values.next().filter(|_| values.next().is_none())?.trim_start_matches(['"', '\'']))
}

fn status_in(text: &str) -> Option<u8> {
    let digits = text.split(|character: char| !character.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|status| *status > 0)
}
