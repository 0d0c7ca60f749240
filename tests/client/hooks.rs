//! Hooks that are built with the library, and what Claude Code then does.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::rig::Rig;
use crate::support::lines::with;
use crate::support::outcomes::outcomes;
use crate::support::repository;

/// Built as a user's hook is: on the library alone.
fn proof_hook() -> PathBuf {
    // Cargo holds no lock while tests run, so this can share the dependencies that it has built.
    let target = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--no-default-features", "--example", "proof-hook", "--target-dir"]).arg(target);
    assert!(build.current_dir(repository()).status().unwrap().success());
    target.join("debug/examples/proof-hook")
}

fn bash(commands: &[&str]) -> Value {
    commands.iter().map(|command| json!({"tools": [["Bash", {"command": command}]]})).collect()
}

/// Only `mkdir` and `echo` are allowed without asking.
fn converse(prompt: &str, steps: Value) -> (Rig, Value, String) {
    let group = json!([{"hooks": [{"type": "command", "command": "~/proof-hook"}]}]);
    let events = ["PreToolUse", "PermissionRequest", "PostToolUse", "SessionStart", "UserPromptSubmit", "Stop"];
    let settings = json!({"hooks": Value::from_iter(events.map(|event| (event, group.clone()))), "permissions": {"allow": ["Bash(mkdir *)", "Bash(echo *)"]}});
    let (hook, rig) = (
        proof_hook(),
        Rig::start(
            &json!({"files": {".claude/settings.json": settings}, "threads": {"main": steps}, "log_requests": true}),
        ),
    );
    std::fs::copy(hook, rig.project("../proof-hook")).unwrap();
    let result = rig.json(&format!("claude -p '{prompt} @thread:main' --permission-mode default --output-format json"));
    let heard = std::fs::read_to_string(rig.log("requests.jsonl")).unwrap_or_default();
    (rig, result, heard)
}

fn made<const N: usize>(rig: &Rig, names: [&str; N]) -> [bool; N] {
    names.map(|name| rig.project(name).exists())
}

#[test]
fn a_hook_denies_allows_asks_and_fails_closed() {
    let (rig, _, heard) = converse(
        "Go",
        bash(&["touch denied", "touch allowed", "touch neutral", "mkdir neutral-too", "mkdir asked", "mkdir panicked"]),
    );
    assert_eq!(
        made(&rig, ["denied", "allowed", "neutral", "neutral-too", "asked", "panicked"]),
        [false, true, false, true, false, false]
    );
    assert!(heard.contains("reason-for-denial") && heard.contains("Are you sure?") && heard.contains("it panicked"));
}

#[test]
fn a_hook_rewrites_input_and_output_and_adds_context() {
    let (rig, _, heard) = converse("Go", bash(&["mkdir original", "echo private"]));
    assert_eq!(made(&rig, ["original", "rewritten"]), [false, true]);
    assert!(
        heard.contains("context-at-start")
            && heard.contains("context-before-call")
            && heard.contains("replaced-output")
    );
}

#[test]
fn a_hook_answers_permission_requests_and_its_rule_holds() {
    let (rig, _, heard) = converse("Go", bash(&["touch refused", "touch granted", "touch remembered"]));
    assert_eq!(made(&rig, ["refused", "granted", "remembered"]), [false, true, true]);
    assert!(heard.contains("reason-for-refusal"));
}

#[test]
fn a_hook_blocks_a_prompt() {
    let (rig, result, heard) = converse("A forbidden prompt", bash(&["mkdir ran"]));
    assert!(
        made(&rig, ["ran"]) == [false]
            && !heard.contains("forbidden")
            && result["result"].as_str().unwrap().contains("Not that"),
        "{result}"
    );
}

#[test]
fn a_hook_keeps_a_turn_going_and_defers_a_call() {
    let (rig, result, heard) =
        converse("Go", json!([{"say": "Finished early."}, bash(&["mkdir went-on"])[0], bash(&["touch deferred"])[0]]));
    assert_eq!((made(&rig, ["went-on", "deferred"]), &result["stop_reason"]), ([true, false], &json!("tool_deferred")));
    assert!(heard.contains("reason-to-go-on"));
}

/// `hooks verdict` is tested against the same table.
#[test]
fn the_table_of_outcomes_is_what_claude_code_does() {
    let (mut files, mut handlers, mut commands) = (json!({}), Vec::new(), Vec::new());
    for (index, outcome) in outcomes().into_iter().enumerate() {
        files[format!("~/out{index}")] = json!(outcome.stdout);
        commands.push(format!("touch ran{index}"));
        let command = format!("cat ~/out{index}; exit {}", outcome.status);
        handlers.push(with(
            json!({"type": "command", "command": command, "if": format!("Bash(touch ran{index})")}),
            outcome.options,
        ));
    }
    files[".claude/settings.json"] = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}});
    let rig = Rig::start(
        &json!({"files": files, "threads": {"main": bash(&commands.iter().map(String::as_str).collect::<Vec<_>>())}}),
    );
    rig.run("claude -p 'Go @thread:main' --allowedTools Bash");
    let wrong = outcomes()
        .into_iter()
        .enumerate()
        .filter(|(index, outcome)| rig.project(format!("ran{index}")).exists() == outcome.is_blocked);
    assert_eq!(
        wrong.map(|(_, outcome)| format!("{} exit {}", outcome.stdout, outcome.status)).collect::<Vec<_>>(),
        [""; 0]
    );
}
