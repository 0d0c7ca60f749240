//! A field that is read from the event, which has it under another name.

use crate::hook::fields::BUILT_IN;
use crate::lint::checked::CheckedHook;
use crate::lint::code::{Code, fields};
use crate::lint::context::{Context, quote};
use crate::lint::variables::VARIABLES;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH035",
    name: "absent-field",
    explanation: "A call's command and path are inside `tool_input`, its result is `tool_response`, and a prompt is \
        `prompt`. A hook that asks for `.command`, `.tool_output` or `.user_prompt` gets null, so a guard passes \
        everything. Filters of `jq` and lookups in Python and Node are read. \
        Code that also names the right field is not reported.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "command -v jq || exit 0; call=$(cat); echo \"$call\" | jq .command >> ~/log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "command -v jq || exit 0; call=$(cat); echo \"$call\" | jq .tool_input.command >> ~/log"}
]}]}}"#,
    )],
    check,
};

/// Each entry has a group of tools, an input field that they all have, and the wrong names that people use for it.
const INPUTS: &[(&[&str], &str, &[&str])] = &[
    (
        &["Edit", "MultiEdit", "Write", "Read"],
        "tool_input.file_path",
        &["path", "file", "filePath", "filepath", "filename", "command"],
    ),
    (&["Bash"], "tool_input.command", &["cmd", "file_path"]),
];

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.all_code().filter_map(|(checked, code)| absent(context, checked, code)).collect()
}

fn absent(context: &Context<'_>, checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Finding> {
    if context.is_shared(checked, code) || !context.gets_event(checked, code) {
        return None;
    }
    let reads = fields::reads(code);
    let (at, field, meant) = reads.iter().find_map(|(at, field)| {
        let meant = match field.strip_prefix("tool_input.") {
            Some(key) => meant_in_input(checked, key).filter(|meant| !is_named(code, &reads, meant))?,
            None => meant_at_top(checked, field).filter(|meant| !is_named(code, &reads, top_of(meant)))?,
        };
        Some((*at, field, meant))
    })?;
    let owner =
        if field.starts_with("tool_input.") { checked.hook.matcher()? } else { checked.event.name.as_str().into() };
    let message = format!("{} reads {}, which {owner} does not have", code.place(context, at), quote(field));
    let consequence =
        if checked.is_guard { "the hook does not see the call, and so cannot judge it" } else { "it is always null" };
    Some(checked.finding(Severity::Warning, message).with_consequence(consequence).with_help(format!("read `{meant}`")))
}

/// The field that was meant by one which the event does not have.
fn meant_at_top(checked: CheckedHook<'_>, field: &str) -> Option<&'static str> {
    let (meant, event) = (VARIABLES.field_guessed_as(field)?, BUILT_IN.events.get(&checked.event.name)?);
    let has = |field: &str| {
        field == "hook_event_name" || event.input.contains_key(field) || BUILT_IN.common.input.contains_key(field)
    };
    (!has(field) && has(top_of(meant))).then_some(meant)
}

/// The field that was meant by a key of `tool_input` which none of the matched tools has.
fn meant_in_input(checked: CheckedHook<'_>, key: &str) -> Option<&'static str> {
    let matcher = checked.hook.matcher().filter(|_| checked.event.matches_tools())?;
    let (_, meant, guesses) = INPUTS.iter().find(|(tools, ..)| matcher.split('|').all(|name| tools.contains(&name)))?;
    guesses.contains(&key).then_some(meant)
}

/// Whether the code reads the field, or may do so in a way that is not followed.
fn is_named(code: &Code<'_>, reads: &[(usize, String)], field: &str) -> bool {
    // One name can contain another, as `user_prompt` contains `prompt`, so a name counts only after a dot or a quote.
    let key = field.rsplit('.').next().unwrap_or(field);
    reads.iter().any(|(_, read)| read == field)
        || ['.', '"', '\''].iter().any(|before| code.text.contains(&format!("{before}{key}")))
}

fn top_of(field: &str) -> &str {
    field.split('.').next().unwrap_or(field)
}
