//! The fields that a hook's code takes from the event.

use super::event_flow;
use super::language::{Language, language_of};
use super::lexical::{assigned_values, leading_name, mentions, trailing_name};
use super::source::{Code, CodeOrigin};
use super::stdin;
use crate::analysis::shell::{Statement, Word, WordPart};

const MAX_READS: usize = 64;

/// The offset and name of each field that is certainly read from the event, such as `cwd` or `tool_input.command`.
pub fn reads(code: &Code<'_>) -> Vec<(usize, String)> {
    if code.is_shell() {
        return in_shell(code);
    }
    let mut found = code.with_facts(|facts| event_flow::fields_read(facts, code.language));
    // A variable of this name holds the input, even if it is not known where its value comes from.
    found.extend(mentions(&code.text, "tool_input").take(MAX_READS).filter_map(|at| {
        let after = code.text[at + "tool_input".len()..].trim_start_matches('?');
        let key = [".get(", ".", "["].iter().find_map(|lookup| after.strip_prefix(lookup))?;
        Some((at, format!("tool_input.{}", leading_name(key.trim_start_matches(['"', '\''])))))
    }));
    found
}

fn in_shell(code: &Code<'_>) -> Vec<(usize, String)> {
    let statements = &code.syntax.statements;
    let holder = variable_with_event(code);
    let is_holder = |word: &Word| {
        word.parts.iter().any(|part| matches!(part, WordPart::Variable(name, _) if Some(&**name) == holder))
    };
    // In a function or a loop, stdin may be anything.
    let has_hooks_stdin = |wanted: &Statement| code.syntax.unconditional_statements().any(|it| it.at == wanted.at);
    let gets_event = |index: usize, reader: &Statement| match index.checked_sub(1).map(|before| &statements[before]) {
        Some(feeder) if reader.preceded_by == "|" => match feeder.program() {
            "echo" | "printf" => feeder.words.last().is_some_and(is_holder),
            program => program == "cat" && stdin::is_drained_by_statement(feeder) && has_hooks_stdin(feeder),
        },
        _ if reader.has_own_input() => reader.redirections.iter().any(|(sign, word)| *sign == "<<<" && is_holder(word)),
        _ => has_hooks_stdin(reader),
    };
    let is_reader = |it: &Statement| it.program() == "jq" || language_of(it.program()).is_some();
    let mut found = Vec::new();
    for (index, reader) in statements.iter().enumerate().filter(|(_, it)| is_reader(it)).take(MAX_READS) {
        let fields = if reader.program() == "jq" { in_filter(reader) } else { in_argument(reader) };
        // Only the event has a `tool_input`, so it does not matter where the text comes from.
        let is_of_event = |field: &String| field.starts_with("tool_input.") || gets_event(index, reader);
        found.extend(fields.into_iter().filter(is_of_event).map(|field| (reader.at, field)));
    }
    found
}

/// The fields that a `jq` filter such as `.a.b // .c | length` starts from.
fn in_filter(jq: &Statement) -> Vec<String> {
    let operands = jq.operands().iter().map(Word::text);
    let mut operands = operands.filter(|it| !matches!(it.as_str(), "-r" | "-c" | "-e" | "-j" | "--raw-output"));
    let (Some(filter), None) = (operands.next(), operands.next()) else { return Vec::new() };
    let first_stage = filter.split('|').next().unwrap_or_default();
    let paths = first_stage.split("//").filter_map(|path| path.trim().strip_prefix('.'));
    let field = |path: &str| match path.strip_prefix("tool_input.") {
        Some(rest) => format!("tool_input.{}", leading_name(rest)),
        None => leading_name(path).to_owned(),
    };
    paths.map(field).collect()
}

/// The fields that the code after `python3 -c` or `node -e` reads.
fn in_argument(statement: &Statement) -> Vec<String> {
    let (Some(language @ (Language::Python | Language::Node)), [option, source]) =
        (language_of(statement.program()), statement.operands())
    else {
        return Vec::new();
    };
    if !matches!(option.bare(), Some("-c" | "-e" | "-p")) {
        return Vec::new();
    }
    reads(&Code::new(CodeOrigin::Argument, language, &source.text())).into_iter().map(|(_, field)| field).collect()
}

/// The shell variable that is given all of stdin, and nothing else.
fn variable_with_event<'a>(code: &'a Code<'_>) -> Option<&'a str> {
    let assigned_before = |at: usize| {
        let before = code.text.get(..at)?.trim_end_matches([' ', '$', '(', '`', '"', '<']).strip_suffix('=')?;
        Some(trailing_name(before)).filter(|name| !name.is_empty())
    };
    let captures = code.syntax.statements.iter().filter(|it| it.is_captured && it.followed_by != "|");
    let mut copies = captures.filter(|it| it.program() != "jq" && stdin::is_drained_by_statement(it));
    let start =
        |copy: &Statement| Some(copy.words.first().or(copy.redirections.first().map(|(_, file)| file))?.span.start);
    // The parser does not look inside backticks.
    let captured = copies.next().and_then(start).or_else(|| code.text.find("`cat`")).and_then(assigned_before);
    let assignments = |name: &str| assigned_values(&code.text, name).count();
    if let Some(name) = captured {
        return (assignments(name) == 1).then_some(name);
    }
    let read = code.syntax.unconditional_statements().find(|it| it.program() == "read" && !it.has_own_input())?;
    read.operands().last()?.bare().filter(|name| assignments(name) == 0)
}
