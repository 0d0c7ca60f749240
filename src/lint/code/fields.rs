//! The fields that a hook's code takes from the event.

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
    let reads = mentions(text, holder).filter_map(|at| {
        let after = &text[at + holder.len()..];
        let key = after.strip_prefix(".get(").or(after.strip_prefix('['))?.strip_prefix(['"', '\''])?;
        Some((at, key.split(['"', '\'']).next()?.to_owned()))
    });
    Some(reads.take(MAX_READS).collect())
}

fn in_node(text: &str) -> Option<Vec<(usize, String)>> {
    let holder = variable_holding(text, &NODE_LOADS)?;
    let reads = mentions(text, holder).filter(|at| !text[..*at].ends_with('.')).filter_map(|at| {
        let key = text[at + holder.len()..].trim_start_matches('?').strip_prefix('.')?;
        Some((at, leading_name(key).to_owned()))
    });
    Some(reads.take(MAX_READS).collect())
}

/// The variable that is assigned one of `sources`, and nothing else.
fn variable_holding<'a>(text: &'a str, sources: &[&str]) -> Option<&'a str> {
    let mut assigned = sources.iter().filter_map(|source| text[..text.find(source)?].trim_end().strip_suffix('='));
    let name = assigned
        .next()?
        .trim_end()
        .rsplit(|character| !is_name_character(character))
        .next()
        .filter(|it| !it.is_empty())?;
    let is_bound = |at: &usize| {
        let after = text[at + name.len()..].trim_start_matches(' ');
        let line = text[..*at].rsplit('\n').next().unwrap_or_default().trim_start();
        after.starts_with('=') || after.starts_with("in ") || line.starts_with("def ")
    };
    (mentions(text, name).take(4 * MAX_READS).filter(is_bound).count() == 1).then_some(name)
}

fn mentions(text: &str, name: &str) -> impl Iterator<Item = usize> {
    let is_whole = move |at: &usize| {
        !text[..*at].ends_with(is_name_character) && !text[at + name.len()..].starts_with(is_name_character)
    };
    text.match_indices(name).map(|(at, _)| at).filter(is_whole)
}
