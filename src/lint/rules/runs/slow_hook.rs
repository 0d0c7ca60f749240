//! A hook that holds up every turn or call, as transcripts recorded.

use crate::analysis::condition;
use crate::lint::context::Context;
use crate::lint::evidence::HookDelay;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Hook;
use crate::text;

const TRANSCRIPT: (&str, &str) = (
    "~/.claude/projects/-shop/session.jsonl",
    r#"{"type":"attachment","uuid":"1","attachment":{"type":"hook_success","hookName":"Stop","hookEvent":"Stop","toolUseID":"1","command":"sleep 4","exitCode":0,"durationMs":4020}}
{"type":"attachment","uuid":"2","attachment":{"type":"hook_success","hookName":"Stop","hookEvent":"Stop","toolUseID":"2","command":"sleep 4","exitCode":0,"durationMs":4020}}
{"type":"attachment","uuid":"3","attachment":{"type":"hook_success","hookName":"Stop","hookEvent":"Stop","toolUseID":"3","command":"sleep 4","exitCode":0,"durationMs":4020}}
"#,
);

pub const RULE: Rule = Rule {
    code: "CCH063",
    name: "slow-hook",
    explanation: "Transcripts record three or more runs of a hook that Claude Code waits for at every turn or call, and \
        they took two seconds or more on average. A hook that prints nothing leaves no record. It is timed from the gap \
        before a call starts or after an edit, and gets a notice from half a second on.",
    example_profile: Profile::Default,
    bad: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "sleep 4"}
]}]}}"#,
        ),
        TRANSCRIPT,
    ],
    good: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "sleep 4", "async": true}
]}]}}"#,
        ),
        TRANSCRIPT,
    ],
    check,
};

const SLOW: u64 = 2000;
const FEWEST_RUNS: u64 = 3;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.current_runs().filter_map(|runs| {
        let (checked, handler) = (runs.checked, runs.checked.hook.handler());
        let held_up = match checked.event.name.as_str() {
            _ if handler.is_async() => return None,
            "UserPromptSubmit" | "Stop" => "every turn",
            _ if checked.event.every_call => "every matching call",
            _ => return None,
        };
        let timed = runs.answered().filter_map(|tally| Some((tally.count, tally.mean_duration()? as u64)));
        let (count, total) = timed.fold((0, 0), |(count, total), (more, mean)| (count + more, total + more * mean));
        let mean = total.checked_div(count).filter(|&mean| mean >= SLOW && count >= FEWEST_RUNS)?;
        let (seconds, runs) = (mean as f64 / 1000.0, text::count(count as usize, "run"));
        let message = format!("`{}` took {seconds:.1} s on average, in {runs}", handler.label());
        Some(
            Finding::new(Severity::Warning, checked.hook.location().clone(), message)
                .with_consequence(format!("holds up {held_up}"))
                .with_help(help_for(checked.hook))
                .about(checked.index),
        )
    });
    let mut findings: Vec<Finding> = findings.collect();
    let is_named = |index: &usize| findings.iter().any(|finding| finding.hook() == Some(*index));
    let delays = context.delays().iter().filter(|delay| !delay.hooks.iter().all(is_named));
    let silent: Vec<Finding> = delays.filter_map(|delay| of_delay(delay, context)).collect();
    findings.extend(silent);
    findings
}

fn of_delay(delay: &HookDelay, context: &Context<'_>) -> Option<Finding> {
    let hooks = context.setup.hooks();
    let handlers: Vec<_> = delay.hooks.iter().map(|&index| format!("`{}`", hooks[index].handler().label())).collect();
    let is_slow = delay.typical as u64 >= SLOW && delay.calls as u64 >= FEWEST_RUNS;
    let first = *delay.hooks.first()?;
    let severity = if is_slow { Severity::Warning } else { Severity::Notice };
    let finding = Finding::new(severity, hooks[first].location().clone(), delay.describe());
    Some(
        finding
            .with_consequence(format!("waits for {}", handlers.join(", ")))
            .with_help(help_for(&hooks[first]))
            .about(first),
    )
}

/// Only a tool call can be selected, and only a command can run in the background.
fn help_for(hook: &Hook) -> String {
    let can_narrow = hook.known_event().is_some_and(condition::is_evaluated_on);
    let first = if can_narrow { "narrow it with a matcher or `if`" } else { "make it quicker" };
    let is_command = hook.handler().command().is_some();
    if is_command { format!("{first}, or set `async` if it decides nothing") } else { first.to_owned() }
}
