//! A matcher on an event that has nothing to compare it with.

use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Source;

pub const RULE: Rule = Rule {
    code: "CCH044",
    name: "ignored-matcher",
    explanation: "Stop, UserPromptSubmit and some other events ignore the matcher, so the hook fires every time. A \
        matcher that was meant to cover everything, such as `*`, is not reported.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"matcher": "Edit|Write", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    check,
};

const CATCH_ALLS: [&str; 11] = ["", "*", "**", "**/*", ".", ".*", ".+", "^.*$", "all", "any", "always"];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.groups.iter().filter(|group| group.event.matcher.is_none()).filter_map(|group| {
        let (written, event, first) = (group.written?.trim(), &group.event.name, group.hooks[0]);
        let is_catch_all =
            CATCH_ALLS.into_iter().chain([event.as_str()]).any(|word| word.eq_ignore_ascii_case(written));
        // An agent's Stop becomes SubagentStop, which does have a matcher.
        if is_catch_all || first.hook.source() == Source::Agent && event == "Stop" {
            return None;
        }
        let finding = Finding::new(
            Severity::Warning,
            group.location.clone(),
            format!("{event} ignores matcher {}", quote(written)),
        )
        .with_consequence(format!("runs on every {event}"))
        .with_help("remove the matcher, and let the handler decide from its input");
        Some(finding.about(first.index))
    });
    findings.collect()
}
