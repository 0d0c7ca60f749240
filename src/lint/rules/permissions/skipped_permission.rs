//! A permission rule that Claude Code skips.

use super::fault::{self, Advice, Certainty, Fault};
use crate::analysis::condition::Condition;
use crate::analysis::permission::{PermissionRule, SkipReason};
use crate::hook::catalogue::CATALOGUE;
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule};

pub const RULE: Rule = Rule {
    code: "CCH052",
    name: "skipped-permission",
    explanation: "A permission rule is `Tool` or `Tool(specifier)`, with the tool's name in its own case. Claude Code \
        skips an entry that it cannot read, and applies the rest of the file. A call that a skipped deny rule was \
        meant to stop then runs.",
    example_profile: Profile::Default,
    bad: &[(".claude/settings.json", r#"{"permissions": {"deny": ["bash(git push *)"]}}"#)],
    good: &[(".claude/settings.json", r#"{"permissions": {"deny": ["Bash(git push *)"]}}"#)],
    check,
};

const FORMS: &str = "write one `Tool` or `Tool(specifier)` as a string, such as `Bash(git push *)`";

fn check(context: &Context<'_>) -> Vec<Finding> {
    fault::report(context, diagnose)
}

fn diagnose(rule: &PermissionRule<'_>) -> Option<Fault> {
    let (text, Condition { tool, specifier }) = (rule.text, rule.condition());
    let specifier = specifier.unwrap_or_default();
    let (certainty, cause, advice) = match rule.skip_reason()? {
        SkipReason::NotText => (Certainty::Certain, "it is not a string", Advice::text(FORMS)),
        SkipReason::Empty => (Certainty::Possible, "it is empty", Advice::text("remove it")),
        SkipReason::LowerCaseTool | SkipReason::Malformed if is_comment(text) => {
            (Certainty::Possible, "it is not a rule", Advice::text("remove it"))
        }
        SkipReason::Malformed => (Certainty::Certain, "it does not end at its closing parenthesis", closed(text)),
        SkipReason::EmptySpecifier => {
            (Certainty::Certain, "it has nothing to match in its parentheses", Advice::Write(tool.to_owned()))
        }
        SkipReason::LowerCaseTool => {
            (Certainty::Certain, "a tool's name starts with a capital", capitalised(text, tool))
        }
        SkipReason::WildcardTool => {
            let advice = match tool.strip_suffix(":*").filter(|name| CATALOGUE.tool_names().any(|known| known == *name))
            {
                Some(name) => Advice::Write(name.to_owned()),
                None => Advice::text("name each tool, or each MCP server as `mcp__SERVER`"),
            };
            (Certainty::Certain, "an allow rule cannot select tools or servers with `*`", advice)
        }
        SkipReason::McpSpecifier if matches!(specifier, "" | ":*") => {
            (Certainty::Certain, "an MCP tool takes no pattern", Advice::Write(tool.to_owned()))
        }
        SkipReason::McpSpecifier => {
            (Certainty::Certain, "an MCP tool takes no pattern", Advice::text("write `mcp__SERVER__TOOL` alone"))
        }
        SkipReason::PrefixOnPath => {
            let advice = match specifier.strip_suffix(":*") {
                Some("") => Advice::Write(tool.to_owned()),
                Some(path) => Advice::Write(format!("{tool}({path})")),
                None => Advice::text("write a path, with `*` and `**` as its wildcards"),
            };
            (Certainty::Certain, "`:*` is for Bash rules only", advice)
        }
        SkipReason::NoDomain => (Certainty::Certain, "WebFetch takes `domain:` and a host", with_domain(specifier)),
        SkipReason::SearchWildcard => {
            (Certainty::Certain, "WebSearch takes no wildcard", Advice::text("write `WebSearch` alone"))
        }
    };
    Some(Fault::new(certainty, format!("is skipped, because {cause}"), advice))
}

/// JSON has no comments, so people put headings among their rules.
pub fn is_comment(text: &str) -> bool {
    text.trim_start().starts_with(['#', '/', '-', '=', '_'])
}

fn closed(text: &str) -> Advice {
    let trimmed = text.trim().trim_end_matches([',', ';']);
    match (trimmed.matches('(').count(), trimmed.matches(')').count()) {
        (1.., _) if trimmed != text && trimmed.ends_with(')') => Advice::Write(trimmed.to_owned()),
        (opened, closed) if opened == closed + 1 => Advice::Write(format!("{trimmed})")),
        _ => Advice::text(FORMS),
    }
}

fn capitalised(text: &str, tool: &str) -> Advice {
    match CATALOGUE.tool_names().find(|known| known.eq_ignore_ascii_case(tool.trim())) {
        Some(known) => Advice::Write(text.replacen(tool, known, 1)),
        None => Advice::text(FORMS),
    }
}

fn with_domain(specifier: &str) -> Advice {
    let address = specifier.trim_start_matches("domain:").trim_start_matches("url:");
    let host = address.rsplit("://").next().unwrap_or_default().split(['/', ':']).next().unwrap_or_default();
    match host {
        "" | "*" => Advice::Write("WebFetch".to_owned()),
        _ => Advice::Write(format!("WebFetch(domain:{host})")),
    }
}
