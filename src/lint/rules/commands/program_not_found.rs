//! A command that names a program which is not on `PATH`.

use crate::analysis::launch::Launch;
use crate::lint::code::{opening, shebang_program};
use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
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
    let findings = context.required_launches().filter_map(|(checked, launch)| {
        if launch.path.is_some() && !checked.obeys_shebang() {
            return None;
        }
        let name = looked_up(launch).filter(|_| launch.path.is_none() || !checked.command_texts().any(sets_path))?;
        let is_found = context.setup.program_candidates(&name)?.iter().any(|candidate| candidate.is_file());
        let help = match checked.hook.handler().arguments() {
            Some(_) if launch.name.contains(' ') => "with `args`, `command` is one program: move the rest into `args`",
            _ if checked.loses_backslashes(launch) => "separate the folders with `/`: the shell drops each `\\`",
            _ if context.setup.places().project().join(&name).is_file() => {
                "a name without `/` is not looked for in the project: begin it with `\"$CLAUDE_PROJECT_DIR\"/`"
            }
            _ => "install it, or give its full path",
        };
        (!is_found).then(|| {
            let severity = context.on_this_machine(Severity::Warning);
            let finding = checked.finding(severity, format!("{} is not on PATH", quote(&name)));
            finding.with_consequence(checked.failure(launch)).with_help(help)
        })
    });
    findings.collect()
}

/// The program itself, or the interpreter that a script's `#!/usr/bin/env` line asks for.
fn looked_up(launch: &Launch) -> Option<String> {
    let Some(path) = &launch.path else { return Some(launch.name.clone()) };
    let start = launch.interpreter.is_none().then(|| opening(path))??;
    let line = start.split('\n').next().filter(|line| line.starts_with("#!/usr/bin/env ") && !line.ends_with('\r'))?;
    let is_plain = line.split_whitespace().skip(1).all(|word| !word.contains(['/', '=']));
    shebang_program(line).filter(|_| is_plain).map(str::to_owned)
}

fn sets_path(command: &str) -> bool {
    ["PATH=", ". ", "source ", "eval "].iter().any(|sign| command.contains(sign))
}
