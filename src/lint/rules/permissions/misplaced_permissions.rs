//! Permission rules or settings under a key that Claude Code does not read.

use crate::analysis::permission::List;
use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::document::Node;

pub const RULE: Rule = Rule {
    code: "CCH057",
    name: "misplaced-permissions",
    explanation: "Permission rules count only in `allow`, `ask` and `deny`, inside `permissions`. Claude Code ignores \
        keys that it does not know, so a list under any other name, such as `allowedTools` or `ignorePatterns`, or \
        one level too high, has no effect. `defaultMode` and `additionalDirectories` belong there too.",
    example_profile: Profile::Default,
    bad: &[(".claude/settings.json", r#"{"deny": ["Read(.env)"]}"#)],
    good: &[(".claude/settings.json", r#"{"permissions": {"deny": ["Read(.env)"]}}"#)],
    check,
};

/// The names that people give to each list.
const NAMES: [(List, &[&str]); 3] = [
    (List::Allow, &["allow", "allowed", "allowlist", "allowedTools"]),
    (List::Ask, &["ask", "confirm"]),
    (
        List::Deny,
        &["deny", "denied", "denylist", "disallow", "disallowed", "block", "blocked", "disallowedTools", "deniedTools"],
    ),
];
/// Other keys that people put at the top level, each with what to do instead.
const OTHER_KEYS: [(&str, &str); 3] = [
    ("defaultMode", "move it into `permissions`"),
    ("additionalDirectories", "move it into `permissions`"),
    ("ignorePatterns", "write each pattern as `Read(PATTERN)` in `deny`, inside `permissions`"),
];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let settings = context.setup.settings();
    let names = NAMES.iter().flat_map(|(_, names)| names.iter());
    let at_top = names.flat_map(|name| settings.values(name).map(|(_, node)| (*name, node)));
    let mut findings: Vec<_> = at_top.filter_map(|(key, node)| report(key, &node, "outside `permissions`")).collect();
    for holder in ["permissions", "permission", "Permissions"] {
        for (_, lists) in settings.values(holder) {
            let is_read = |key: &str| holder == "permissions" && NAMES.iter().any(|(list, _)| list.key() == key);
            let ignored = lists.members().filter(|(key, _)| !is_read(key));
            findings.extend(ignored.filter_map(|(key, node)| report(key, &node, &format!("in `{holder}`"))));
        }
    }
    for (key, advice) in OTHER_KEYS {
        let nodes = settings.values(key).map(|(_, node)| node);
        findings.extend(nodes.filter(|node| node.value.is_string() || node.items().next().is_some()).map(|node| {
            let finding = Finding::new(Severity::Warning, node.key_location(), format!("`{key}` is not read here"));
            finding.with_consequence("it has no effect").with_help(advice)
        }));
    }
    findings
}

fn report(key: &str, rules: &Node<'_>, place: &str) -> Option<Finding> {
    let (list, _) = NAMES.iter().find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(key)))?;
    rules.items().find(|rule| rule.value.is_string())?;
    let finding = Finding::new(Severity::Warning, rules.key_location(), format!("{} is not read {place}", quote(key)));
    let help = format!("move them to `{}` inside `permissions`", list.key());
    Some(finding.with_consequence("its rules have no effect").with_help(help))
}
