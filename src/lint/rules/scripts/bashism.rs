//! Syntax of bash, in code that `/bin/sh` runs.

use std::path::Path;
use std::sync::LazyLock;

use crate::analysis::launch::ShellKind;
use crate::analysis::shell::{self, Bashism, DashOutcome};
use crate::lint::checked::CheckedHook;
use crate::lint::code::{Code, CodeOrigin, Language};
use crate::lint::context::Context;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::system::disk;

pub const RULE: Rule = Rule {
    code: "CCH024",
    name: "bashism",
    explanation: "A command runs under `/bin/sh`, even with `\"shell\": \"bash\"`, and so does a script behind `sh`, \
        with `#!/bin/sh` or with no `#!` line. On Debian and Ubuntu that is dash. There `[[` is not found, \
        so a guard built on it passes everything, and `<<<` is a syntax error with status 2, which blocks \
        everything. Where `/bin/sh` is not dash this is a notice, for the sake of other machines. On Windows \
        it is not reported, since the `sh` of Git Bash is bash.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "if [[ $(cat) == *.env* ]]; then exit 2; fi"}
]}]}}"#,
    )],
    good: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "case $(cat) in *.env*) exit 2 ;; esac"}
]}]}}"#,
    )],
    check,
};

const SH: &str = "/bin/sh";
const LARGEST_DASH: u64 = 1 << 20;

/// Whether `/bin/sh` supports `pipefail`. Recent versions of dash do, and their binary then contains that word.
static SH_HAS_PIPEFAIL: LazyLock<bool> = LazyLock::new(|| {
    let program = disk::read_start(Path::new(SH), LARGEST_DASH);
    program.is_ok_and(|bytes| memchr::memmem::find(&bytes, b"pipefail").is_some())
});

fn check(context: &Context<'_>) -> Vec<Finding> {
    if context.setup.host().is_windows() {
        return Vec::new();
    }
    context.all_code().filter_map(|(checked, code)| worst(context, checked, code)).collect()
}

fn worst(context: &Context<'_>, checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Finding> {
    let knows_its_shell = ["BASH_VERSION", "exec bash", "exec /bin/bash", "exec /usr/bin/env bash"];
    if code.language != Language::Sh || knows_its_shell.iter().any(|sign| code.text.contains(sign)) {
        return None;
    }
    let mut bashisms = shell::bashisms(&code.text, &code.syntax);
    bashisms.retain(|bashism| bashism.construct != "`pipefail`" || !*SH_HAS_PIPEFAIL);
    let Bashism { at, construct, portable, outcome } = bashisms.into_iter().min_by_key(|it| (it.outcome, it.at))?;
    let (severity, consequence) = match outcome {
        _ if checked.host.default_shell != ShellKind::Dash => {
            (Severity::Notice, "it goes wrong where `/bin/sh` is dash, as on Debian and Ubuntu")
        }
        DashOutcome::Aborts if code.launch().is_none() => (Severity::Error, checked.blocking_failure()),
        DashOutcome::Aborts => (Severity::Warning, "the script ends there with status 2, which counts as a block"),
        DashOutcome::Fails if checked.event.guard => {
            (code.max_severity(), "that step always fails, so the guard misjudges calls")
        }
        DashOutcome::Fails => (code.max_severity(), "that step fails every time"),
        DashOutcome::LosesStatus => (Severity::Warning, "the step goes to the background, and always seems to succeed"),
        DashOutcome::LosesOutput => {
            (Severity::Warning, "the step goes to the background, and nothing reaches the file")
        }
        DashOutcome::DetachesLast if checked.event.guard => {
            (Severity::Warning, "the step goes to the background, so it gets no input and cannot block")
        }
        DashOutcome::DetachesLast | DashOutcome::Detaches => {
            (Severity::Notice, "the step goes to the background, and its output is not redirected")
        }
    };
    let (help, command) = match (code.origin, checked.command_line()) {
        (CodeOrigin::CommandLine, Some(line)) => {
            ("or wrap the command in `bash -c`", Some(format!("bash -c '{}'", line.replace('\'', r"'\''"))))
        }
        _ => ("or have bash run it", None),
    };
    let message = format!("{} uses {construct}, but is run by `sh`, not bash", code.place(context, at));
    let finding =
        checked.finding(severity, message).with_consequence(consequence).with_help(format!("use {portable}, {help}"));
    // The fix is unsafe: a test that always failed can now succeed, which changes the calls that are blocked.
    Some(checked.with_command(finding, Safety::Unsafe, command))
}
