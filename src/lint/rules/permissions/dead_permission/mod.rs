//! A permission rule that Claude Code accepts, but that misses the calls it was written for.

mod commands;
mod compounds;
mod paths;
mod tools;
mod web;

use super::fault::{self, Advice, Certainty, Fault};
use crate::analysis::condition::{Operand, habits};
use crate::analysis::permission::PermissionRule;
use crate::lint::context::Context;
use crate::lint::{Finding, Profile, Rule};

pub const RULE: Rule = Rule {
    code: "CCH053",
    name: "dead-permission",
    explanation: "Claude Code accepts many permission rules that never match, mostly in silence. A path with one \
        leading `/` is counted from the project, or from the config folder in user settings: an absolute path starts \
        with `//` or `~/`. Variables are not expanded. Only `Read(path)` and `Edit(path)` guard files. A Bash rule is \
        a glob without redirections, and an allow rule is tried on each command of a line alone. `:*` ends a whole \
        word, and makes any other `*` literal. A WebFetch rule names a host, with no port or path. Even a sound \
        Bash rule only compares text: denying `Bash(git push *)` does not stop `git -C . push`.",
    example_profile: Profile::Default,
    bad: &[(".claude/settings.json", r#"{"permissions": {"deny": ["Read(/home/me/.ssh/**)"]}}"#)],
    good: &[(".claude/settings.json", r#"{"permissions": {"deny": ["Read(//home/me/.ssh/**)"]}}"#)],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let scripts = commands::package_scripts(context.setup);
    fault::report(context, |rule| {
        if rule.skip_reason().is_some() {
            return None;
        }
        tools::diagnose(rule, context.setup).or_else(|| diagnose_specifier(rule, context, &scripts))
    })
}

fn diagnose_specifier(rule: &PermissionRule<'_>, context: &Context<'_>, scripts: &[String]) -> Option<Fault> {
    let condition = rule.condition();
    let (specifier, operand) = (condition.specifier?, condition.operand());
    if habits::holds_several_rules(specifier) && !habits::has_quotes(specifier) {
        return Some(Fault::new(Certainty::Certain, "holds several rules, and is read as one", fault::one_each()));
    }
    let labels: &[&str] = match (condition.tool, operand) {
        ("WebFetch", _) => return web::diagnose_fetch(specifier),
        ("WebSearch", _) => return web::diagnose_search(specifier),
        (_, Operand::Command) => &["command:", "command="],
        (_, Operand::Path(_)) => &["file_path:", "file_path=", "path:", "file://", "file:"],
        _ => return None,
    };
    let labelled = labels.iter().find_map(|label| Some((label, specifier.strip_prefix(label)?.trim())));
    // `command:*` is a sound rule about the shell's `command`.
    if let Some((label, value)) = labelled.filter(|(_, value)| *value != "*") {
        let root = if label.ends_with('/') { "/" } else { "" };
        let advice = Advice::Write(format!("{}({root}{value})", condition.tool));
        return Some(Fault::new(Certainty::Certain, format!("takes `{label}` for part of the pattern"), advice));
    }
    if habits::looks_like_regex(specifier, operand) {
        let glob = specifier.replace(".*", "*");
        let advice = if glob.contains(['^', '$', '\\', '|']) {
            Advice::text("use `*` for any text, and one rule for each choice")
        } else {
            Advice::Write(format!("{}({glob})", condition.tool))
        };
        return Some(Fault::new(Certainty::Likely, "is read as a glob, not as a regular expression", advice));
    }
    match operand {
        Operand::Command => commands::diagnose(specifier.trim(), rule.list, scripts),
        _ => paths::diagnose(specifier, rule, context.setup),
    }
}
