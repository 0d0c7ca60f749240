//! A file that Claude Code cannot use.

use std::ops::Range;

use serde_json::Value;

use crate::lint::context::Context;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Location;
use crate::settings::detail::ProblemDetail;
use crate::settings::document::{Edit, trailing_commas_and_comments};
use crate::settings::problem::ProblemKind;

pub const RULE: Rule = Rule {
    code: "CCH006",
    name: "rejected-file",
    explanation: "Claude Code skips a whole settings file, permissions included, when it is not strict JSON or when \
        any known setting has a value of the wrong type. Under `claude -p` it reports that on stderr, and carries on. A managed file \
        that cannot be parsed stops Claude Code from starting.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"cleanupPeriodDays": "30", "hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"cleanupPeriodDays": 30, "hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let problems = context.problems(|kind| matches!(kind, ProblemKind::File | ProblemKind::Setting));
    let findings = problems.map(|problem| {
        let (finding, location) = (Finding::of_problem(Severity::Error, problem), problem.location());
        if problem.kind == ProblemKind::Setting {
            return finding
                .with_help("correct the value, or remove the setting")
                .with_fix(Safety::Unsafe, unquoted(location));
        }
        let (commas, comments) = trailing_commas_and_comments(location.source());
        // Removing a comment loses the user's own text, so that fix is unsafe.
        let safety = if comments.is_empty() { Safety::Safe } else { Safety::Unsafe };
        let comments = comments.into_iter().map(|comment| with_indent(comment, location.source()));
        let help = match problem.detail {
            ProblemDetail::InvalidEscape => r"in a JSON string, write each `\` as `\\`",
            ProblemDetail::Unreadable => "make it a regular file of JSON that you may read",
            ProblemDetail::WrongEncoding => "convert the file",
            _ if commas.is_empty() && safety == Safety::Safe => {
                "correct the JSON here, or at the end of the line before"
            }
            _ => "write strict JSON, with no comments or trailing commas",
        };
        finding
            .with_help(help)
            .with_fix(safety, commas.into_iter().chain(comments).map(|span| Edit { span, text: String::new() }))
    });
    let unchecked = context.problems(|kind| *kind == ProblemKind::Unchecked);
    let unchecked = unchecked.map(|problem| {
        Finding::of_problem(Severity::Warning, problem).with_help("make it smaller, to have it checked")
    });
    findings.chain(unchecked).collect()
}

/// Removes the quotes from a number or a boolean that is written as a string.
fn unquoted(location: &Location) -> Option<Edit> {
    let meant: Value = location.node().value.as_str()?.parse().ok()?;
    (meant.is_number() || meant.is_boolean()).then(|| location.replace_with(meant))
}

/// Extends a comment's span over the blanks before it, and over the whole line if nothing else is on it.
fn with_indent(comment: Range<usize>, source: &str) -> Range<usize> {
    let before = source[..comment.start].trim_end_matches([' ', '\t']);
    let line_end = ["\r\n", "\n"].into_iter().find(|end| source[comment.end..].starts_with(end));
    before.len()..comment.end + line_end.filter(|_| before.is_empty() || before.ends_with('\n')).map_or(0, str::len)
}
