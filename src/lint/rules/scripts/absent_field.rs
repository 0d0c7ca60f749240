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
        &["path", "file", "filePath", "filepath", "filename"],
    ),
    (&["Bash"], "tool_input.command", &["cmd"]),
];

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.all_code().filter_map(|(checked, code)| absent(context, checked, code)).collect()
}

fn absent(context: &Context<'_>, checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Finding> {
    let at_top = fields::reads(code).into_iter().find_map(|(at, field)| {
        let (meant, event) = (VARIABLES.field_guessed_as(&field)?, BUILT_IN.events.get(&checked.event.name)?);
        let has = |field: &str| {
            field == "hook_event_name" || event.input.contains_key(field) || BUILT_IN.common.input.contains_key(field)
        };
        let top = meant.split('.').next()?;
        // One name can contain another, as `user_prompt` contains `prompt`, so a name counts only after a dot or a
        // quote.
        let is_named = ['.', '"', '\''].iter().any(|before| code.text.contains(&format!("{before}{top}")));
        (!has(&field) && has(top) && !is_named).then_some((at, field, meant))
    });
    let (at, field, meant) = at_top.or_else(|| absent_from_input(checked, code))?;
    let message =
        format!("{} reads {}, which {} does not have", code.place(context, at), quote(&field), checked.event.name);
    let consequence =
        if checked.is_guard { "the hook does not see the call, and so cannot judge it" } else { "it is always null" };
    let finding =
        checked.finding(Severity::Warning, message).with_consequence(consequence).with_help(format!("read `{meant}`"));
    (!context.is_shared(checked, code)).then_some(finding)
}

fn absent_from_input(checked: CheckedHook<'_>, code: &Code<'_>) -> Option<(usize, String, &'static str)> {
    let matcher = checked.hook.matcher().filter(|_| checked.event.matches_tools())?;
    let (_, meant, guesses) = INPUTS.iter().find(|(tools, ..)| matcher.split('|').all(|name| tools.contains(&name)))?;
    let (at, field) = fields::reads_of_input(&code.text).find(|(_, field)| guesses.contains(field))?;
    (!code.text.contains(meant.rsplit('.').next()?)).then(|| (at, format!("tool_input.{field}"), *meant))
}
