//! A hook that Claude Code had to end, as transcripts recorded.

use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::text;
use crate::transcript::HookOutcome;

const TRANSCRIPT: (&str, &str) = (
    "~/.claude/projects/-shop/session.jsonl",
    r#"{"type":"attachment","uuid":"1","attachment":{"type":"hook_cancelled","hookName":"Stop","hookEvent":"Stop","toolUseID":"1","command":"du -s ~","timedOut":true,"durationMs":1020}}
"#,
);

pub const RULE: Rule = Rule {
    code: "CCH061",
    name: "times-out",
    explanation: "Transcripts record that the hook ran into its timeout in the last 14 days, and neither its script nor \
        its timeout has changed since. Claude Code waits that long, ends it, and goes on without its answer.",
    example_profile: Profile::Default,
    bad: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "du -s ~", "timeout": 1}
]}]}}"#,
        ),
        TRANSCRIPT,
    ],
    good: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "du -s ~", "timeout": 10}
]}]}}"#,
        ),
        TRANSCRIPT,
    ],
    check,
};

/// The timeout that Claude Code gives a command by default.
const DEFAULT_TIMEOUT: f64 = 600.0;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.current_runs().filter_map(|runs| {
        let (checked, handler) = (runs.checked, runs.checked.hook.handler());
        let limit = handler.timeout().or(handler.command().map(|_| DEFAULT_TIMEOUT)).unwrap_or(0.0);
        let was_raised = |duration: i64| (duration as f64) < limit * 900.0;
        let unchanged =
            runs.ended(HookOutcome::TimedOut).filter(|tally| !tally.mean_duration().is_some_and(was_raised));
        let count = Some(unchanged.map(|tally| tally.count as usize).sum()).filter(|&count| count > 0)?;
        let severity =
            if runs.has_recovered_from(HookOutcome::TimedOut) { Severity::Notice } else { Severity::Warning };
        let message = format!("`{}` timed out {}", handler.label(), text::count(count, "time"));
        let lets_through = checked.is_guard && handler.text("onFailure") != Some("block");
        Some(
            Finding::new(severity, checked.field("timeout"), message)
                .with_consequence(if lets_through {
                    "the call waits, then goes through"
                } else {
                    "it is waited for, then ended"
                })
                .with_help("make it faster, or raise its `timeout`")
                .about(checked.index),
        )
    });
    findings.collect()
}
