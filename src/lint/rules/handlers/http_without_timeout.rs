//! An http handler that leaves its timeout to Claude Code.

use crate::hook::HandlerType;
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule};

pub const RULE: Rule = Rule {
    code: "CCH004",
    name: "http-without-timeout",
    explanation: "On most events Claude Code waits ten minutes for an http handler that sets no `timeout`, so a \
        server that hangs stalls the session. A notice, and a warning under the `policy` profile.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "http", "url": "https://audit.example/hook"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "http", "url": "https://audit.example/hook", "timeout": 5}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.hooks.iter().filter_map(|checked| {
        let handler = checked.hook.handler();
        (handler.kind() == Some(HandlerType::Http) && handler.timeout().is_none()).then(|| {
            Finding::new(
                context.advice(),
                checked.hook.location().clone(),
                format!("the http handler for {} has no timeout", handler.label()),
            )
            .with_consequence("a server that hangs stalls the session")
            .with_help("set `timeout`, in seconds")
            .about(checked.index)
        })
    });
    findings.collect()
}
