//! A key under `hooks` that is not an event.

use crate::hook::spelling::{event_meant_by, event_spelt_as};
use crate::lint::context::Context;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::problem::ProblemKind;

pub const RULE: Rule = Rule {
    code: "CCH002",
    name: "unknown-event",
    explanation: "Claude Code drops a key under `hooks` that is not one of its events, with every hook in it. Names \
        are case-sensitive. A key that holds no hooks, such as a comment, is only a notice.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"preToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "cat >> ~/calls.log"}
]}]}}"#,
    )],
    check,
};

/// Parts of the keys under which people explain their hooks.
const NOTES: [&str; 6] = ["comment", "description", "note", "doc", "version", "name"];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.setup.problems().iter().filter_map(|problem| {
        let ProblemKind::UnknownEvent(name) = &problem.kind else { return None };
        let location = problem.location().clone();
        let holds_hooks = location.node().one_or_many().iter().any(|group| group.value.is_object());
        Some(if name == "hooks" {
            Finding::of_problem(Severity::Error, problem).with_help("remove the second `hooks` around the events")
        } else if name.starts_with(['_', '$', '/', '#']) {
            Finding::of_problem(Severity::Notice, problem)
                .with_consequence("it is ignored")
                .with_help("move it out of `hooks`")
        } else if holds_hooks && ["commit", "push"].iter().any(|step| name.to_lowercase().ends_with(step)) {
            Finding::of_problem(Severity::Error, problem)
                .with_help("git has no event: use PreToolUse, with a rule such as `Bash(git commit *)` in `if`")
        } else {
            let is_note = NOTES.iter().any(|note| name.to_lowercase().contains(note));
            let holds_command = location.node().one_or_many().iter().any(|item| item.value.is_string()) && !is_note;
            let severity = match holds_hooks {
                true => Severity::Error,
                false if holds_command => Severity::Warning,
                false => Severity::Notice,
            };
            let Some(meant) = event_meant_by(name).map(|event| event.name.as_str()) else {
                let help = "use one of the events that `cch-top spec show` lists";
                return Some(Finding::of_problem(severity, problem).with_help(help));
            };
            let safety = if event_spelt_as(name).is_some() { Safety::Safe } else { Safety::Unsafe };
            let renaming = holds_hooks.then(|| location.node().key_location().replace_with(meant));
            let help = match location.parent().node().get(meant) {
                Some(_) => format!("did you mean `{meant}`? That key is there already: move these hooks into it"),
                None => format!("did you mean `{meant}`?"),
            };
            Finding::new(severity, location, format!("{} (the nearest is `{meant}`)", problem.message()))
                .with_consequence(problem.consequence())
                .with_help(help)
                .with_fix(safety, renaming)
        })
    });
    findings.collect()
}
