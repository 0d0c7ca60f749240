//! A timeout that was meant in milliseconds.

use crate::lint::context::Context;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH048",
    name: "timeout-in-milliseconds",
    explanation: "`timeout` is in seconds, so 30000 is over eight hours, and a hook that hangs stalls the session. \
        From 5000 on this is a warning. A smaller round thousand is a notice, and whole hours such as 7200 \
        are assumed to be intended.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "timeout": 30000}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "timeout": 30}
]}]}}"#,
    )],
    check,
};

/// Timeouts that are meant in seconds seldom pass 900, and mistaken ones start near this.
const SURELY_MILLISECONDS: f64 = 5000.0;
const HOUR: f64 = 3600.0;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.hooks.iter().filter_map(|checked| {
        let handler = checked.hook.handler();
        let timeout = handler.timeout()?;
        let is_round = timeout % 1000.0 == 0.0;
        if !is_round && (timeout < SURELY_MILLISECONDS || timeout % HOUR == 0.0) {
            return None;
        }
        let is_sure = timeout >= SURELY_MILLISECONDS;
        let seconds = (timeout / 1000.0).ceil() as u32;
        let wait = if timeout < 2.0 * HOUR {
            format!("{:.0} minutes", timeout / 60.0)
        } else {
            format!("{} hours", (timeout / HOUR) as u32)
        };
        let (severity, safety) =
            if is_sure { (Severity::Warning, Safety::Safe) } else { (Severity::Notice, Safety::Unsafe) };
        let location = checked.field("timeout");
        let finding = Finding::new(
            severity,
            location.clone(),
            format!("`timeout` is in seconds, and {} looks like milliseconds", handler.written()["timeout"]),
        )
        .with_consequence(format!("a hook that hangs is given {wait}"))
        .with_help(format!("write {seconds}"))
        .with_fix(safety, [location.replace_with(seconds)]);
        Some(finding.about(checked.index))
    });
    findings.collect()
}
