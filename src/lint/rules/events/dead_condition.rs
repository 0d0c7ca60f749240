//! An `if` rule that no call can satisfy.

use std::collections::HashSet;

use crate::analysis::condition::{self, Condition, Operand, command, habits};
use crate::hook::catalogue::{self, CATALOGUE};
use crate::hook::matcher::Matcher;
use crate::lint::checked::CheckedHook;
use crate::lint::context::{Context, MatcherGroup, nearest, quote};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::text::tool_name::ToolName;

pub const RULE: Rule = Rule {
    code: "CCH046",
    name: "dead-condition",
    explanation: "`if` holds exactly one permission rule, `Tool` or `Tool(specifier)`, and is tested after the \
        matcher, on tool events only. It is not a list, expression or regular expression. A Bash rule is tried \
        on each simple command of a line, and a path rule has no braces. Claude Code does not validate it.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "if": "git push *"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "if": "Bash(git push *)"}
]}]}}"#,
    )],
    check,
};

const ONE_EACH: &str = "repeat the handler, with one rule in each";

/// Why a rule never holds.
struct DeadCondition {
    severity: Severity,
    complaint: String,
    help: String,
    /// The rule that was probably meant.
    meant: Option<String>,
}

fn dead(severity: Severity, complaint: impl Into<String>, help: impl Into<String>) -> Option<DeadCondition> {
    Some(DeadCondition { severity, complaint: complaint.into(), help: help.into(), meant: None })
}

fn check(context: &Context<'_>) -> Vec<Finding> {
    let covered: HashSet<_> = context
        .hooks
        .iter()
        .filter_map(|checked| Some((checked.hook.event(), Condition::parse(checked.hook.handler().condition()?).tool)))
        .collect();
    let mut findings = Vec::new();
    for (group, checked) in context.groups.iter().flat_map(|group| std::iter::repeat(group).zip(&group.hooks)) {
        let Some(rule) = checked.hook.handler().condition() else { continue };
        let finding = match check_rule(rule, group, context) {
            Some(DeadCondition { severity, complaint, help, meant }) => {
                let consequence =
                    if checked.is_guard { "never runs, and lets every call through" } else { "never runs" };
                let finding =
                    Finding::new(severity, checked.field("if"), format!("`if` rule {} {complaint}", quote(rule)));
                let edit = meant.map(|meant| checked.field("if").replace_with(meant));
                Some(finding.with_consequence(consequence).with_help(help).with_fix(Safety::Unsafe, edit))
            }
            None if covered.contains(&(checked.hook.event(), "Write")) => None,
            None => misses_write(rule, checked, group),
        };
        findings.extend(finding.map(|finding| finding.about(checked.index)));
    }
    findings
}

/// In `permissions`, an Edit rule covers Write too, so people expect the same here.
fn misses_write(rule: &str, checked: &CheckedHook<'_>, group: &MatcherGroup<'_>) -> Option<Finding> {
    let names_write = matches!(&group.matcher, Matcher::Names(names) if names.contains(&"Write"));
    (names_write && Condition::parse(rule).tool == "Edit").then(|| {
        Finding::new(Severity::Warning, checked.field("if"), format!("`if` rule {} covers Edit only", quote(rule)))
            .with_consequence("never runs for Write, which the matcher names")
            .with_help("repeat the handler with a `Write(…)` rule")
    })
}

fn check_rule(rule: &str, group: &MatcherGroup<'_>, context: &Context<'_>) -> Option<DeadCondition> {
    if !condition::is_evaluated_on(group.event) {
        return dead(
            Severity::Error,
            format!("is on {}, which is about no tool call", group.event.name),
            "remove `if`, and test in the handler",
        );
    }
    let condition = Condition::parse(rule);
    let tool = condition.tool;
    if !CATALOGUE.tool_names().any(|known| known == tool) && !catalogue::is_mcp_tool_name(tool) {
        return check_tool(rule, tool);
    }
    // A matcher that is invalid has a finding of its own.
    if !matches!(group.matcher, Matcher::Invalid(_))
        && tool != "Monitor"
        && group.matcher.matches_tool(tool) == Some(false)
    {
        return dead(
            Severity::Error,
            "names a tool that the matcher leaves out",
            format!("add {} to the matcher, or change the rule", quote(tool)),
        );
    }
    check_specifier(condition.specifier?, condition.operand(), context)
}

