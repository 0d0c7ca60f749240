//! An allow rule that a deny or ask rule always wins over.

use super::fault;
use crate::analysis::permission::{List, PermissionRule, Reach};
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH054",
    name: "overridden-allow",
    explanation: "Claude Code tries the deny rules of all settings files first, then the ask rules, and only then the \
        allow rules. Neither a narrower pattern nor a file of higher precedence makes an exception to a deny or ask rule.",
    example_profile: Profile::Default,
    bad: &[
        ("~/.claude/settings.json", r#"{"permissions": {"ask": ["Bash(git *)"]}}"#),
        (".claude/settings.json", r#"{"permissions": {"allow": ["Bash(git status *)"]}}"#),
    ],
    good: &[
        ("~/.claude/settings.json", r#"{"permissions": {"ask": ["Bash(git push *)"]}}"#),
        (".claude/settings.json", r#"{"permissions": {"allow": ["Bash(git status *)"]}}"#),
    ],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let reach = |rule: &PermissionRule<'_>| Reach::of(rule.text, rule, context.setup);
    let (allows, restrictions): (Vec<_>, Vec<_>) =
        fault::compared_rules(context).partition(|rule| rule.list == List::Allow);
    // A pattern that starts with `!` takes files out of the rules before it, which is not modelled.
    let negated: Vec<_> =
        restrictions.iter().filter(|rule| rule.text.contains("(!")).map(|rule| rule.condition().tool).collect();
    let mut restrictions: Vec<_> = restrictions
        .into_iter()
        .filter(|rule| !negated.contains(&rule.condition().tool))
        .map(|rule| (rule, reach(rule)))
        .collect();
    restrictions.sort_by_key(|(rule, _)| std::cmp::Reverse(rule.list));
    let findings = allows.into_iter().filter_map(|allow| {
        let allowed = reach(allow);
        let (winner, _) = restrictions.iter().find(|(_, restricted)| restricted.covers(&allowed))?;
        let place = context.short_place(&winner.node.location());
        let message = format!("{} loses to {} at {place}", fault::subject(allow), fault::subject(winner));
        let consequence = if winner.list == List::Deny { "the calls are refused" } else { "Claude Code still asks" };
        let help = format!("remove it, or narrow the {} rule", winner.list.key());
        Some(
            Finding::new(Severity::Warning, allow.node.location(), message)
                .with_consequence(consequence)
                .with_help(help),
        )
    });
    findings.collect()
}
