//! Guards that run, and whose refusal does not reach the client.

use serde_json::{Value, json};

use crate::configured::*;
use crate::support::Home;

const SCRIPT: &str = "\"$CLAUDE_PROJECT_DIR\"/guard";
const BLOCKER: &str = "#!/bin/sh\nif grep -q rm; then echo 'Blocked: rm' >&2; exit 2; fi\n";
const DENIAL: &str = r#"{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}"#;

/// Programs that this machine lacks are left out.
fn findings(event: &str, handler: Value, script: &str) -> String {
    let home = Home::trusted();
    home.write("guard", script);
    home.write_json(PROJECT, hook(event, if event.contains("Tool") { "Bash" } else { "" }, handler));
    let mut found = report(&home.client_places());
    found.retain(|finding| !finding.starts_with("CCH016"));
    found.join(", ")
}

#[test]
fn a_scripts_status_is_lost_in_the_command_line() {
    for (rest, expected) in [
        ("| tee -a ~/log", "CCH027 warning"),
        ("; date >> ~/log", "CCH027 warning"),
        ("&", "CCH027 warning"),
        ("|| true", "CCH027 notice"),
        ("&& date >> ~/log", ""),
        ("; status=$?; date >> ~/log; exit $status", ""),
        ("2>> ~/log", ""),
    ] {
        assert_eq!(findings("PreToolUse", command(&format!("{SCRIPT} {rest}")), BLOCKER), expected, "{rest}");
    }
}

#[test]
fn only_status_2_blocks_and_only_in_time() {
    assert_eq!(findings("PreToolUse", command(SCRIPT), &BLOCKER.replace("exit 2", "exit 3")), "CCH027 warning");
    assert_eq!(findings("PostToolUse", command(SCRIPT), BLOCKER), "CCH027 notice");
    assert_eq!(findings("SessionStart", command(SCRIPT), BLOCKER), "CCH027 notice");
    assert_eq!(findings("PostToolUse", command("grep -q rm || exit 2"), ""), "");
}

#[test]
fn an_answer_must_be_alone_on_stdout() {
    let (shell, python) = ("#!/bin/sh\n", "#!/usr/bin/env python3\n");
    for (start, code, expected) in [
        (shell, "echo 'DENIAL'", ""),
        (shell, "echo 'DENIAL' >&2", "CCH028 warning"),
        (shell, "echo DENIAL", "CCH028 warning"),
        (shell, "echo Checking\nif grep -q rm; then echo 'DENIAL'; fi", "CCH028 warning"),
        (shell, "echo Checking >&2\nif grep -q rm; then echo 'DENIAL'; fi", ""),
        (shell, "if grep -q ls; then echo Fine; else echo 'DENIAL'; fi", ""),
        (shell, "if grep -q ls; then echo Fine; exit 0; fi\necho 'DENIAL'", ""),
        (python, "print('Checking')\nif bad:\n    print(json.dumps(DENIAL))", "CCH028 warning"),
        (python, "print('Checking', file=sys.stderr)\nif bad:\n    print(json.dumps(DENIAL))", ""),
        (python, "answer = {'decision': 'deny'}\nprint(json.dumps(answer))", "CCH028 warning"),
        (python, "json.dump({'decision': 'deny'}, sys.stdout)", "CCH028 warning"),
        (python, "json.dump({'decision': 'deny'}, log)", ""),
    ] {
        let script = format!("{start}{}\n", code.replace("DENIAL", DENIAL));
        assert_eq!(findings("PreToolUse", command(SCRIPT), &script), expected, "{code}");
    }
}

#[test]
fn command_lines_that_cannot_do_their_work() {
    for (line, expected) in [
        ("", "CCH019 error"),
        ("if grep -q rm; then exit 2", "CCH025 error"),
        ("tool=$(jq -r .tool_name); line=$(jq -r .tool_input.command)", "CCH034 warning"),
        ("call=$(cat); echo \"$call\" | jq -r .cwd; jq -r .version package.json", ""),
        ("cd ${workspaceFolder}", "CCH020 warning"),
    ] {
        assert_eq!(findings("PreToolUse", command(line), ""), expected, "{line}");
    }
}

#[test]
fn a_timeout_must_leave_time_for_the_command() {
    for (line, timeout, expected) in [
        ("sleep 5; date", 2.0, "CCH050 warning"),
        ("date", 0.001, "CCH050 warning"),
        ("sleep 1; date", 2.0, ""),
        ("(sleep 5; date) &", 2.0, ""),
    ] {
        assert_eq!(findings("PreToolUse", with(command(line), "timeout", timeout), ""), expected, "{line}");
    }
}

#[test]
fn exec_form_has_no_shell_for_its_arguments() {
    for argument in ["\"${CLAUDE_PROJECT_DIR}/log\"", "$CLAUDE_FILE_PATH", "$HOME/log", "~/log"] {
        let handler = with(command("touch"), "args", json!([argument]));
        assert_eq!(findings("PreToolUse", handler, ""), "CCH031 warning", "{argument}");
    }
}

#[cfg_attr(windows, ignore = "Git Bash is no dash")]
#[test]
fn dash_sends_a_command_with_both_redirections_to_the_background() {
    let is_dash = crate::support::sh_is_dash();
    for line in ["date &> ~/log; true", "grep -q rm &>/dev/null"] {
        let expected = if is_dash { "CCH024 warning" } else { "CCH024 notice" };
        assert_eq!(findings("PreToolUse", command(line), ""), expected, "{line}");
    }
}

#[test]
fn an_async_copy_of_a_managed_guard_does_not_disarm_it() {
    let home = Home::trusted();
    home.write("guard", BLOCKER);
    home.write_json(PROJECT, hook("PreToolUse", "Bash", with(command(SCRIPT), "async", true)));
    assert_eq!(report(&home.client_places()), ["CCH026 warning"]);
    home.write_json(USER, hook("PreToolUse", "Bash", command(SCRIPT)));
    assert_eq!(report(&home.client_places()), ["CCH043 warning"]);
    home.write_json(USER, json!({}));
    home.write_json(MANAGED, hook("PreToolUse", "Bash", command(SCRIPT)));
    assert!(home.complaints().is_empty());
}
