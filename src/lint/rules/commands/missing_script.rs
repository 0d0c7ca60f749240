//! A command that names a script which is not there.

use std::io::ErrorKind;
use std::path::Path;

use crate::analysis::launch::{Launch, Need, ShellKind};
use crate::analysis::shell;
use crate::lint::checked::CheckedHook;
use crate::lint::context::Context;
use crate::lint::fix::Safety;
use crate::lint::{Finding, Profile, Rule, Severity};

pub const RULE: Rule = Rule {
    code: "CCH009",
    name: "missing-script",
    explanation: "A hook whose script is missing fails, and a guard that fails lets the call through. Behind `sh` or \
        `python3` the status is 2 instead, which blocks every call. A script that the command tests for \
        first is not reported; nor is one whose path is only known at run time. Behind `|| true` it is a notice.",
    example_profile: Profile::Default,
    bad: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.sh"}
]}]}}"#,
    )],
    good: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.sh"}
]}]}}"#,
        ),
        (".claude/hooks/guard.sh", "#!/bin/sh\nexit 0\n"),
    ],
    check,
};

/// An installation or a build fills these folders.
const GENERATED_FOLDERS: [&str; 8] = ["node_modules", ".venv", "venv", "vendor", "target", "dist", "build", "out"];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let findings = context.required_launches().filter_map(|(checked, launch)| {
        let path = launch.path.as_deref()?;
        let is_absent = path.metadata().is_err_and(|error| error.kind() != ErrorKind::PermissionDenied);
        let is_lost = is_absent || context.is_plugins_own(checked, launch);
        if !(is_lost || launch.is_split && path.is_dir()) || checked.refused_plugin_variable().is_some() {
            return None;
        }
        let (message, help) = diagnose(context, checked, launch, path);
        let is_certain = is_shipped(context, checked, launch, path);
        let severity = if is_certain { Severity::Error } else { context.on_this_machine(Severity::Error) };
        // The command may be meant for machines that lack the script.
        let severity = if launch.need == Need::Silenced { Severity::Notice } else { severity };
        let finding = checked.finding(severity, message).with_consequence(checked.failure_when_missing(launch));
        Some(checked.with_command(finding.with_help(help), Safety::Safe, fixed_command(context, checked, launch)))
    });
    findings.collect()
}

/// Whether the script should be in the checkout itself, so that it is missing on every machine.
fn is_shipped(context: &Context<'_>, checked: CheckedHook<'_>, launch: &Launch, path: &Path) -> bool {
    let (hook, project) = (checked.hook, context.setup.places().project());
    let names_root = hook.plugin_id().is_none() || checked.command_texts().any(|it| it.contains("CLAUDE_PLUGIN_ROOT"));
    let inside = path.strip_prefix(hook.plugin_root().unwrap_or(project)).or(path.strip_prefix(project)).ok();
    // A plugin is installed as it is, and nothing builds it.
    let is_made =
        |name: &&str| hook.plugin_id().is_none() && inside.is_some_and(|it| it.iter().any(|part| part == *name));
    context.is_plugins_own(checked, launch) || names_root && inside.is_some() && !GENERATED_FOLDERS.iter().any(is_made)
}

