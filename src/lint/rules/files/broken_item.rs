//! A plugin, skill, command, agent or MCP server that does not load as written.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::detail::ProblemDetail;
use crate::settings::problem::ProblemKind;

pub const RULE: Rule = Rule {
    code: "CCH012",
    name: "broken-item",
    explanation: "Claude Code leaves out an agent, plugin or MCP server whose definition it rejects, and loads a \
        skill with broken frontmatter without any of its fields or hooks, usually without saying so. A plugin is \
        refused whole, hooks included, for one path without `./`, a dependency that is not enabled, or a marketplace \
        that policy forbids. An agent that lists its tools under another key than `tools` gets every tool. What is \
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
        let severity = match problem.detail {
            ProblemDetail::MaybeDeliberate(_) => Severity::Notice,
            _ if problem.kind == ProblemKind::MalformedItem => Severity::Error,
            _ => Severity::Warning,
        };
        Finding::of_problem(severity, problem).with_help(help(problem.detail))
    });
    findings.collect()
}

fn help(detail: ProblemDetail) -> &'static str {
    match detail {
        ProblemDetail::Unreadable => "make it a regular file of a usual size that you may read",
        ProblemDetail::WrongEncoding => "convert the file",
        ProblemDetail::TooComplex => "write it more plainly",
        ProblemDetail::MisplacedSkill => "move it there",
        ProblemDetail::MisplacedServer => "move it to .mcp.json",
        ProblemDetail::MissingServerList => r#"the shape is {"mcpServers": {"NAME": {"command": "…"}}}"#,
        ProblemDetail::MissingTransport => r#"add "type": "http""#,
        ProblemDetail::MissingField => "add that field",
        ProblemDetail::InvalidYaml => {
            "quote a whole value that holds `: `, `*` or quotes, and indent its further lines"
        }
        ProblemDetail::BadFrontmatterFence => "frontmatter opens the file, between two `---` lines",
        ProblemDetail::MissingFile => "restore it, or install the plugin again",
        ProblemDetail::Help(help) | ProblemDetail::MaybeDeliberate(help) => help,
        ProblemDetail::InvalidEscape | ProblemDetail::Other => "correct or remove this entry",
    }
}
