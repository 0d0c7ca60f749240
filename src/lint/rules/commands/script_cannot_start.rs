//! A script that exists and that the system refuses to start.

use std::fs::Metadata;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::analysis::launch::{Launch, ShellKind};
use crate::lint::checked::CheckedHook;
use crate::lint::code::{Code, Language, language_of, opening, shebang_program};
use crate::lint::context::{Context, quote};
use crate::lint::{Finding, Profile, Rule, Severity};
use crate::system::disk;

pub const RULE: Rule = Rule {
    code: "CCH010",
    name: "script-cannot-start",
    explanation: "A script that is started directly needs its execute bit, and a first line that names an \
        interpreter which exists. A carriage return at the end of that line becomes part of the name. \
        A byte order mark hides the line. Behind an interpreter, as in `bash guard.sh`, none of this matters, but \
        a script in UTF-16 or in another language fails there too. \
        Windows has no execute bit. There a handler with `args` can start only a \
        program, and Git Bash cannot run a PowerShell script by itself.",
    example_profile: Profile::Default,
    bad: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.sh"}
]}]}}"#,
        ),
        (".claude/hooks/guard.sh", "exit 0\n"),
    ],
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

const HIDDEN_SHEBANG: &str = "starts with a byte order mark, which hides its `#!` line";

fn check(context: &Context<'_>) -> Vec<Finding> {
    let direct = context.required_launches().filter(|(_, launch)| launch.interpreter.is_none() && !launch.is_split);
    let findings = direct.filter_map(|(checked, launch)| {
        let path = launch.path.as_deref()?;
        let lacks_bit = !checked.host.is_windows()
            && !context.setup.assumed_executable.contains(path)
            && path.metadata().is_ok_and(|metadata| metadata.is_file() && !is_executable(&metadata));
        let (severity, (fault, help)) = match obstacle(checked, path, lacks_bit) {
            Some(obstacle) => (Severity::Error, obstacle),
            None if checked.host.is_windows() => {
                (context.on_this_machine(Severity::Error), obstacle_on_windows(checked, path)?)
            }
            None => (context.on_this_machine(Severity::Error), missing_interpreter(context, path)?),
        };
        let finding = checked.finding(severity, format!("{} {fault}", context.short_path(path)));
        let finding = finding.with_consequence(checked.failure(launch)).with_help(help);
        Some(if lacks_bit { finding.with_chmod_fix(path) } else { finding })
    });
    let misencoded = context.required_launches().filter_map(|(checked, launch)| misencoded(context, checked, launch));
    let misread = context.all_code().filter_map(|(checked, code)| in_other_language(context, checked, code));
    findings.chain(misencoded).chain(misread).collect()
}

/// A script that is handed to the interpreter of another language, as in `bash guard.py`.
fn in_other_language(context: &Context<'_>, checked: CheckedHook<'_>, code: &Code<'_>) -> Option<Finding> {
    let launch = code.launch()?;
    let (path, interpreter) = (launch.path.as_deref()?, launch.interpreter.as_deref().filter(|name| *name != "uv")?);
    let by_name = || match path.extension()?.to_str()? {
        "py" => Some("python3"),
        "js" | "mjs" | "cjs" => Some("node"),
        "sh" => Some("bash"),
        _ => None,
    };
    let start = opening(path)?;
    let meant = shebang_program(&start).or_else(by_name)?;
    let is_other = match language_of(meant)? {
        Language::Sh | Language::OtherShell => !code.is_shell(),
        language => language != code.language,
    };
    // A script can be written in two languages at once, and start the right interpreter itself.
    (is_other && !start.contains("exec")).then(|| {
        let message = format!("{} is not in the language of {}", context.short_path(path), quote(interpreter));
        let finding = checked.finding(Severity::Warning, message).with_consequence("fails every time");
        finding.with_help(format!("start it with {}", quote(meant)))
    })
}

fn misencoded(context: &Context<'_>, checked: CheckedHook<'_>, launch: &Launch) -> Option<Finding> {
    let path = launch.path.as_deref()?;
    let (encoding, _) = Encoding::for_bom(&disk::read_start(path, 3).ok()?)?;
    let interpreter = launch.interpreter.as_deref();
    if interpreter.is_none() && !checked.obeys_shebang() {
        return None;
    }
    let (fault, consequence) = if encoding != UTF_8 {
        // dash drops the zero bytes, and PowerShell reads UTF-16.
        let refuses = interpreter.is_none_or(|name| matches!(name, "bash" | "node") || name.starts_with("python"));
        refuses.then_some(("is saved as UTF-16", checked.failure(launch)))?
    } else if checked.hook.handler().arguments().is_some() {
        interpreter.is_none().then_some((HIDDEN_SHEBANG, checked.failure(launch)))?
    } else {
        // A byte order mark hides the `#!` line, so the shell runs the script itself. That does no harm to a shell
        // script without bashisms.
        let is_shell = shebang_program(opening(path)?.trim_start_matches('\u{feff}'))?.ends_with("sh");
        (interpreter.is_none() && !is_shell).then_some((HIDDEN_SHEBANG, "`sh` runs it in place of its interpreter"))?
    };
    let finding = checked.finding(Severity::Error, format!("{} {fault}", context.short_path(path)));
    Some(finding.with_consequence(consequence).with_help("save it as UTF-8 without a byte order mark"))
}

/// Returns what keeps the script from starting, and the help.
fn obstacle(checked: CheckedHook<'_>, path: &Path, lacks_bit: bool) -> Option<(String, &'static str)> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() {
        return Some(("is not a regular file".to_owned(), "name the script itself"));
    }
    if checked.host.is_windows() {
        return None;
    }
    if lacks_bit {
        return Some(("is not executable".to_owned(), "run `chmod +x` on it"));
    }
    let start = opening(path)?;
    let Some(shebang) = start.split('\n').next()?.strip_prefix("#!") else {
        // A shell runs a script that has no `#!` line itself, but exec form has no shell.
        let needs_one = checked.hook.handler().arguments().is_some() && !start.contains(['\0', '\u{feff}']);
        return needs_one.then(|| ("has no `#!` line".to_owned(), "begin it with one, such as `#!/bin/sh`"));
    };
    shebang.ends_with('\r').then(|| ("has a carriage return on its `#!` line".to_owned(), "save it with LF line ends"))
}

fn obstacle_on_windows(checked: CheckedHook<'_>, script: &Path) -> Option<(String, &'static str)> {
    let ending = script.extension().map(|ending| ending.to_string_lossy().to_lowercase()).unwrap_or_default();
    let has_shebang = opening(script)?.starts_with("#!");
    let (fault, help) = match checked.shell() {
        None if has_shebang || ["sh", "py", "js", "mjs", "ps1"].contains(&ending.as_str()) => (
            "is a script, and without a shell Windows starts only programs",
            "make its interpreter the `command`, and move the script into `args`",
        ),
        Some(ShellKind::GitBash) if ending == "ps1" && !has_shebang => {
            ("is a PowerShell script, but Git Bash runs it", "put `powershell -NoProfile -File` before it")
        }
        _ => return None,
    };
    Some((fault.to_owned(), help))
}

fn missing_interpreter(context: &Context<'_>, script: &Path) -> Option<(String, &'static str)> {
    let start = opening(script)?;
    let named = start.lines().next()?.strip_prefix("#!")?.split_whitespace().next();
    let interpreter = named.filter(|name| !context.setup.places().project().join(name).exists())?;
    Some((format!("needs {}, which does not exist", quote(interpreter)), "correct its `#!` line"))
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    true
}