fn check_tool(rule: &str, tool: &str) -> Option<DeadCondition> {
    let near = nearest(tool.trim(), CATALOGUE.tool_names()).map(|(near, _)| near);
    let is_name = tool.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let trimmed = Condition::parse(rule.trim());
    if let Some(real) = CATALOGUE.tool_names().find(|real| real.eq_ignore_ascii_case(trimmed.tool.trim())) {
        let meant = trimmed.specifier.map_or_else(|| real.to_owned(), |specifier| format!("{real}({specifier})"));
        let dead = dead(Severity::Error, "names no tool", format!("case and spaces count: write {}", quote(&meant)))?;
        Some(DeadCondition { meant: Some(meant), ..dead })
    } else if ToolName::new(tool).is_mcp() {
        dead(
            Severity::Error,
            "is not the whole name of an MCP tool",
            "select a server's tools in the matcher, with `mcp__SERVER__.*`",
        )
    } else if CATALOGUE.retired_tools.iter().any(|retired| retired == tool) {
        // Usually one of a set of handlers, beside those for Edit and Write.
        dead(Severity::Notice, "names a tool that Claude Code no longer has", "remove this handler")
    } else if is_name {
        // Claude Code has tools that it does not publish.
        dead(
            Severity::Warning,
            "names no known tool",
            format!("write `Tool(specifier)`; the nearest tool is `{}`", near?),
        )
    } else {
        dead(
            Severity::Error,
            "is not a permission rule",
            "write one `Tool` or `Tool(specifier)`, such as `Bash(git push *)`",
        )
    }
}

fn check_specifier(specifier: &str, operand: Operand, context: &Context<'_>) -> Option<DeadCondition> {
    if habits::holds_several_rules(specifier) {
        return dead(Severity::Error, "holds several rules, and is read as one pattern", ONE_EACH);
    }
    let is_quoted = habits::has_quotes(specifier);
    match operand {
        Operand::Nothing => dead(
            Severity::Error,
            "has a specifier, which this tool never satisfies",
            "name the tool alone, and test its input in the handler",
        ),
        Operand::Unknown => None,
        _ if habits::looks_like_regex(specifier, operand) => dead(
            Severity::Warning,
            "is read as a glob, not as a regular expression",
            "use `*` for any text, and one handler for each choice",
        ),
        Operand::Command if command::spans_commands(specifier) => {
            dead(Severity::Warning, "spans several commands, but is tried on each alone", ONE_EACH)
        }
        Operand::Command if !is_quoted && specifier.contains(['<', '>']) => {
            dead(Severity::Warning, "has a redirection, which is removed before the test", "match the command alone")
        }
        Operand::Command if specifier.strip_suffix(":*").is_some_and(|prefix| !is_quoted && prefix.contains('*')) => {
            dead(Severity::Warning, "ends in `:*`, which makes its other `*` literal", "end it in ` *`")
        }
        Operand::Command if specifier.starts_with('!') => {
            dead(Severity::Warning, "is not negated by its `!`", "remove `if`, and test in the handler")
        }
        Operand::Command if !is_quoted && (habits::has_brace_list(specifier) || specifier.contains("*, ")) => {
            dead(Severity::Warning, "lists choices, and is read as one pattern", ONE_EACH)
        }
        Operand::Command => None,
        Operand::Path(_) if habits::lists_paths(specifier) => {
            dead(Severity::Error, "lists choices, which a path rule cannot", ONE_EACH)
        }
        Operand::Path(_) => {
            let home = context.setup.places().home();
            let is_absolute = !specifier.starts_with("//")
                && home.iter().count() > 2
                && std::path::Path::new(specifier).starts_with(home);
            dead(Severity::Warning, "counts a leading `/` from the project", "start an absolute path with `//`")
                .filter(|_| is_absolute)
        }
    }
}
