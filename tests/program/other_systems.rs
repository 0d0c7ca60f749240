//! What macOS and Windows spell differently. Each test takes the spellings that apply where it runs.

use serde_json::json;

use crate::pty::Terminal;
use crate::support::lines::*;
use crate::support::{Home, portable};

#[test]
fn the_screen_follows_a_growing_transcript_in_a_recorded_home() {
    let home = Home::recorded("subagents");
    let mut terminal = Terminal::start(&home, &[], (120, 36));
    terminal.wait_for("Audit the dependencies");
    terminal.wait_for("session $0.22");
    let here = |line| ago(0, with(line, json!({"cwd": home.project()})));
    home.write(TRANSCRIPT, jsonl([prompt("Count the stock"), reply("1")].map(here)));
    terminal.wait_for("session $1.00");
    home.append(TRANSCRIPT, jsonl([here(reply("2"))]));
    terminal.wait_for("Reply 2.");
    terminal.wait_for("session $2.00");
    terminal.press("q");
    terminal.assert_clean_exit();
}

#[test]
fn a_folder_is_recognised_however_claude_code_spells_it() {
    let home = Home::new();
    let on_disk = home.path("~/cafe\u{301}");
    let composed = home.path("~/caf\u{e9}");
    let written = if cfg!(windows) { portable(&composed).to_lowercase() } else { portable(&composed) };
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "exit 0"}]}]}});
    home.write("~/cafe\u{301}/.claude/settings.json", hooks.to_string());
    home.write("~/.claude/skills/deploy/SKILL.md", "---\ndescription: Deploys\n---\n");
    let state = json!({"hasTrustDialogAccepted": true, "mcpServers": {"depot": {"command": "depot"}}});
    home.write("~/.claude.json", json!({"projects": {&written: state}}).to_string());
    let run =
        json!({"type": "hook_success", "hookName": "Stop", "hookEvent": "Stop", "command": "exit 0", "exitCode": 0});
    let lines = [reply("1"), record("attachment", json!({"uuid": "run", "attachment": run}))];
    home.write(TRANSCRIPT, jsonl(lines.map(|line| with(line, json!({"cwd": written})))));

    let project = on_disk.to_str().unwrap();
    let hook = &home.json(&["hooks", "--json", "--project", project])["hooks"][0];
    assert_eq!((&hook["active"], &hook["runs"]["succeeded"]), (&json!(true), &json!(1)), "{hook}");
    assert_eq!(hook["file"], json!(on_disk.join(".claude").join("settings.json")));
    let inventory = home.json(&["inventory", "--json", "--project", project]);
    assert_eq!(inventory["mcp_servers"][0]["name"], "depot");
    assert_eq!(inventory["skills"].as_array().unwrap().iter().filter(|skill| skill["name"] == "deploy").count(), 1);
    assert_eq!(home.run(&["forget", "--project", project]).stdout, "Forgot 1 session and 1 request.\n");
}

#[test]
fn sarif_has_a_relative_uri_and_doubled_braces() {
    let home = Home::new();
    home.write(".claude/settings.json", r#"{"hooks": {"PreToolUse": [{"command": "true"}]}}"#);
    let result = &home.json(&["lint", ".", "--format", "sarif"])["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], ".claude/settings.json");
    let text = result["message"]["text"].as_str().unwrap();
    assert!(text.contains(r#"{{"EVENT""#) && !text.replace("{{", "").replace("}}", "").contains(['{', '}']), "{text}");
}

#[test]
fn a_live_session_of_another_machine_has_not_ended() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([ago(5, call("1", "Bash", json!({})))]));
    let namespace = std::fs::read_link("/proc/self/ns/pid").unwrap_or_else(|_| "pid:[4026531836]".into());
    home.write_client(json!({"pid": 99_999_999, "pidDomain": format!("linux:another-host:{}", namespace.display())}));
    let session = &home.json(&["sessions", "--json"])["sessions"][0];
    assert_eq!((&session["state"], &session["state_is_inferred"]), (&json!("working"), &json!(true)));
}
