//! A hook whose runs fail, as transcripts recorded.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::text;
use crate::transcript::HookOutcome;

const TRANSCRIPT: (&str, &str) = (
    "~/.claude/projects/-shop/session.jsonl",
    r#"{"type":"attachment","uuid":"1","attachment":{"type":"hook_non_blocking_error","hookName":"Stop","hookEvent":"Stop","toolUseID":"1","command":"cat done.txt","exitCode":1}}
{"type":"attachment","uuid":"2","attachment":{"type":"hook_non_blocking_error","hookName":"Stop","hookEvent":"Stop","toolUseID":"2","command":"cat done.txt","exitCode":1}}
"#,
);

pub const RULE: Rule = Rule {
    code: "CCH060",
    name: "keeps-failing",
    explanation: "Transcripts record that the hook failed in the last 14 days, and since its command or script last \
        changed. A failure does not block: the action goes ahead as if there were no hook. One failure is a notice. A \
        hook that has since been due to fire, and left no error, has recovered.",
    example_profile: Profile::Default,
    bad: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat done.txt"}
]}]}}"#,
        ),
        TRANSCRIPT,
    ],
    good: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat done.txt || true"}
]}]}}"#,
        ),
        TRANSCRIPT,
    ],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let failing = context.current_runs().filter(|runs| !runs.has_recovered_from(HookOutcome::Failed));
    let findings = failing.map(|runs| {
        let (checked, count) = (runs.checked, runs.count(HookOutcome::Failed));
        let error = runs.last_error.map(|error| format!(", last with `{}`", text::excerpt(error, 100)));
        let (label, times) = (checked.hook.handler().label(), text::count(count, "time"));
        let consequence = match checked.hook.handler().text("onFailure") {
            Some("block") => "each failure blocks the action",
            _ if checked.is_guard => "each failure lets the call through",
            _ => "its work is not done",
        };
        let last_run = runs.ended(HookOutcome::Failed).map(|tally| &tally.latest).max_by_key(|run| run.time);
        let tool = last_run.and_then(|run| run.name.split_once(':')).filter(|_| checked.event.matches_tools());
        let tool = tool.map(|(_, tool)| format!(" --tool {}", text::excerpt(tool, 80))).unwrap_or_default();
        let severity = if count > 1 { Severity::Warning } else { Severity::Notice };
        Finding::new(
            severity,
            checked.hook.location().clone(),
            format!("`{label}` failed {times}{}", error.unwrap_or_default()),
        )
        .with_consequence(consequence)
        .with_help(format!("try it on the input from `cch-top hooks payload {}{tool}`", checked.event.name))
        .about(checked.index)
    });
    findings.collect()
}
