//! A command that names a program which is not on `PATH`.

use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};

pub(super) const RULE: Rule = Rule {
    code: "CCH016",
    name: "program-not-found",
    explanation: "A name without a slash is looked up on `PATH`, never in the project. This is a warning, since \
        Claude Code may be started with another `PATH` than the one that is checked. A program that the \
        command tests for first, or does without, is not reported.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "shop-notify --done"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [
  {"type": "command", "command": "command -v shop-notify >/dev/null && shop-notify --done"}
]}]}}"#,
    )],
    check,
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let programs = context.required_launches().filter(|(_, launch)| launch.path.is_none());
    let findings = programs.filter_map(|(checked, launch)| {
        let is_found = context.setup.program_candidates(&launch.name)?.iter().any(|candidate| candidate.is_file());
        let help = match checked.hook.handler().arguments() {
            Some(_) if launch.name.contains(' ') => "with `args`, `command` is one program: move the rest into `args`",
            _ => "install it, or give its full path",
        };
        (!is_found).then(|| {
            Finding::new(Severity::Warning, checked.field("command"), format!("{} is not on PATH", quote(&launch.name)))
                .costing(checked.failure(launch))
                .mended_by(help)
                .about(checked.index)
        })
    });
    findings.collect()
}
