//! A matcher that is written out and excludes nothing.

use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH001",
    name: "match-all",
    explanation: "A matcher such as `*` or `.*` covers everything that the event can carry, today and after each \
        update. A policy should name what it covers. Reported only under the `policy` profile.",
    example_profile: Profile::Policy,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash|Edit", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let groups =
        context.groups.iter().filter(|group| context.profile == Profile::Policy && group.matcher.matches_everything());
    let findings = groups.filter_map(|group| {
        let (written, subject) = (group.written?, group.event.matcher.as_ref()?);
        let shown =
            if written.is_empty() { "an empty matcher".to_owned() } else { format!("matcher {}", quote(written)) };
        let finding = Finding::new(Severity::Error, group.location.clone(), format!("{shown} matches everything"))
            .with_consequence(format!("runs on every {}", group.event.name))
            .with_help(format!("name the values of `{}` that the policy covers", subject.field));
        Some(finding.about(group.hooks[0].index))
    });
    findings.collect()
}
