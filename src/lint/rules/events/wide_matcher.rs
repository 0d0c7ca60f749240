//! A regular expression that matches more tools than it names.

use crate::hook::catalogue::CATALOGUE;
use crate::hook::matcher::{Matcher, alternatives};
use crate::lint::context::{Context, MatcherGroup, quote};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH045",
    name: "wide-matcher",
    explanation: "A matcher that is a regular expression may match anywhere in the tool's name. `Edit.*` also matches \
        NotebookEdit, which is a notice. An empty alternative or an unanchored `(?!Bash)` matches every \
        tool, and `[Edit|Write]` is a class of letters, which are warnings.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "(?!Bash).*", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "^(?!Bash).*", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let groups = context
        .groups
        .iter()
        .filter(|group| group.event.matches_tools() && matches!(group.matcher, Matcher::Pattern(_)));
    groups.filter_map(|group| Some(check_group(group, group.written?)?.about(group.hooks[0].index))).collect()
}

fn check_group(group: &MatcherGroup<'_>, written: &str) -> Option<Finding> {
    let report = |severity, complaint: &str| {
        Finding::new(severity, group.location.clone(), format!("matcher {} {complaint}", quote(written)))
    };
    let names_a_tool = written.contains("mcp__") || CATALOGUE.tool_names().any(|tool| written.contains(tool));
    if !names_a_tool {
        return None;
    }
    if group.matcher.matches_everything() {
        let is_spelt_out = alternatives(written).iter().any(|alternative| matches!(*alternative, ".*" | ".+"));
        let finding = report(if is_spelt_out { Severity::Notice } else { Severity::Warning }, "matches every tool")
            .with_consequence("runs on every call");
        return Some(match written.starts_with("(?!") {
            true => finding
                .with_help("put `^` before the `(?!`")
                .with_fix(Safety::Unsafe, [group.location.replace_with(format!("^{written}"))]),
            false => finding.with_help("remove the part that fits any name, such as an empty alternative"),
        });
    }
    if written
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
        .is_some_and(|inner| !inner.contains(['[', ']']))
    {
        let finding =
            report(Severity::Warning, "is a class of single letters").with_consequence("runs for unrelated tools");
        return Some(finding.with_help("list the names without brackets, separated by `|`"));
    }
    let anchored = format!("^(?:{written})");
    let from_start = Matcher::new(group.event, Some(&anchored));
    let is_surprise =
        |tool: &&str| group.matcher.matches(tool) == Some(true) && from_start.matches(tool) == Some(false);
    let surprises: Vec<_> = CATALOGUE.tools.iter().map(String::as_str).filter(is_surprise).take(3).collect();
    (!surprises.is_empty()).then(|| {
        report(Severity::Notice, "is not anchored")
            .with_consequence(format!("also runs for {}", surprises.join(", ")))
            .with_help("if that is not meant, write `^(…)$` around it, or use a plain list of names")
    })
}
