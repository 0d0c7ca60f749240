//! The variables that a hook's code reads and sets.

use super::language::Language;
use super::lexical::{is_name_character, leading_name};
use super::script::{ScriptFacts, ValueOrigin};
use super::source::Code;
use crate::analysis::shell::Statement;

pub struct VariableRead<'a> {
    pub at: usize,
    pub name: &'a str,
    /// Whether a non-empty default is used when the variable is unset.
    pub has_default: bool,
}

const PYTHON_READERS: &[&str] = &["environ.get(", "getenv(", "environ["];
const NODE_READERS: &[&str] = &["process.env.", "process.env[", "Bun.env.", "Deno.env.get("];

pub fn reads<'a>(code: &'a Code<'_>) -> Vec<VariableRead<'a>> {
    if code.is_shell() {
        let reads = code.syntax.expansions.iter().map(|used| {
            let modifier = code.text.get(used.modifier.clone()).unwrap_or_default().trim_start_matches(':');
            let default = modifier.strip_prefix(['-', '=', '+']).unwrap_or_default();
            VariableRead { at: used.span.start, name: &used.name, has_default: default.contains(char::is_alphanumeric) }
        });
        return reads.collect();
    }
    let readers = if code.language == Language::Python { PYTHON_READERS } else { NODE_READERS };
    let reads = readers.iter().flat_map(|reader| code.text.match_indices(reader)).filter_map(|(at, reader)| {
        let rest = &code.text[at + reader.len()..];
        let rest = if reader.ends_with('.') { rest } else { rest.strip_prefix(['"', '\''])? };
        let (name, after) = rest.split_at(leading_name(rest).len());
        let after = after[..after.floor_char_boundary(80)].trim_start_matches(['"', '\'', ']', ')', ' ']);
        let default = [",", "||", "??", "or "].iter().find_map(|operator| after.strip_prefix(operator));
        let default = default.and_then(|default| default.split([')', ';', '\n']).next()).unwrap_or_default();
        let is_assigned = after.starts_with('=') && !after.starts_with("==");
        (!is_assigned).then(|| VariableRead { at, name, has_default: default.contains(char::is_alphanumeric) })
    });
    let first_argument = if code.language == Language::Python { "sys.argv[1]" } else { "process.argv[2]" };
    let is_counted = ["len(sys.argv)", "argv.length"].iter().any(|count| code.text.contains(count));
    let is_used_whole = code.text.split("process.env").skip(1).any(|after| !after.starts_with(['.', '[']));
    let taken_apart = if is_used_whole { code.with_facts(taken_from_env) } else { Vec::new() };
    let without_default = |at: usize| {
        let (name, after) = code.text[at..].split_at(leading_name(&code.text[at..]).len());
        (!after.trim_start().starts_with('=')).then_some(VariableRead { at, name, has_default: false })
    };
    reads
        .chain(taken_apart.into_iter().filter_map(without_default))
        .chain(code.text.find(first_argument).map(|at| VariableRead { at, name: "1", has_default: is_counted }))
        .collect()
}

/// The offsets of the keys in `const { A, B: b } = process.env`.
fn taken_from_env(facts: &ScriptFacts<'_>) -> Vec<usize> {
    let keys = facts.bindings.iter().filter_map(|(_, origin)| match origin {
        ValueOrigin::Member([process, _, env], keys) if (process.text, env.text) == ("process", "env") => {
            Some(keys[0].at)
        }
        _ => None,
    });
    keys.collect()
}

/// Whether the name appears other than where it is read, as in an assignment, `read NAME` or `for NAME in`.
pub fn may_set(code: &Code<'_>, name: &str) -> bool {
    code.text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&code.text[..at], &code.text[at + name.len()..]);
        if before.ends_with(is_name_character) || after.starts_with(is_name_character) {
            false
        } else if code.is_shell() {
            !before.ends_with(['$', '{', '#', '.', '"', '\'', '[']) || after.starts_with(":=") || after.starts_with('=')
        } else {
            let after = after.trim_start_matches(['"', '\'', ']', ' ']);
            let is_member = before.ends_with(['"', '\'', '.']);
            is_member && after.starts_with('=') && !after.starts_with("==")
                || before.trim_end_matches(['"', '\'']).ends_with("setdefault(")
        }
    })
}

/// Whether the code gets variables from other code that lint cannot see.
pub fn imports_variables(code: &Code<'_>) -> bool {
    let is_import = |statement: &Statement| matches!(statement.program(), "." | "source" | "eval");
    code.syntax.statements.iter().any(is_import) || code.text.contains("dotenv")
}
