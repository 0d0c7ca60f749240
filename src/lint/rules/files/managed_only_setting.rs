//! A lock on hooks in a file that may not set it.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Source;

pub const RULE: Rule = Rule {
    code: "CCH042",
    name: "managed-only-setting",
    explanation: "`allowManagedHooksOnly` and `strictPluginOnlyCustomization` are an organisation's locks. Claude Code \
        honours them in managed settings, and ignores them in every other file.",
    example_profile: Profile::Default,
    bad: &[(".claude/settings.json", r#"{"allowManagedHooksOnly": true}"#)],
    good: &[("/etc/claude-code/managed-settings.json", r#"{"allowManagedHooksOnly": true}"#)],
    check,
};

const LOCKS: [&str; 2] = ["allowManagedHooksOnly", "strictPluginOnlyCustomization"];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = LOCKS.into_iter().flat_map(|key| {
        let set = context
            .setup
            .settings()
            .values(key)
            .filter(|(_, lock)| lock.value == true || lock.items().next().is_some());
        set.filter(|(source, _)| *source != Source::Managed).map(move |(source, lock)| {
            Finding::new(
                Severity::Warning,
                lock.key_location(),
                format!("`{key}` is ignored in {} settings", source.as_str()),
            )
            .with_consequence("it restricts nothing")
            .with_help("move it to managed settings, or remove it")
        })
    });
    findings.collect()
}
