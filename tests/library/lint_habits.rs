//! Faults that come from how people write hooks for other tools, each beside a healthy twin.

use cch_top::lint::Finding;
use serde_json::{Value, json};

use crate::configured::*;
use crate::support::Home;

const SCRIPT: &str = "\"$CLAUDE_PROJECT_DIR\"/.claude/hook";

/// Programs that this machine lacks are left out.
fn complaints(settings: Value, script: &str) -> Vec<Finding> {
    let home = Home::trusted();
    home.write(".claude/hook", script);
    home.write("hook.ts", script);
    home.write_json(PROJECT, settings);
    home.complaints().into_iter().filter(|finding| finding.code() != "CCH016").collect()
}

fn codes(event: &str, line: &str, script: &str) -> String {
    complaints(hook(event, "", command(line)), script).iter().map(Finding::code).collect()
}

#[test]
fn a_script_is_found_behind_a_package_runner_and_options() {
    for runner in [
        "npx -y tsx",
        "pnpm exec tsx",
        "uv run --with rich python",
        "uv run --with rich",
        "bash -l",
        "node --import tsx",
    ] {
        assert_eq!(codes("PreToolUse", &format!("{runner} gone.ts"), ""), "CCH009", "{runner}");
        assert_eq!(codes("PreToolUse", &format!("{runner} hook.ts"), ""), "", "{runner}");
    }
    for line in ["npx eslint gone.ts", "uv run --directory web python gone.py", "npx tsx watch", "bash -l -c ./gone"] {
        assert_eq!(codes("PreToolUse", line, ""), "", "{line}");
    }
    assert_eq!(codes("PreToolUse", "npx tsx hook.ts", "check(process.env.CLAUDE_TOOL_INPUT)"), "CCH020");
}

