//! A handler that asks a model about every tool call.

use crate::hook::HandlerType;
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule};

pub const RULE: Rule = Rule {
    code: "CCH011",
    name: "model-on-every-call",
    explanation: "A prompt or agent handler sends a request to a model each time it fires. With nothing to narrow \
        it, it costs tokens and seconds on every tool call, reads included. A notice, and a warning under \
        the `policy` profile.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [
  {"type": "prompt", "prompt": "Is this call safe? $ARGUMENTS"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "prompt", "prompt": "Is this call safe? $ARGUMENTS"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let groups = context.groups.iter().filter(|group| group.event.every_call && group.matcher.matches_everything());
    let findings = groups.flat_map(|group| &group.hooks).filter_map(|checked| {
        let handler = checked.hook.handler();
        let kind = handler.kind().filter(|kind| matches!(kind, HandlerType::Prompt | HandlerType::Agent))?;
        let help = if checked.event.matches_tools() {
            "narrow it with a matcher or `if`"
        } else {
            "move it to PostToolUse, with a matcher"
        };
        handler.condition().is_none().then(|| {
            Finding::new(
                context.advice(),
                checked.hook.location().clone(),
                format!("this {} handler runs on every tool call", kind.as_str()),
            )
            .with_consequence("costs tokens each time")
            .with_help(help)
            .about(checked.index)
        })
    });
    findings.collect()
}
