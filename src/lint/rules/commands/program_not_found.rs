//! A command that names a program which is not on `PATH`.

use std::collections::HashSet;

use crate::analysis::launch::Launch;
use crate::analysis::shell::{Statement, Word};
use crate::lint::checked::CheckedHook;
use crate::lint::code::{Code, opening, shebang_program};
use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH016",
    name: "program-not-found",
    explanation: "A name without a slash is looked up on `PATH`, never in the project. This is a warning, since \
        Claude Code may be started with another `PATH` than the one that is checked. A program behind \
        `xargs` or `|| true` is still missing, and so is a common one such as `jq` that a shell script calls. A \
        program that the code tests for first is not reported.",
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

/// In a script, only these names are taken for programs. Any other may be a function or a pattern.
#[rustfmt::skip]
const COMMON_TOOLS: &[&str] = &[
    "jq", "yq", "python", "python3", "node", "npx", "npm", "pnpm", "yarn", "bun", "deno", "uv", "uvx", "ruby", "perl",
    "git", "gh", "curl", "rg", "bc", "prettier", "eslint", "ruff", "black", "mypy", "gofmt", "cargo", "rustfmt",
    "shellcheck",
];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.required_launches().filter_map(|(checked, launch)| {
        if launch.path.is_some() && !checked.obeys_shebang() {
            return None;
        }
        let name = looked_up(launch).filter(|_| launch.path.is_none() || !checked.command_texts().any(sets_path))?;
        let is_missing = is_missing(context, &name);
        let help = match checked.hook.handler().arguments() {
            Some(_) if launch.name.contains(' ') => "with `args`, `command` is one program: move the rest into `args`",
            _ if checked.loses_backslashes(launch) => "separate the folders with `/`: the shell drops each `\\`",
            _ if context.setup.places().project().join(&name).is_file() => {
                "a name without `/` is not looked for in the project: begin it with `\"$CLAUDE_PROJECT_DIR\"/`"
            }
            _ => usual_help(context),
        };
        is_missing.then(|| {
            let severity = context.on_this_machine(Severity::Warning);
            let finding = checked.finding(severity, format!("{} is not on PATH", quote(&name)));
            finding.with_consequence(checked.failure(launch)).with_help(help)
        })
    });
    let mut findings: Vec<_> = findings.collect();
    let is_reported = |checked: &CheckedHook<'_>| findings.iter().any(|finding| finding.hook() == Some(checked.index));
    let others: Vec<_> = context.all_code().filter(|(checked, _)| !is_reported(checked)).collect();
    findings.extend(others.into_iter().filter_map(|(checked, code)| called_by(code, checked, context)));
    findings
}

fn is_missing(context: &Context<'_>, name: &str) -> bool {
    context.setup.program_candidates(name).is_some_and(|candidates| !candidates.iter().any(|file| file.is_file()))
}

fn usual_help(context: &Context<'_>) -> &'static str {
    match context.setup.settings().values("env").any(|(_, env)| env.get("PATH").is_some()) {
        true => "`PATH` in the settings' `env` replaces the usual one: write the program's folder out in it",
        false => "install it, or give its full path",
    }
}

/// Finds a missing program in a shell script, or inside `$(…)` in a command line.
fn called_by(code: &Code<'_>, checked: CheckedHook<'_>, context: &Context<'_>) -> Option<Finding> {
    let all = context.code_of(checked.index);
    let sources_a_file =
        |code: &Code<'_>| code.syntax.statements.iter().any(|it| matches!(it.program(), "." | "source" | "eval"));
    if all.iter().any(|code| code.text.contains("PATH=") || sources_a_file(code)) {
        return None;
    }
    let is_provided_for = |name: &str| {
        let mut tests = all.iter().flat_map(|code| &code.syntax.statements);
        tests.any(|test| {
            let names_it = |word: &Word| word.text() == name || word.bare().is_none();
            let installs_it = [name, "install"].iter().all(|text| test.operands().iter().any(|it| it.text() == *text));
            installs_it && test.program() != name
                || matches!(test.program(), "command" | "which" | "type" | "hash")
                    && test.operands().iter().any(names_it)
        })
    };
    let is_uncertain = |call: &Statement| {
        let has_alternative =
            call.followed_by == "||" && !code.text[call.at..].lines().next().is_some_and(hides_failure);
        has_alternative || call.preceded_by == "||" || code.syntax.functions().any(|name| name == call.program())
    };
    let mut seen = HashSet::new();
    let call =
        code.syntax.statements.iter().filter(|call| code.launch().is_some() || call.is_captured).find(|call| {
            let name = call.program();
            COMMON_TOOLS.contains(&name)
                && seen.insert(name)
                && !is_provided_for(name)
                && !is_uncertain(call)
                && is_missing(context, name)
        })?;
    // A script needs `jq` to read its input at all, but may never reach a formatter for another language.
    let is_needed = call.program() == "jq" || code.syntax.unconditional_statements().any(|it| it.at == call.at);
    let severity = context.on_this_machine(if is_needed { Severity::Warning } else { Severity::Notice });
    let message = format!("{} calls {}, which is not on PATH", code.place(context, call.at), quote(call.program()));
    let consequence = if checked.is_guard { "the hook cannot judge the call" } else { "that step fails every time" };
    Some(checked.finding(severity, message).with_consequence(consequence).with_help(usual_help(context)))
}

fn hides_failure(line: &str) -> bool {
    ["|| true", "|| :", "|| echo", "|| exit"].iter().any(|ending| line.contains(ending))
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
