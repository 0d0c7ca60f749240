//! A comparison with a text that the event's field never has.

use crate::analysis::shell::{Statement, Word, WordPart};
use crate::hook::catalogue::CATALOGUE;
use crate::lint::checked::CheckedHook;
use crate::lint::code::lexical::{assigned_values, leading_name, mentions, trailing_name};
use crate::lint::code::{Code, fields};
use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH039",
    name: "never-equal",
    explanation: "Without `-r`, `jq` prints a string in double quotes, so it never equals `Bash` or starts with \
        `git push`. A tool's name has capitals, so it never equals `bash`. A guard with such a test passes every call.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "command -v jq >&2 || exit 0; line=$(jq .tool_input.command); case $line in rm*) exit 2 ;; esac"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "command -v jq >&2 || exit 0; line=$(jq -r .tool_input.command); case $line in rm*) exit 2 ;; esac"}
]}]}}"#,
    )],
    check,
};

const STRING_FIELDS: &[&str] =
    &[".tool_name", ".tool_input.command", ".tool_input.file_path", ".hook_event_name", ".prompt"];
const SIGNS_OF_CASE_FOLDING: &[&str] = &["lower", "Lower", "casefold", "downcase", "nocasematch", ",,}", "A-Z", ":l}"];
const MAX_FILTERS: usize = 64;

struct Mismatch {
    at: usize,
    fault: String,
    help: String,
}

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.all_code().filter_map(|(checked, code)| {
        let Mismatch { at, fault, help } = quoted_by_jq(code).or_else(|| miscased_tool(checked, code))?;
        let finding = checked.finding(Severity::Warning, format!("{} {fault}", code.place(context, at)));
        Some(finding.with_consequence("the two are never equal").with_help(help))
    });
    findings.collect()
}

fn quoted_by_jq(code: &Code<'_>) -> Option<Mismatch> {
    let statements = &code.syntax.statements;
    statements.iter().filter(|it| captures_quoted_string(it)).take(MAX_FILTERS).find_map(|jq| {
        let (before, capture) = code.text.get(..jq.at)?.rsplit_once("$(")?;
        let name = trailing_name(before.trim_end_matches('"').strip_suffix('=')?);
        if name.is_empty() || capture.contains('\n') || assigned_values(&code.text, name).count() != 1 {
            return None;
        }
        let mut compared = (0..statements.len()).filter_map(|index| compared_text(&statements[index..], name));
        let (at, _) = compared.find(|(_, text)| text != "null" && text.starts_with(starts_plain_text))?;
        // The text is not quoted, since it may be a password.
        let fault = format!("compares plain text with {}, which has the quotes of JSON around it", quote(name));
        Some(Mismatch { at, fault, help: "give `jq` the option `-r`".to_owned() })
    })
}

fn starts_plain_text(first: char) -> bool {
    first.is_alphanumeric() || "./".contains(first)
}

fn captures_quoted_string(statement: &Statement) -> bool {
    let ("jq", [filter]) = (statement.program(), statement.operands()) else { return false };
    let filter = filter.text();
    let path = filter.split("//").next().unwrap_or_default().trim();
    statement.is_captured && statement.followed_by != "|" && !filter.contains('|') && STRING_FIELDS.contains(&path)
}

/// If the first statement compares the start of the variable `name` with a text, its offset and that text.
fn compared_text(statements: &[Statement], name: &str) -> Option<(usize, String)> {
    let is_variable = |word: &Word| {
        let mut parts = word.parts.iter().filter(|part| !matches!(part, WordPart::Text(text, _) if text.is_empty()));
        matches!((parts.next(), parts.next()), (Some(WordPart::Variable(used, _)), None) if used == name)
    };
    let (statement, later) = statements.split_first()?;
    let text = match (statement.program(), statement.operands()) {
        ("case", [subject, _, patterns @ ..]) if is_variable(subject) => {
            patterns.first().or_else(|| later.first()?.words.first())?.text()
        }
        _ => statement.words.windows(3).filter(|words| is_variable(&words[0])).find_map(|words| {
            match words[1].bare()? {
                "=" | "==" | "!=" => Some(words[2].text()),
                "=~" => words[2].text().strip_prefix('^').filter(|rest| !rest.starts_with('.')).map(str::to_owned),
                _ => None,
            }
        })?,
    };
    Some((statement.at, text))
}

fn miscased_tool(checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Mismatch> {
    let mut uses = ["tool_name", "TOOL_NAME", "toolName"]
        .into_iter()
        .flat_map(|name| mentions(&code.text, name).map(move |at| (at, &code.text[at + name.len()..])));
    let (at, written, tool) = uses.find_map(|(at, after)| {
        let after = after.trim_start_matches(['"', '\'', ')', ']', '}', ' ']);
        let mut operators = ["===", "!==", "==", "!="].into_iter().chain(code.is_shell().then_some("= "));
        let operand = operators.find_map(|operator| after.strip_prefix(operator))?.trim_start();
        let written = leading_name(operand.strip_prefix(['"', '\''])?);
        let tool = CATALOGUE.tool_names().find(|tool| tool.eq_ignore_ascii_case(written) && *tool != written)?;
        operand[1 + written.len()..].starts_with(['"', '\'']).then_some((at, written, tool))
    })?;
    // Code that has both spellings also serves another program.
    let is_deliberate = SIGNS_OF_CASE_FOLDING.iter().any(|sign| code.text.contains(sign))
        || mentions(&code.text, tool).next().is_some();
    let reads_name = || fields::reads(code).iter().any(|(_, field)| field == "tool_name");
    (checked.event.matches_tools() && !is_deliberate && reads_name()).then(|| Mismatch {
        at,
        fault: format!("compares the tool's name with {}", quote(written)),
        help: format!("write `{tool}`"),
    })
}
