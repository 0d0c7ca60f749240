//! An allow rule whose wildcard stands where a program takes its options.

use super::fault;
use crate::analysis::condition::Condition;
use crate::analysis::permission::{List, PermissionRule};
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH055",
    name: "wide-allow",
    explanation: "A `*` matches any text, spaces included. Before the subcommand it therefore also matches options, and \
        some of those run other programs: `Bash(git * main)` allows `git -c core.pager=… log main`. Claude Code warns \
        of such a rule, and applies it.",
    example_profile: Profile::Default,
    bad: &[(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(git * main)"]}}"#)],
    good: &[(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(git switch main)"]}}"#)],
    check,
};

#[rustfmt::skip]
const HAVE_SUBCOMMANDS: &[&str] = &[
    "apt", "aws", "az", "brew", "bun", "bundle", "cargo", "composer", "deno", "docker", "dotnet", "gcloud", "gh", "git",
    "go", "gradle", "helm", "hg", "jj", "kubectl", "make", "mvn", "npm", "pip", "pip3", "pnpm", "podman", "poetry",
    "systemctl", "terraform", "uv", "yarn",
];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.permissions.iter().filter(|rule| is_wide(rule)).map(|rule| {
        let message = format!("{} has a wildcard before the subcommand", fault::subject(rule));
        Finding::new(Severity::Warning, rule.node.location(), message)
            .with_consequence("it allows any options there, and some run other programs")
            .with_help("put the exact text in place of that `*`, in one rule for each choice")
    });
    findings.collect()
}

/// Whether an allow rule has a wildcard among its program's first options, and a plain word after that.
fn is_wide(rule: &PermissionRule<'_>) -> bool {
    let Condition { tool: "Bash", specifier: Some(specifier) } = rule.condition() else { return false };
    let mut words = specifier.split_whitespace();
    let has_subcommands = words.next().is_some_and(|program| HAVE_SUBCOMMANDS.contains(&program));
    let has_early_wildcard = words
        .find(|word| !word.starts_with('-') || word.contains('*'))
        .is_some_and(|word| word.starts_with(['*', '-']))
        && words.find(|word| !word.starts_with('-')).is_some_and(|word| !word.contains('*'));
    // The wildcard of these rules matches nothing at all.
    let is_dead = specifier.ends_with(":*") || specifier.contains(['|', '&', ';', '>']);
    rule.list == List::Allow && has_subcommands && has_early_wildcard && !is_dead
}