#[test]
fn command_lines() {
    for (line, expected) in [
        ("fmt {file_path}", "CCH021"),
        ("fmt %CLAUDE_FILE_PATH%", "CCH021"),
        ("fmt $env:CLAUDE_FILE_PATH", "CCH021"),
        ("jq -r .cwd | xargs -I {file} fmt {file}; date +%FILE%", ""),
        ("{{PROJECT}}/.claude/hook", "CCH009"),
        ("jq -r .command | grep -q rm && exit 2; exit 0", "CCH035"),
        ("jq -r '.toolInput.command // empty'", "CCH035"),
        ("jq -r '.tool_input.command // .command'", ""),
        ("jq -r .command tasks.json; cat tasks.json | jq .command", ""),
        ("jq -r .scratch", ""),
        ("grep -q rm && (echo No >&2; exit 2) || exit 0", "CCH027"),
        ("grep -q rm && (echo No >&2; exit 2)", ""),
        ("grep -q rm && { echo No >&2; exit 2; } || exit 0", ""),
        ("cat | while read -r line; do test \"$line\" = rm && exit 2; done; exit 0", "CCH027"),
        ("cat | while read -r line; do test \"$line\" = rm && exit 2; done || exit 2; exit 0", ""),
        ("set -e; cat | while read -r line; do test \"$line\" != rm || exit 2; done; exit 0", ""),
        ("while read -r line; do test \"$line\" = rm && exit 2; done; exit 0", ""),
        (r#"echo '{"action": "block"}'"#, "CCH028"),
        (r#"echo '{"allow": false}'"#, "CCH028"),
        (r#"echo '{"action": "log"}'"#, ""),
        (r#"{ date; echo '{"decision": "deny"}'; } >> ~/log"#, ""),
        (r#"{ date; } >> ~/log; echo '{"decision": "deny"}'"#, "CCH028"),
    ] {
        assert_eq!(codes("PreToolUse", line, ""), expected, "{line}");
    }
    assert_eq!(codes("UserPromptSubmit", "jq -r .user_prompt", ""), "CCH035");
    assert_eq!(codes("PostToolUse", "jq -r .tool_output", ""), "CCH035");
    assert_eq!(codes("FileChanged", "jq -r .file_path", ""), "");
    assert_eq!(codes("PermissionRequest", r#"echo '{"decision": "allow"}'"#, ""), "CCH028");
}

#[test]
fn scripts() {
    let (shell, python) = ("#!/bin/sh\ncall=$(cat)\n", "#!/usr/bin/env python3\n");
    let main =
        "def main():\n    if bad():\n        print('Blocked', file=sys.stderr)\n        return 1\n\nsys.exit(main())";
    for (start, code, expected) in [
        (shell, "line=$(echo \"$call\" | jq -r '.command // empty')", "CCH035"),
        (shell, "call=$(cat task.json)\nline=$(echo \"$call\" | jq -r .command)", ""),
        (shell, "if risky; then echo 'A protected file' >&2; exit 1; fi", "CCH027"),
        (shell, "if risky; then echo 'Warning: a protected file' >&2; exit 1; fi", ""),
        (python, "call = json.load(sys.stdin)\nline = call.get('command', '')", "CCH035"),
        (python, "call = json.load(sys.stdin)\nline = call.get('tool_input', call).get('command')", ""),
        (python, "path = sys.argv[1]", "CCH020"),
        (python, "path = sys.argv[1] if len(sys.argv) > 1 else '.'", ""),
        (python, main, "CCH027"),
        (python, &main.replace('1', "2"), ""),
        #[cfg(unix)]
        ("#!bin/sh\n", "", "CCH010"),
        (shell, "trap '[ $? = 0 ] || exit 2' EXIT\nif risky; then echo Blocked >&2; exit 1; fi", ""),
        (shell, "trap 'rm -f x' EXIT\ntest -e x && exit 2\nif risky; then echo Blocked >&2; exit 1; fi", "CCH027"),
        (shell, "check() { if risky; then echo Blocked >&2; exit 1; fi; }\n( check ) || exit 2", ""),
        (python, "if bad():\n    sys.exit(f'Blocked: {why}')", "CCH027"),
        (python, "if not jq:\n    sys.exit('jq is not installed')", ""),
        (python, "if sys.argv[1:]:\n    a()\n    b()\n    c()\n    print('Refused')\n    sys.exit(1)\nsys.exit(2)", ""),
        ("#!/bin/sh\n", "c=\"$1\"\ntest \"$c\" = rm && exit 2\nexit 0", "CCH020"),
        ("#!/usr/bin/env node\n", "const d = JSON.parse(fs.readFileSync(0, 'utf8'));\ncheck(d.command)", "CCH035"),
        ("#!/usr/bin/env node\n", "const d = JSON.parse(fs.readFileSync(0));\ncheck(d.tool_input.command)", ""),
    ] {
        assert_eq!(codes("PreToolUse", SCRIPT, &format!("{start}{code}\n")), expected, "{code}");
    }
}

#[test]
fn the_help_fits_the_mistake() {
    let on_edit = |key, value: Value| hook("PostToolUse", "Edit", with(command("true"), key, value));
    for (settings, help) in [
        (on_edit("cwd", json!("web")), "`cd`"),
        (on_edit("env", json!({"MODE": "fast"})), "own `env`"),
        (on_edit("run_in_background", json!(true)), "`async`"),
        (on_edit("file_paths", json!(["*.py"])), "`if`"),
        (hook("PreCommit", "", command("true")), "git commit"),
        (hook("PostToolUse", "*.py", command("true")), "`Edit(*.py)`"),
        (hook("PostToolUse", "Edit|Write(src/**)", command("true")), "`Write(…)`"),
        (hook("PostToolUse", "Edit:*.ts", command("true")), "`Edit(…)`"),
        (
            hook("Stop", "", command(if cfg!(unix) { "/Users/dev/.claude/hook" } else { "D:/dev/.claude/hook" })),
            "the project has this script",
        ),
        (hook("Stop", "", command(r"sh .claude\hook")), "with `/`"),
        (json!({"mcpServers": {"stock": {"command": "stock"}}}), ".mcp.json"),
    ] {
        let found = complaints(settings, "");
        assert!(found.len() == 1 && found[0].help().contains(help), "{help}: {found:?}");
    }
}

#[test]
fn a_name_is_no_refusal_and_a_subshell_ends_a_script_that_stops_on_failure() {
    let found = |script: &str| codes("PreToolUse", &format!("bash {SCRIPT}"), script);
    let giving_up = "PROTECTED=.env\ncd /srv || exit 1\ngrep -q \"$PROTECTED\" && exit 2\nexit 0\n";
    assert_eq!(found(giving_up), "");
    assert_eq!(found("grep -q .env || exit 0\necho 'a protected file' >&2\nexit 1\n"), "CCH027");

    let looping = "cat | while read -r line; do exit 2; done\nexit 0\n";
    assert_eq!(found(looping), "CCH027");
    assert_eq!(codes("PreToolUse", &format!("bash -e {SCRIPT}"), looping), "");
}

#[test]
fn a_field_of_the_input_is_judged_by_the_tools_that_match() {
    for (matcher, filter, expected) in [
        ("Edit|Write", ".tool_input.path", 1),
        ("Bash", ".tool_input.cmd", 1),
        ("Edit|Write", ".tool_input.file_path // .tool_input.path", 0),
        ("Edit|Write", ".tool_input.command", 1),
        ("Edit|Write", ".tool_input.command // .tool_input.content", 0),
        ("Edit|Grep", ".tool_input.path", 0),
        ("", ".tool_input.path", 0),
    ] {
        let found = complaints(hook("PreToolUse", matcher, command(&format!("jq -r '{filter}'"))), "");
        assert_eq!(found.iter().filter(|finding| finding.code() == "CCH035").count(), expected, "{matcher} {filter}");
    }
}

#[test]
fn a_script_in_the_wrong_encoding_cannot_start() {
    let home = Home::trusted();
    let script = home.write(".claude/hook", "#!/bin/sh\n");
    let wide: Vec<u8> = "\u{feff}#!/bin/bash\nexit 0\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let python = "\u{feff}#!/usr/bin/env python3\n".as_bytes();
    for (line, bytes, cause) in [
        (SCRIPT, &*wide, Some("UTF-16")),
        (&format!("bash {SCRIPT}"), &wide, Some("UTF-16")),
        (SCRIPT, python, Some("byte order mark")),
        (&format!("python3 {SCRIPT}"), python, None),
        (SCRIPT, "\u{feff}#!/bin/sh\n".as_bytes(), None),
    ] {
        std::fs::write(&script, bytes).unwrap();
        home.write_json(PROJECT, hook("PreToolUse", "Bash", command(line)));
        let found: Vec<_> = home.complaints().into_iter().filter(|finding| finding.code() == "CCH010").collect();
        assert_eq!(found.len(), cause.iter().count(), "{line}");
        assert!(found.iter().zip(cause).all(|(finding, cause)| finding.message().contains(cause)), "{found:?}");
    }
}
