//! A plugin, skill, command, agent or MCP server that does not load as written.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::problem::ProblemKind;

pub(super) const RULE: Rule = Rule {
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
        let is_markdown = problem.location().file().extension().is_some_and(|end| end == "md");
        Finding::of_problem(severity, problem).mended_by(if is_markdown {
            "frontmatter opens the file, between `---` lines; quote a whole value that holds `: `, `*` or quotes"
        } else {
            "correct or remove this entry; MCP servers belong in .mcp.json, and a lost plugin needs installing again"
        })
    });
    findings.collect()
}
