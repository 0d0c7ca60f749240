//! A hook whose answers Claude Code threw away, as transcripts recorded.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::text;
use crate::transcript::HookOutcome;

const TRANSCRIPT: (&str, &str) = (
    "~/.claude/projects/-shop/session.jsonl",
    r#"{"type":"attachment","uuid":"1","attachment":{"type":"hook_non_blocking_error","hookName":"Stop","hookEvent":"Stop","toolUseID":"1","command":"cat answer.json","exitCode":0}}
"#,
);

pub const RULE: Rule = Rule {
    code: "CCH062",
    name: "discarded-output",
    explanation: "Transcripts record that the hook exited with 0 and printed JSON that Claude Code rejected, in the last \
        14 days and since its command or script last changed. Nothing in such an answer counts, not even a denial.",
    example_profile: Profile::Default,
    bad: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat answer.json"}
]}]}}"#,
        ),
        TRANSCRIPT,
    ],
    good: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat answer.json >&2"}
]}]}}"#,
        ),
        TRANSCRIPT,
    ],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let discarded = context.current_runs().filter(|runs| runs.count(HookOutcome::Discarded) > 0);
    let findings = discarded.map(|runs| {
        let (checked, times) = (runs.checked, text::count(runs.count(HookOutcome::Discarded), "time"));
        let message = format!("the answer of `{}` was thrown away {times}", checked.hook.handler().label());
        Finding::new(Severity::Warning, checked.hook.location().clone(), message)
            .with_consequence(if checked.event.guard {
                "the call goes through, whatever it decides"
            } else {
                "nobody hears it"
            })
            .with_help(format!("pipe its output into `cch-top hooks verdict {}` to see why", checked.event.name))
            .about(checked.index)
    });
    findings.collect()
}
