//! A hook that tries to block, and is not waited for.

use crate::hook::channels::CHANNELS;
use crate::lint::checked::CheckedHook;
use crate::lint::context::Context;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Hook;

pub const RULE: Rule = Rule {
    code: "CCH026",
    name: "async-guard",
    explanation: "Claude Code does not wait for a hook with `async`, so its exit status and its decision come too \
        late. With `asyncRewake`, status 2 wakes the model afterwards, and in an interactive session the call has \
        gone ahead by then. A hook that only logs is not reported.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "case $(cat) in *.env*) echo 'Blocked: .env' >&2; exit 2 ;; esac", "async": true}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "case $(cat) in *.env*) echo 'Blocked: .env' >&2; exit 2 ;; esac"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.command_hooks().filter_map(|checked| too_late(context, checked)).collect()
}

fn too_late(context: &Context<'_>, checked: CheckedHook<'_>) -> Option<Finding> {
    let handler = checked.hook.handler();
    let rewakes = handler.written()["asyncRewake"] == true;
    let can_block = CHANNELS.get(&checked.event.name)?.blocks.is_some();
    // On events other than guards, waking the model with status 2 is what `asyncRewake` is for.
    if !handler.is_async() || !(checked.event.guard || can_block && !rewakes) {
        return None;
    }
    let (code, at) = context.code_of(checked.index).iter().find_map(|code| Some((code, code.first_refusal()?)))?;
    let severity = match rewakes {
        _ if context.is_shared(checked, code) || has_awaited_copy(context, checked) => Severity::Notice,
        true => Severity::Warning,
        false => code.max_severity(),
    };
    let key = if rewakes { "asyncRewake" } else { "async" };
    let consequence = match checked.event.guard {
        true if rewakes => "lets every call through in an interactive session",
        true => "lets every call through",
        false => "it never blocks",
    };
    let message = format!("{} tries to block, but `{key}` means that nothing waits for it", code.place(context, at));
    let finding =
        Finding::new(severity, checked.field(key), message).about(checked.index).with_consequence(consequence);
    let edit = (checked.is_editable() && severity > Severity::Notice).then(|| checked.field(key).remove());
    Some(finding.with_help(format!("remove `{key}`")).with_fix(Safety::Unsafe, edit))
}

/// Whether a copy of the handler is waited for. A copy in managed settings or in a plugin runs as well, so it can still
/// block.
fn has_awaited_copy(context: &Context<'_>, checked: CheckedHook<'_>) -> bool {
    let identity = checked.hook.handler().identity();
    let others = context.hooks.iter().map(|other| other.hook).filter(|other| other.event() == checked.hook.event());
    others.map(Hook::handler).any(|other| !other.is_async() && other.identity() == identity)
}
