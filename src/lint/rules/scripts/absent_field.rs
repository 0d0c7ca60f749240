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
        everything. The same goes for a key of `tool_input` that the matched tools lack. Filters of `jq` are read, and \
        in Python and JavaScript the event is followed from stdin. \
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

/// Tools whose inputs have the same main field.
struct ToolGroup {
    tools: &'static [&'static str],
    main_field: &'static str,
    /// The wrong names that people use for the main field.
    guesses: &'static [&'static str],
    /// The main field of other tools. Code that also reads one of `other_fields` is written for both kinds of tool.
    foreign_field: &'static str,
    other_fields: &'static [&'static str],
}

const TOOL_GROUPS: &[ToolGroup] = &[
    ToolGroup {
        tools: &["Edit", "MultiEdit", "Write", "Read"],
        main_field: "tool_input.file_path",
        guesses: &["path", "file", "filePath", "filepath", "filename"],
        foreign_field: "command",
        other_fields: &["content", "new_string", "old_string", "edits"],
    },
    ToolGroup {
        tools: &["Bash"],
        main_field: "tool_input.command",
        guesses: &["cmd"],
        foreign_field: "file_path",
        other_fields: &["description"],
    },
];

fn check(context: &Context<'_>) -> Vec<Finding> {
    context.all_code().filter_map(|(checked, code)| absent(context, checked, code)).collect()
}

fn absent(context: &Context<'_>, checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Finding> {
    if context.is_shared(checked, code) || !context.gets_event(checked, code) {
        return None;
    }
    let reads = fields::reads(code);
    let (at, field, help) = reads.iter().find_map(|(at, field)| {
        let is_named = |field: &str| is_named(code, &reads, field);
        let help = match field.strip_prefix("tool_input.") {
            None if field == "tool_response" && checked.event.name == "PreToolUse" && !is_named("tool_input") => {
                "a call has a result only after it has run: move the hook to PostToolUse".to_owned()
            }
            Some(key) => help_for_input(checked, key, is_named)?,
            None => format!("read `{}`", meant_at_top(checked, field).filter(|meant| !is_named(top_of(meant)))?),
        };
        Some((*at, field, help))
    })?;
    let owner =
        if field.starts_with("tool_input.") { checked.hook.matcher()? } else { checked.event.name.as_str().into() };
    let message = format!("{} reads {}, which {owner} does not have", code.place(context, at), quote(field));
    let consequence =
        if checked.is_guard { "the hook does not see the call, and so cannot judge it" } else { "it is always null" };
    Some(checked.finding(Severity::Warning, message).with_consequence(consequence).with_help(help))
}

/// The field that was meant by one which the event does not have.
fn meant_at_top(checked: CheckedHook<'_>, field: &str) -> Option<&'static str> {
    let (meant, event) = (VARIABLES.field_guessed_as(field)?, BUILT_IN.events.get(&checked.event.name)?);
    let has = |field: &str| {
        field == "hook_event_name" || event.input.contains_key(field) || BUILT_IN.common.input.contains_key(field)
    };
    (!has(field) && has(top_of(meant))).then_some(meant)
}

/// The help for a key of `tool_input` that none of the matched tools has.
fn help_for_input(checked: CheckedHook<'_>, key: &str, is_named: impl Fn(&str) -> bool) -> Option<String> {
    let matcher = checked.hook.matcher().filter(|_| checked.event.matches_tools())?;
    let group = TOOL_GROUPS.iter().find(|group| matcher.split('|').all(|name| group.tools.contains(&name)))?;
    let help = (!is_named(group.main_field)).then(|| format!("read `{}`", group.main_field))?;
    if key == group.foreign_field && !group.other_fields.iter().any(|field| is_named(field)) {
        return Some(format!("{help}, or match the tools that have `{key}`"));
    }
    group.guesses.contains(&key).then_some(help)
}

/// Whether the code reads the field, or may do so in a way that is not followed.
fn is_named(code: &Code<'_>, reads: &[(usize, String)], field: &str) -> bool {
    // One name can contain another, as `user_prompt` contains `prompt`, so a name counts only after a dot or a quote.
    let key = field.rsplit('.').next().unwrap_or(field);
    reads.iter().any(|(_, read)| read.rsplit('.').next() == Some(key))
        || ['.', '"', '\''].iter().any(|before| code.text.contains(&format!("{before}{key}")))
}

fn top_of(field: &str) -> &str {
    field.split('.').next().unwrap_or(field)
}
