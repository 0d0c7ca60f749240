//! A setting that keeps configured hooks from running.

use indexmap::IndexMap;

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::hook::Cause;
use crate::text;

pub const RULE: Rule = Rule {
    code: "CCH013",
    name: "silenced-hooks",
    explanation: "`disableAllHooks`, `allowedHttpHookUrls` and, in managed settings, `allowManagedHooksOnly` and \
        `strictPluginOnlyCustomization` stop hooks that other files declare, and Claude Code does not say \
        so. A project's `false` does not undo a user's `disableAllHooks: true`.",
    example_profile: Profile::Default,
    bad: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
        ),
        (".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
    ],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut switches = IndexMap::<_, Vec<_>>::new();
    for (index, hook) in context.setup.hooks().iter().enumerate() {
        if let (Some(Cause::Switch(switch)), Some(reason)) = (hook.cause(), hook.reason()) {
            switches.entry(reason).or_default().push((index, switch));
        }
    }
    let findings = switches.into_iter().map(|(reason, silenced)| {
        let (index, switch) = silenced[0];
        Finding::new(Severity::Warning, switch.clone(), reason)
            .with_consequence(format!("silences {}", text::count(silenced.len(), "hook")))
            .with_help("change this setting, or remove the hooks that it silences")
            .about((silenced.len() == 1).then_some(index))
    });
    findings.collect()
}
