//! A plugin, skill, command, agent or MCP server that does not load as written.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Problem;
use crate::settings::problem::ProblemKind;

pub const RULE: Rule = Rule {
    code: "CCH012",
    name: "broken-item",
    explanation: "Claude Code leaves out an agent, plugin or MCP server whose definition it rejects, and loads a \
        skill with broken frontmatter without any of its fields or hooks, mostly without a word. What is \
        only disabled, shadowed or awaiting approval is not reported.",
    example_profile: Profile::Default,
    bad: &[(".claude/agents/reviewer.md", "---\nname: reviewer\n---\nReview the change.\n")],
    good: &[(
        ".claude/agents/reviewer.md",
        "---\nname: reviewer\ndescription: Reviews changes\n---\nReview the change.\n",
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let problems = context.problems(|kind| matches!(kind, ProblemKind::MalformedItem | ProblemKind::IncompleteItem));
    let findings = problems.map(|problem| {
        let severity = if problem.kind == ProblemKind::MalformedItem { Severity::Error } else { Severity::Warning };
        Finding::of_problem(severity, problem).with_help(help(problem))
    });
    findings.collect()
}

fn help(problem: &Problem) -> &'static str {
    let (file, says) = (problem.location().file(), |words| problem.message().contains(words));
    match () {
        _ if says("cannot read") => "make it a regular file of a usual size that you may read",
        _ if says("plain UTF-8") => "convert the file",
        _ if ["brackets open", "levels deep", "times its size"].into_iter().any(says) => "write it more plainly",
        _ if says("SKILL.md") => "move it there",
        _ if says("from a settings file") => "move it to .mcp.json",
        _ if says("has no `mcpServers`") => r#"the shape is {"mcpServers": {"NAME": {"command": "…"}}}"#,
        _ if says("no `type`") => r#"add "type": "http""#,
        _ if says("has no `") => "add that field",
        _ if says("invalid YAML") => "quote a whole value that holds `: `, `*` or quotes, and indent its further lines",
        _ if says("frontmatter") => "frontmatter opens the file, between two `---` lines",
        _ if says("not exist") && !file.ends_with("plugin.json") => "restore it, or install the plugin again",
        _ => "correct or remove this entry",
    }
}
