//! The fields that a hook's code takes from the event.

use std::ops::Range;

use super::language::Language;
use super::literal::{is_name_character, leading_name};
use super::source::Code;
use crate::analysis::shell::{Statement, Word, WordPart};

const MAX_READS: usize = 64;
const PYTHON_LOADS: [&str; 2] = ["json.load(sys.stdin)", "json.loads(sys.stdin.read())"];
const NODE_LOADS: [&str; 5] = [
    "JSON.parse(readFileSync(0",
    "JSON.parse(fs.readFileSync(0",
    "JSON.parse(require('fs').readFileSync(0",
    "JSON.parse(require(\"fs\").readFileSync(0",
    "await Bun.stdin.json()",
];

/// The offset and name of each field that is certainly read from the event.
pub fn reads(code: &Code<'_>) -> Vec<(usize, String)> {
    match code.language {
        Language::Python => in_python(&code.text).unwrap_or_default(),
        Language::Node => in_node(&code.text).unwrap_or_default(),
        Language::Sh | Language::OtherShell => in_jq(code),
    }
}

/// The fields that are taken straight from `tool_input`, in any language.
pub fn reads_of_input(text: &str) -> impl Iterator<Item = (usize, &str)> {
    mentions(text, "tool_input").take(MAX_READS).filter_map(|at| {
        let after = text[at + "tool_input".len()..].trim_start_matches(['"', '\'', ']', ')', ',', ' ', '{', '}', '?']);
        let key = [".get(", ".", "["].iter().find_map(|lookup| after.strip_prefix(lookup))?;
        Some((at, leading_name(key.trim_start_matches(['"', '\'']))))
    })
}

fn in_jq(code: &Code<'_>) -> Vec<(usize, String)> {
    let statements = &code.syntax.statements;
    let holder = variable_holding(&code.text, &["$(cat)", "\"$(cat)\""]);
    let is_holder = |word: &Word| {
        word.parts.iter().any(|part| matches!(part, WordPart::Variable(name, _) if Some(&**name) == holder))
    };
    let gets_event = |index: usize, jq: &Statement| match index.checked_sub(1).map(|before| &statements[before]) {
        Some(feeder) if jq.preceded_by == "|" => {
            matches!(feeder.program(), "echo" | "printf") && feeder.words.last().is_some_and(is_holder)
        }
        _ if jq.has_own_input() => jq.redirections.iter().any(|(operator, word)| *operator == "<<<" && is_holder(word)),
        // In a function or a loop, stdin may be anything.
        _ => code.syntax.unconditional_statements().any(|statement| statement.at == jq.at),
    };
    let filters = statements.iter().enumerate().filter(|(_, it)| it.program() == "jq").take(MAX_READS);
    filters.filter(|(index, jq)| gets_event(*index, jq)).filter_map(|(_, jq)| Some((jq.at, only_field(jq)?))).collect()
}

/// The top-level field that a filter such as `.name.more // empty` reads.
fn only_field(jq: &Statement) -> Option<String> {
    let mut operands = jq.operands().iter().map(Word::text).filter(|it| !matches!(it.as_str(), "-r" | "-c" | "-e"));
    let (Some(filter), None) = (operands.next(), operands.next()) else { return None };
    let path = filter.trim().strip_prefix('.').filter(|path| !path.contains(" .") && !path.contains("/."))?;
    Some(leading_name(path).to_owned())
}

fn in_python(text: &str) -> Option<Vec<(usize, String)>> {
    let holder = variable_holding(text, &PYTHON_LOADS)?;
    let mut reads = python_lookups(text, 0..text.len(), holder);
    for (parameter, body) in functions_given(text, holder).filter(|(parameter, _)| *parameter != holder) {
        if bindings(&text[body.clone()], parameter) == 0 {
            reads.extend(python_lookups(text, body, parameter));
        }
    }
    Some(reads)
}

fn python_lookups(text: &str, within: Range<usize>, variable: &str) -> Vec<(usize, String)> {
    let reads = mentions(&text[within.clone()], variable).map(|at| within.start + at).filter_map(|at| {
        let after = &text[at + variable.len()..];
        let key = after.strip_prefix(".get(").or(after.strip_prefix('['))?.strip_prefix(['"', '\''])?;
        Some((at, key.split(['"', '\'']).next()?.to_owned()))
    });
    reads.take(MAX_READS).collect()
}

