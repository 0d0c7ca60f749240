//! A command that names a program which is not on `PATH`.

use crate::hook::launch::Launch;
use crate::lint::code::shebang_program;
use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::settings::files;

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

/// The kernel reads no more of a script's first line than this.
const LONGEST_SHEBANG: u64 = 256;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.required_launches().filter_map(|(checked, launch)| {
        let name = looked_up(launch).filter(|_| launch.path.is_none() || !checked.command_texts().any(sets_path))?;
        let is_found = context.setup.program_candidates(&name)?.iter().any(|candidate| candidate.is_file());
        let help = match checked.hook.handler().arguments() {
            Some(_) if launch.name.contains(' ') => "with `args`, `command` is one program: move the rest into `args`",
            _ => "install it, or give its full path",
        };
        (!is_found).then(|| {
            Finding::new(Severity::Warning, checked.field("command"), format!("{} is not on PATH", quote(&name)))
                .costing(checked.failure(launch))
                .mended_by(help)
                .about(checked.index)
        })
    });
    findings.collect()
}

/// The program itself, or the interpreter that a script's `#!/usr/bin/env` line asks for.
fn looked_up(launch: &Launch) -> Option<String> {
    let Some(path) = &launch.path else { return Some(launch.name.clone()) };
    let start = launch.interpreter.is_none().then(|| files::read_start(path, LONGEST_SHEBANG))?.ok()?;
    let start = String::from_utf8_lossy(&start);
    let line = start.split('\n').next().filter(|line| line.starts_with("#!/usr/bin/env ") && !line.ends_with('\r'))?;
    let is_plain = line.split_whitespace().skip(1).all(|word| !word.contains(['/', '=']));
    shebang_program(line).filter(|_| is_plain).map(str::to_owned)
}

fn sets_path(command: &str) -> bool {
    ["PATH=", ". ", "source ", "eval "].iter().any(|sign| command.contains(sign))
}
