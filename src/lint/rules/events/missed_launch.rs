//! A hook for the start of a session whose type of handler cannot run that early.

use crate::lint::checked::CheckedHook;
use crate::lint::context::{Context, MatcherGroup};
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Source;

pub const RULE: Rule = Rule {
    code: "CCH049",
    name: "missed-launch",
    explanation: "At launch no MCP server is connected, so Claude Code skips an mcp_tool handler on SessionStart for \
        `startup` and `resume`, and on InstructionsLoaded for `session_start`. A subagent has no \
        SessionStart at all: that hook of an agent fires only when the agent is the session's own.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"SessionStart": [{"matcher": "startup", "hooks": [
  {"type": "mcp_tool", "server": "notes", "tool": "load"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"SessionStart": [{"matcher": "startup", "hooks": [
  {"type": "command", "command": "cat ~/notes.md"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let hooks = context.groups.iter().flat_map(|group| std::iter::repeat(group).zip(&group.hooks));
    let findings = hooks.filter_map(|(group, checked)| {
        Some(before_servers(checked, group).or_else(|| in_subagent(checked, context))?.about(checked.index))
    });
    findings.collect()
}

fn before_servers(checked: &CheckedHook<'_>, group: &MatcherGroup<'_>) -> Option<Finding> {
    let too_early = group.event.values_too_early_for(checked.hook.handler().kind()?);
    let values = group.event.matcher.as_ref()?.values.iter().map(String::as_str);
    let (missed, served): (Vec<_>, Vec<_>) =
        values.filter(|value| group.matcher.matches(value) == Some(true)).partition(|value| too_early.contains(value));
    let (severity, consequence) = match (missed.is_empty(), served.is_empty()) {
        (true, _) => return None,
        (false, true) => (Severity::Error, "never runs".to_owned()),
        (false, false) => (Severity::Warning, format!("never runs on {}", missed.join(" or "))),
    };
    let finding =
        Finding::new(severity, checked.field("type"), "at launch no MCP server is connected for this handler");
    Some(
        finding
            .with_consequence(consequence)
            .with_help("use a command handler, or match only later occasions, such as `compact`"),
    )
}

fn in_subagent(checked: &CheckedHook<'_>, context: &Context<'_>) -> Option<Finding> {
    let is_agents_start = checked.hook.source() == Source::Agent && checked.event.name == "SessionStart";
    (is_agents_start && context.setup.settings().values("agent").next().is_none()).then(|| {
        Finding::new(Severity::Warning, checked.hook.location().clone(), "SessionStart does not fire in a subagent")
            .with_consequence("runs only under `claude --agent`")
            .with_help("use SubagentStart in settings, with the agent's name as the matcher")
    })
}