/// The first parameter and the body of each Python function that is always given `variable` there.
fn functions_given<'a>(text: &'a str, variable: &str) -> impl Iterator<Item = (&'a str, Range<usize>)> {
    text.match_indices("\ndef ").take(MAX_READS).filter_map(move |(at, keyword)| {
        let name_at = at + keyword.len();
        let name = Some(leading_name(&text[name_at..])).filter(|name| !name.is_empty())?;
        let first_argument = |at: usize| text[at + name.len()..].strip_prefix('(').map(leading_name);
        let is_given = |at: usize| {
            first_argument(at) == Some(variable) && text[at + name.len() + 1 + variable.len()..].starts_with([')', ','])
        };
        let calls: Vec<_> = mentions(text, name).filter(|&at| at != name_at).collect();
        let parameter = first_argument(name_at)
            .filter(|it| !it.is_empty() && !calls.is_empty() && calls.into_iter().all(is_given))?;
        let start = name_at + text[name_at..].find('\n')?;
        let lines = text[start..].split_inclusive('\n').take_while(|line| line.starts_with(char::is_whitespace));
        Some((parameter, start..start + lines.map(str::len).sum::<usize>()))
    })
}

/// The keys that JavaScript takes from `source` by destructuring, as in `const { a, b: c } = source;`.
pub(super) fn destructured<'a>(text: &'a str, source: &str) -> Vec<(usize, &'a str)> {
    let keys_at = |at: usize| {
        let is_whole =
            text[at + source.len()..].trim_start_matches(' ').chars().next().is_none_or(|it| ";\n\r".contains(it));
        let pattern = text[..at].trim_end().strip_suffix('=')?.trim_end().strip_suffix('}').filter(|_| is_whole)?;
        let (before, members) = pattern.rsplit_once('{').filter(|(_, members)| !members.contains(['}', '=', '(']))?;
        let is_declared = ["const", "let", "var"].iter().any(|word| before.trim_end().ends_with(word));
        let keys = members.split(',').map(|member| leading_name(member.trim_start())).filter(|key| !key.is_empty());
        is_declared.then(|| keys.map(move |key| (at, key)))
    };
    mentions(text, source).take(MAX_READS).filter_map(keys_at).flatten().collect()
}

fn in_node(text: &str) -> Option<Vec<(usize, String)>> {
    let holder = variable_holding(text, &NODE_LOADS).or_else(|| {
        // The chunks of stdin are added up in a variable, which is then parsed.
        let (before, _) = text[text.find("process.stdin")?..].split_once("+=")?;
        variable_holding(text, &[&format!("JSON.parse({})", trailing_name(before)?)])
    })?;
    let reads = mentions(text, holder).filter(|at| !text[..*at].ends_with('.')).filter_map(|at| {
        let key = text[at + holder.len()..].trim_start_matches('?').strip_prefix('.')?;
        Some((at, leading_name(key).to_owned()))
    });
    let taken_apart = destructured(text, holder).into_iter().map(|(at, key)| (at, key.to_owned()));
    Some(reads.chain(taken_apart).take(MAX_READS).collect())
}

/// The variable that is assigned one of `sources`, and nothing else.
fn variable_holding<'a>(text: &'a str, sources: &[&str]) -> Option<&'a str> {
    let mut assigned = sources.iter().filter_map(|source| text[..text.find(source)?].trim_end().strip_suffix('='));
    let name = trailing_name(assigned.next()?)?;
    let same_named_parameters = functions_given(text, name).filter(|(parameter, _)| *parameter == name).count();
    (bindings(text, name) == 1 + same_named_parameters).then_some(name)
}

fn trailing_name(text: &str) -> Option<&str> {
    text.trim_end().rsplit(|character| !is_name_character(character)).next().filter(|name| !name.is_empty())
}

/// How often the name is given a value.
fn bindings(text: &str, name: &str) -> usize {
    let is_bound = |at: &usize| {
        let after = text[at + name.len()..].trim_start_matches(' ');
        let line = text[..*at].rsplit('\n').next().unwrap_or_default().trim_start();
        after.starts_with('=') || after.starts_with("in ") || line.starts_with("def ")
    };
    mentions(text, name).take(4 * MAX_READS).filter(is_bound).count()
}

fn mentions(text: &str, name: &str) -> impl Iterator<Item = usize> {
    let is_whole = move |at: &usize| {
        !text[..*at].ends_with(is_name_character) && !text[at + name.len()..].starts_with(is_name_character)
    };
    text.match_indices(name).map(|(at, _)| at).filter(is_whole)
}
