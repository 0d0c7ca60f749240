//! A copy of a blocking hook whose weaker options win.

use std::collections::HashMap;

use crate::hook::catalogue::{CATALOGUE, EventInfo};
use crate::hook::matcher::Matcher;
use crate::lint::code::answers::may_decide;
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Hook;
use crate::settings::hook::Cause;
use crate::settings::switches::pool;

pub const RULE: Rule = Rule {
    code: "CCH043",
    name: "disarming-copy",
    explanation: "When user, project and local settings hold the same handler, Claude Code runs it once, with the \
        options of the last copy. A copy that is async, has a very short timeout or lacks `onFailure: block` \
        therefore disarms a guard that another file declares.",
    example_profile: Profile::Default,
    bad: &[
        (
            "~/.claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "if grep -q secrets; then echo Refused >&2; exit 2; fi"}
]}]}}"#,
        ),
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "if grep -q secrets; then echo Refused >&2; exit 2; fi", "timeout": 0.01}
]}]}}"#,
        ),
    ],
    good: &[(
        "~/.claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "if grep -q secrets; then echo Refused >&2; exit 2; fi"}
]}]}}"#,
    )],
    check,
};

/// A timeout of at most this many seconds is likely to cut a guard short.
const SHORT_TIMEOUT: f64 = 2.0;
/// The most copies of one handler that are compared with each other.
const MAX_COPIES: usize = 16;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let (mut later, mut findings) = (HashMap::<_, Vec<(usize, &Hook)>>::new(), Vec::new());
    for (index, hook) in context.setup.hooks().iter().enumerate().rev() {
        let (Some(event), None | Some(Cause::Duplicate(_))) = (hook.known_event(), hook.cause()) else { continue };
        let copies = later.entry((pool(hook), &event.name, hook.handler().identity())).or_default();
        let winner = copies.iter().take(MAX_COPIES).find(|(_, copy)| overlap(event, hook, copy));
        if let Some((copy_index, copy)) = winner
            && let Some((key, weakness, consequence)) = weakening(hook, copy)
        {
            let severity = if can_block(context, hook, *copy_index) { Severity::Warning } else { Severity::Notice };
            let original = context.short_place(hook.location());
            let message = format!("this copy of the hook at {original} replaces it, and {weakness}");
            let finding = Finding::new(severity, copy.location().below(&[key]), message).with_consequence(consequence);
            findings.push(finding.with_help("remove this copy, or give it the same options").about(*copy_index));
        }
        copies.push((index, hook));
    }
    findings
}

/// If `copy` is weaker, returns the key that makes it so, a description of the weakness, and the consequence.
fn weakening(original: &Hook, copy: &Hook) -> Option<(&'static str, &'static str, &'static str)> {
    let (original, copy) = (original.handler(), copy.handler());
    let is_cut_short =
        copy.timeout().is_some_and(|own| own <= SHORT_TIMEOUT && original.timeout().is_none_or(|other| own < other));
    match [original, copy].map(|handler| handler.text("onFailure") == Some("block")) {
        _ if original.is_async() => None,
        _ if copy.is_async() => Some(("async", "is async", "the hook can no longer block")),
        [true, false] => Some(("onFailure", "lacks `onFailure: block`", "a failure no longer blocks")),
        [_, false] if is_cut_short => Some(("timeout", "has a shorter timeout", "a slower run blocks nothing")),
        _ => None,
    }
}

/// Whether some occurrence of the event is known to match both.
fn overlap(event: &EventInfo, first: &Hook, second: &Hook) -> bool {
    let matchers = [first, second].map(|hook| Matcher::new(event, hook.matcher.as_deref()));
    let named =
        matchers.iter().flat_map(|matcher| if let Matcher::Names(names) = matcher { names.as_slice() } else { &[] });
    let known = event.matcher.iter().flat_map(|subject| &subject.values).chain(&CATALOGUE.tools).map(String::as_str);
    let mut values = named.copied().take(256).chain(known);
    first.matcher == second.matcher
        || matchers.iter().any(Matcher::matches_everything)
        || values.any(|value| matchers.iter().all(|matcher| matcher.fires(event, value) == Some(true)))
}

/// Whether the hook shows signs of blocking. Only then is a warning due, since weaker options do a logging hook little
/// harm.
fn can_block(context: &Context<'_>, original: &Hook, copy: usize) -> bool {
    original.handler().text("onFailure") == Some("block")
        || context.code_of(copy).iter().any(|code| code.first_refusal().is_some() || may_decide(code))
}