/// Returns the message and the help.
fn diagnose(context: &Context<'_>, checked: CheckedHook<'_>, launch: &Launch, path: &Path) -> (String, &'static str) {
    let (handler, root) = (checked.hook.handler(), checked.hook.plugin_root());
    let is_exec_form = handler.arguments().is_some();
    let unexpanded =
        || format!("{} is not expanded, and so does not exist", context.short_path(Path::new(&launch.name)));
    let missing = || format!("{} does not exist", context.short_path(path));
    if launch.is_split {
        ("an unquoted variable splits the script's path at a space".to_owned(), "put the variable in double quotes")
    } else if root.is_none() && handler.written().to_string().contains("CLAUDE_PLUGIN_ROOT") {
        ("`CLAUDE_PLUGIN_ROOT` is not set outside plugins and skills".to_owned(), "use `$CLAUDE_PROJECT_DIR` instead")
    } else if checked.shell() == Some(ShellKind::PowerShell) {
        let help = match checked.command_texts().any(|text| text.contains("$CLAUDE_")) {
            true => "PowerShell runs this command: write the variable as `$env:NAME`, since `$NAME` is empty there",
            false => "create the script, or correct the path",
        };
        (missing(), help)
    } else if is_exec_form
        && launch.interpreter.is_none()
        && launch.name.split('/').next().is_some_and(|it| it.contains(' '))
    {
        (missing(), "with `args`, `command` is one program: move the rest into `args`")
    } else if is_exec_form && launch.name.contains(['$', '~', '"']) {
        (unexpanded(), "with `args` there is no shell: only `${CLAUDE_PROJECT_DIR}`, with braces, is filled in")
    } else if launch.name.starts_with('~') {
        (unexpanded(), "take `~` out of the quotes, or use `$HOME`")
    } else if launch.name.contains('$') || launch.name.matches('%').count() > 1 {
        (unexpanded(), "write the variable as `$NAME`, in double quotes")
    } else if launch.follows_conversation && root.is_some_and(|root| root.join(&launch.name).exists()) {
        let message = format!("{} is looked for in the session's folder", context.short_path(Path::new(&launch.name)));
        (message, "begin it with `${CLAUDE_PLUGIN_ROOT}/`, which is the plugin's or skill's own folder")
    } else if checked.loses_backslashes(launch) {
        (missing(), "separate the folders with `/`: the shell drops each `\\`")
    } else if is_in_project_after_all(context, path) {
        (missing(), "the project has this script: begin its path with `\"$CLAUDE_PROJECT_DIR\"/.claude/`")
    } else {
        (missing(), help_if_above_project(context, path).unwrap_or("create the script, or correct the path"))
    }
}

/// The help for a script that would be found if its path were counted from the home folder or another one above.
fn help_if_above_project(context: &Context<'_>, path: &Path) -> Option<&'static str> {
    let places = context.setup.places();
    let relative = path.strip_prefix(places.project()).ok().filter(|relative| relative.starts_with(".claude"))?;
    if places.home().join(relative).is_file() {
        return Some("the home folder has this script: begin its path with `~/.claude/`");
    }
    let is_above = places.project().ancestors().skip(1).any(|folder| folder.join(relative).is_file());
    is_above.then_some("a folder above the project has this script: put one `../` before `.claude` for each level")
}

/// Whether the project has the script, although the path is another machine's or starts with a placeholder.
fn is_in_project_after_all(context: &Context<'_>, path: &Path) -> bool {
    let own = |(_, rest)| context.setup.places().project().join(".claude").join::<&str>(rest);
    let path = context.setup.places().system().with_forward_slashes(path);
    path.rsplit_once(".claude/").map(own).is_some_and(|own| own.is_file())
}

/// The command with the script's path spelt as it was meant, if the script is then found.
fn fixed_command(context: &Context<'_>, checked: CheckedHook<'_>, launch: &Launch) -> Option<String> {
    let (places, root) = (context.setup.places(), checked.hook.plugin_root());
    let roots =
        [("HOME", Some(places.home())), ("CLAUDE_PROJECT_DIR", Some(places.project())), ("CLAUDE_PLUGIN_ROOT", root)];
    let resolve = |word: &str| {
        let (name, rest) = word.strip_prefix("\"${")?.strip_suffix('"')?.split_once("}/")?;
        let folder = roots.iter().find(|(known, _)| *known == name)?.1?;
        Some(folder.join(rest)).filter(|path| path.is_file())
    };
    if checked.hook.handler().arguments().is_some() {
        let command = checked.hook.handler().command().filter(|command| *command == launch.name)?;
        let word =
            shell::requoted(command).filter(|word| word.starts_with("\"${CLAUDE_") && resolve(word).is_some())?;
        return Some(word.trim_matches('"').to_owned());
    }
    checked.rewritten_line(|written| {
        let is_meant =
            launch.is_split && !written.starts_with(['"', '~']) || written.replace(['"', '\''], "") == launch.name;
        let in_plugin = || shell::requoted(&format!("$CLAUDE_PLUGIN_ROOT/{}", written.trim_start_matches("./")));
        let word = shell::requoted(written).or_else(|| in_plugin().filter(|_| launch.follows_conversation));
        word.filter(|word| is_meant && resolve(word).is_some())
    })
}
