//! A handler, group or event that Claude Code rejects.

use serde_json::Value;

use crate::hook::Handler;
use crate::hook::catalogue::CATALOGUE;
use crate::lint::context::Context;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::Location;
use crate::settings::document::Edit;
use crate::settings::problem::ProblemKind;

pub const RULE: Rule = Rule {
    code: "CCH007",
    name: "malformed-hook",
    explanation: "Claude Code drops a malformed handler or group, and ignores an event that is not directly under \
        `hooks`. When the event is one that guards calls, such as PreToolUse, it drops the whole file, \
        plugin or agent instead.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "timeout": "30"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log", "timeout": 30}
]}]}}"#,
    )],
    check,
};

const SHAPE: &str =
    r#"the shape is "hooks": {"EVENT": [{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]}"#;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.problems(|kind| *kind == ProblemKind::Hook).map(|problem| {
        let mut keys = problem.location().pointer().rsplit('/');
        if problem.location().node().value.is_null() && keys.next().is_some_and(|key| CATALOGUE.event(key).is_some()) {
            return Finding::of_problem(Severity::Notice, problem)
                .with_consequence("it is ignored")
                .with_help("remove it");
        }
        let hook = context.hook_at(problem.location());
        let is_field = hook.is_some_and(|index| context.setup.hooks()[index].location() != problem.location());
        let finding = Finding::of_problem(Severity::Error, problem).about(hook);
        let in_handler =
            hook.and_then(|index| repair_handler(context.setup.hooks()[index].location(), problem.location()));
        match in_handler.or_else(|| join_matchers(problem.location())) {
            Some(Repair { safety, help, edit }) => finding.with_help(help).with_fix(safety, [edit]),
            None => finding.with_help(if is_field { "correct this field" } else { SHAPE }),
        }
    });
    findings.collect()
}

struct Repair {
    safety: Safety,
    help: String,
    edit: Edit,
}

fn repair_handler(handler: &Location, invalid: &Location) -> Option<Repair> {
    if handler == invalid {
        return add_type(handler);
    }
    let key = invalid.pointer().strip_prefix(handler.pointer())?.strip_prefix('/')?;
    let text = invalid.node().value.as_str()?.trim();
    let meant: Value = match key {
        "timeout" => text.strip_suffix('s').unwrap_or(text).parse::<u32>().ok().filter(|seconds| *seconds > 0)?.into(),
        "async" | "asyncRewake" | "once" | "continueOnBlock" => text.parse::<bool>().ok()?.into(),
        "type" => {
            CATALOGUE.handlers.keys().map(|kind| kind.as_str()).find(|kind| kind.eq_ignore_ascii_case(text))?.into()
        }
        _ => return None,
    };
    Some(Repair { safety: Safety::Safe, help: format!("write {meant}"), edit: invalid.replace_with(meant) })
}

/// Offers a `type` only when exactly one fits the other fields. A `prompt` field fits two, so it gets no fix.
fn add_type(handler: &Location) -> Option<Repair> {
    let fields = handler.node().value.as_object().filter(|fields| !fields.contains_key("type"))?;
    let is_in_group = handler.pointer().rsplit('/').nth(1) == Some("hooks") && handler.ancestor(1)?.value.is_array();
    let mut fitting = CATALOGUE.handlers.keys().map(|kind| kind.as_str()).filter(|kind| {
        let typed = fields.clone().into_iter().chain([("type".to_owned(), Value::from(*kind))]);
        Handler::new(typed.collect()).validate().is_ok()
    });
    let (Some(kind), None, true) = (fitting.next(), fitting.next(), is_in_group) else { return None };
    Some(Repair {
        safety: Safety::Safe,
        help: format!(r#"add "type": "{kind}""#),
        edit: handler.append(Some("type"), kind),
    })
}

fn join_matchers(invalid: &Location) -> Option<Repair> {
    let list =
        invalid.node().value.as_array().filter(|list| !list.is_empty() && invalid.pointer().ends_with("/matcher"))?;
    let names: Vec<_> = list.iter().map(Value::as_str).collect::<Option<_>>()?;
    let help = "write one string, with `|` between the names".to_owned();
    Some(Repair { safety: Safety::Unsafe, help, edit: invalid.replace_with(names.join("|")) })
}
