//! A key of a group or handler that looks as if it did something.

use crate::hook::HandlerType;
use crate::hook::matcher::Matcher;
use crate::lint::checked::CheckedHook;
use crate::lint::context::{Context, MatcherGroup, misspelt, quote};
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Source;
use crate::settings::document::Node;

pub const RULE: Rule = Rule {
    code: "CCH041",
    name: "ignored-key",
    explanation: "Claude Code ignores keys that it does not know, and known keys in the wrong place. No key switches \
        one hook off. `matcher` belongs to the group and `if` to the handler, `once` works only in a skill, \
        and `async` only on a command. Keys that merely describe, such as `description`, are not reported.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "if": "Bash(git *)", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "if": "Bash(git *)"}
]}]}}"#,
    )],
    check,
};

const HANDLER_OPTIONS: [&str; 11] = [
    "if",
    "timeout",
    "async",
    "asyncRewake",
    "onFailure",
    "once",
    "statusMessage",
    "args",
    "headers",
    "allowedEnvVars",
    "continueOnBlock",
];
const WORDS_FOR_MATCHER: [&str; 8] =
    ["match", "matches", "tool", "tools", "toolName", "tool_name", "pattern", "filter"];
const WORDS_FOR_IF: [&str; 2] = ["when", "condition"];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for group in &context.groups {
        let first = group.hooks[0];
        if let Some(node) = first.hook.group() {
            let ignored = node.members().filter_map(|(key, member)| on_group(key, &member, &node, group));
            findings.extend(ignored.map(|finding| finding.about(first.index)));
        }
        for checked in &group.hooks {
            let ignored = checked
                .hook
                .location()
                .node()
                .members()
                .filter_map(|(key, member)| on_handler(key, &member, checked, group));
            findings.extend(ignored.map(|finding| finding.about(checked.index)));
        }
    }
    findings
}

fn ignored(severity: Severity, key: &str, member: &Node<'_>, place: &str) -> Finding {
    Finding::new(severity, member.key_location(), format!("{} does nothing {place}", quote(key)))
}

fn on_group(key: &str, member: &Node<'_>, node: &Node<'_>, group: &MatcherGroup<'_>) -> Option<Finding> {
    if HANDLER_OPTIONS.contains(&key) {
        let handlers = node.get("hooks")?;
        let lacking: Vec<_> =
            handlers.items().filter(|handler| handler.value.is_object() && handler.get(key).is_none()).collect();
        if lacking.is_empty() || member.value == false || member.value == "" {
            return None;
        }
        let (severity, consequence) = match key {
            "if" => (Severity::Warning, "the hooks run whether or not it holds"),
            "async" | "onFailure" => (Severity::Warning, "the hooks run without it"),
            _ => (Severity::Notice, "the hooks run without it"),
        };
        let copies = lacking.iter().map(|handler| handler.location().append(Some(key), member.value.clone()));
        let edits = copies.chain([member.location().remove()]).filter(|_| key == "if" && member.value.is_string());
        let finding = ignored(severity, key, member, "on a group").with_consequence(consequence);
        return Some(finding.with_help("move it into each handler").with_fix(Safety::Unsafe, edits));
    }
    let means_matcher = WORDS_FOR_MATCHER.contains(&key) || misspelt(key, ["matcher"]).is_some();
    if means_matcher && group.written.is_none() && narrows(member, group) {
        let rename = member.value.is_string().then(|| member.key_location().replace_with("matcher"));
        let finding = ignored(Severity::Warning, key, member, "on a group").with_consequence(runs_always(group));
        return Some(
            finding.with_help("the key is `matcher`, and its value one string").with_fix(Safety::Unsafe, rename),
        );
    }
    foreign_key(key, member, "on a group")
}

fn on_handler(key: &str, member: &Node<'_>, checked: &CheckedHook<'_>, group: &MatcherGroup<'_>) -> Option<Finding> {
    let (handler, place) = (checked.hook.handler(), "on a handler");
    match key {
        "matcher" if narrows(member, group) && member.value.as_str() != group.written => {
            let consequence =
                if group.written.is_some() { "only the group's matcher counts".to_owned() } else { runs_always(group) };
            Some(
                ignored(Severity::Warning, key, member, place)
                    .with_consequence(consequence)
                    .with_help("move it to the group, beside `hooks`"),
            )
        }
        "once" if member.value == true && checked.hook.source() != Source::Skill => {
            // These events seldom come twice in a session.
            let is_rare = matches!(group.event.name.as_str(), "SessionStart" | "SessionEnd" | "Setup");
            let finding =
                ignored(if is_rare { Severity::Notice } else { Severity::Warning }, key, member, "outside a skill");
            Some(
                finding
                    .with_consequence("the hook runs every time")
                    .with_help("remove it, and let the command remember that it has run"),
            )
        }
        "async" | "asyncRewake" if member.value == true => {
            let kind = handler.kind().filter(|kind| *kind != HandlerType::Command)?;
            let finding = ignored(Severity::Warning, key, member, &format!("on a handler of type {}", kind.as_str()));
            Some(
                finding
                    .with_consequence("the session waits for the hook")
                    .with_help("remove it: only a command can run in the background"),
            )
        }
        _ => match misspelt(key, HANDLER_OPTIONS) {
            Some(meant) if handler.written().get(meant).is_none() && member.value != false => {
                let finding =
                    ignored(Severity::Warning, key, member, place).with_consequence("the hook runs without it");
                Some(finding.with_help(format!("did you mean `{meant}`?")))
            }
            _ => foreign_key(key, member, place),
        },
    }
}

/// Reports keys that hooks have in other programs, and that do nothing on a group or a handler.
fn foreign_key(key: &str, member: &Node<'_>, place: &str) -> Option<Finding> {
    let (consequence, help) = match key {
        "enabled" | "disabled" if member.value == (key == "disabled") => {
            ("the hook still runs", "remove the hook: no key switches a single one off")
        }
        _ if WORDS_FOR_IF.contains(&key) && member.value != "always" => (
            "the hook runs whether or not it holds",
            "use a permission rule in the handler's `if`, or test in the command",
        ),
        "cwd" | "workingDirectory" => ("the hook starts in the conversation's folder", "begin the command with `cd`"),
        "env" if member.members().next().is_some() => {
            ("the variables are not set", "set them in the command, or in the file's own `env`")
        }
        "background" | "run_in_background" if member.value == true => {
            ("the session waits for the hook", "set `async` on the handler")
        }
        "paths" | "file_paths" | "files" | "glob" | "filePattern" => {
            ("the hook runs for every file", "use a rule such as `Edit(*.py)` in the handler's `if`")
        }
        _ => return None,
    };
    Some(ignored(Severity::Warning, key, member, place).with_consequence(consequence).with_help(help))
}

/// Whether this value, as the group's matcher, would leave anything out.
fn narrows(member: &Node<'_>, group: &MatcherGroup<'_>) -> bool {
    let is_catch_all =
        member.value.as_str().is_some_and(|text| Matcher::new(group.event, Some(text)).matches_everything());
    group.event.matcher.is_some() && !is_catch_all && !member.value.is_null()
}

fn runs_always(group: &MatcherGroup<'_>) -> String {
    format!("runs on every {}", group.event.name)
}
