//! Tests how lint judges hooks on Windows. Only `Places` says which system it is, so these run everywhere.

use serde_json::{Value, json};

use super::{Options, check};
use crate::support::Home;
use crate::system::System;
use crate::{Places, Setup};

#[derive(Clone, Copy, PartialEq)]
enum Installed {
    GitBash,
    PowerShellOnly,
}

/// The code and the help of each finding about one guard, notices included.
fn findings(installed: Installed, mut handler: Value) -> Vec<String> {
    let home = Home::new();
    for program in ["~/Git/bin/bash.exe", "~/Git/usr/bin/grep.exe", "~/bin/node.exe", "~/bin/npx.cmd", "bin/guard.exe"]
    {
        home.write(program, "");
    }
    home.write("~/bin/powershell.exe", "");
    home.write("hooks/plain.sh", "if [[ $(cat) == *rm* ]]; then exit 2; fi\r\n");
    home.write("hooks/unix.py", "#!/usr/local/bin/python9\r\n");
    home.write("hooks/guard.ps1", "exit 0\r\n");
    home.write("hooks/weak.sh", "#!/bin/bash\nif grep -q rm; then echo Blocked >&2; exit 1; fi\n");
    handler["type"] = "command".into();
    let settings = json!({"hooks": {"PreToolUse": [{"matcher": "Bash|PowerShell", "hooks": [handler]}]}});
    home.write(".claude/settings.json", settings.to_string());
    let trust = json!({"projects": {home.project().to_str().unwrap(): {"hasTrustDialogAccepted": true}}});
    home.write("~/.claude.json", trust.to_string());

    let mut env = vec![("Path", home.path("~/bin").display().to_string())];
    env.extend((installed == Installed::GitBash).then(|| ("PROGRAMFILES", home.home().display().to_string())));
    let places = Places::new(home.home(), home.project()).with_managed_dir(home.managed()).with_env(env);
    let findings = check(&Setup::load(&places.on_system(System::Windows)), &Options::default());
    findings.iter().map(|finding| format!("{} {}", finding.code(), finding.help())).collect()
}

#[track_caller]
fn assert_one(installed: Installed, handler: Value, code: &str, help: &str) {
    let found = findings(installed, handler.clone());
    assert!(found.len() == 1 && found[0].starts_with(code) && found[0].contains(help), "{handler}: {found:?}");
}

#[test]
fn what_is_wrong_only_on_unix_is_not_reported() {
    for command in [
        r#""$CLAUDE_PROJECT_DIR"/hooks/plain.sh"#,
        r#"bash "$CLAUDE_PROJECT_DIR\hooks\plain.sh""#,
        r#""$CLAUDE_PROJECT_DIR"/hooks/unix.py"#,
        r#""$CLAUDE_PROJECT_DIR"/bin/guard"#,
        r#"powershell.exe -NoProfile -ExecutionPolicy Bypass -File "$CLAUDE_PROJECT_DIR/hooks/guard.ps1""#,
        r#"powershell -Command "[console]::beep(800, 200)""#,
        "[[ -n $(grep rm) ]] && exit 2; npx prettier --check",
    ] {
        assert_eq!(findings(Installed::GitBash, json!({"command": command})), [""; 0], "{command}");
    }
}

#[test]
fn git_bash_commands_and_their_scripts_are_checked() {
    for (command, code, help) in [
        (r#""$CLAUDE_PROJECT_DIR"/hooks/gone.sh"#, "CCH009", "create the script"),
        (r#"node.exe "$CLAUDE_PROJECT_DIR\hooks\gone.js""#, "CCH009", "create the script"),
        (r#"powershell -File "$CLAUDE_PROJECT_DIR/gone.ps1""#, "CCH009", "create the script"),
        (r"bash $CLAUDE_PROJECT_DIR\hooks\plain.sh", "CCH009", "the shell drops each"),
        (r"C:\Users\dev\guard.exe", "CCH016", "the shell drops each"),
        ("shop-guard", "CCH016", "install it"),
        (r#""$CLAUDE_PROJECT_DIR"/hooks/guard.ps1"#, "CCH010", "powershell -NoProfile -File"),
        (r#""$CLAUDE_PROJECT_DIR"/hooks/weak.sh"#, "CCH027", "2"),
    ] {
        assert_one(Installed::GitBash, json!({"command": command}), code, help);
    }
}

#[test]
fn without_git_bash_a_command_is_powershell() {
    for command in [
        r#"& "$env:CLAUDE_PROJECT_DIR\hooks\guard.ps1""#,
        r#"powershell -File "${CLAUDE_PROJECT_DIR}\hooks\guard.ps1""#,
        "Write-Host 'it`s done'",
        "if (Test-Path gone.ps1) { ./gone.ps1 }",
    ] {
        assert_eq!(findings(Installed::PowerShellOnly, json!({"command": command})), [""; 0], "{command}");
    }
    let gone = json!({"command": r#"& "$env:CLAUDE_PROJECT_DIR\hooks\gone.ps1""#, "shell": "powershell"});
    let unset = json!({"command": r#"& "$CLAUDE_PROJECT_DIR\hooks\guard.ps1""#});
    assert_one(Installed::GitBash, gone, "CCH009", "create the script");
    assert_one(Installed::PowerShellOnly, unset, "CCH009", "$env:NAME");
    assert_one(Installed::PowerShellOnly, json!({"command": "true", "shell": "bash"}), "CCH016", "install it");
}

#[test]
fn exec_form_starts_programs_and_no_scripts() {
    let direct = |file: &str| json!({"command": format!("${{CLAUDE_PROJECT_DIR}}/{file}"), "args": []});
    assert_eq!(findings(Installed::GitBash, direct("bin/guard")), [""; 0]);
    assert_one(Installed::GitBash, direct("hooks/unix.py"), "CCH010", "move the script into `args`");
}
