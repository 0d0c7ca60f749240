use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::json;

use crate::rig::{Rig, scenario};
use crate::support::lines::with;

const AGENTS: [(&str, char); 6] = [
    ("Run the slow tests", '✔'),
    ("Audit the dependencies", '✖'),
    ("Map the code", '✔'),
    ("Add discounts", '✔'),
    ("Test the discounts", '✔'),
    ("Review the cart", '✔'),
];

/// With a default mode in the settings, the client opens on a dialog that offers another.
fn interactive() -> Rig {
    Rig::start(&with(
        scenario("interactive"),
        json!({"files": {"~/.claude/settings.json": {"permissions": {"defaultMode": null}}}}),
    ))
}

fn has_agent(screen: &str, description: &str, glyph: char) -> bool {
    screen.lines().any(|line| {
        [format!("├ {glyph}"), format!("└ {glyph}")].iter().any(|mark| line.contains(mark))
            && line.contains(description)
    })
}

#[test]
fn subagents_appear_work_and_end_and_the_total_is_the_clients() {
    let rig = Rig::start(&scenario("subagents"));
    rig.open("top", (150, 40), "cch-top");
    rig.wait_for("top", "the empty screen", |screen| screen.contains("No sessions yet"));
    rig.press("top", "E");
    rig.open(
        "client",
        (80, 24),
        "claude -p 'Improve the shop. @thread:main' --output-format json >/var/log/rig/result </dev/null",
    );

    let seen_running = RefCell::new(BTreeSet::new());
    let screen = rig.wait_for("top", "all six agents to end", |screen| {
        let running = AGENTS.iter().filter(|(description, _)| has_agent(screen, description, '●'));
        seen_running.borrow_mut().extend(running.map(|(description, _)| *description));
        AGENTS.iter().all(|(description, end)| has_agent(screen, description, *end))
            && screen.contains("· shop -p Improve")
    });
    println!("{screen}");
    assert_eq!(seen_running.into_inner().len(), AGENTS.len());

    let client =
        rig.json("until [ -s /var/log/rig/result ]; do sleep 0.1; done; cat /var/log/rig/result")["total_cost_usd"]
            .as_f64()
            .unwrap();
    let ours = rig.json("cch-top cost --json")["total"]["cost_usd"].as_f64().unwrap();
    assert!(client > 0.2 && (ours - client).abs() < 1e-6, "{ours} against {client}");
    rig.wait_for("top", "the client's total", |screen| screen.contains(&format!("session ${client:.2}")));
}

#[test]
fn a_permission_prompt_is_waiting_and_a_killed_client_has_ended() {
    let rig = interactive();
    rig.open("top", (100, 30), "cch-top");
    rig.open("client", (100, 40), "claude --permission-mode default");
    rig.wait_for("top", "the idle client", |screen| screen.contains("○ shop"));
    rig.prompt("client", "Make a file @thread:permit");

    let is_waiting =
        |screen: &str| screen.contains("◆ 1 needs you") && screen.contains("permission: Bash touch made.txt");
    println!("{}", rig.wait_for("top", "the permission prompt", is_waiting));
    let session = &rig.json("cch-top sessions --json")["sessions"][0];
    assert_eq!((&session["state"], &session["waiting_for"]), (&json!("waiting"), &json!("permission prompt")));
    assert!(rig.run("cch-top status").starts_with("◆ shop needs you"));

    rig.run(&format!("kill -9 {}", session["pid"]));
    rig.wait_for("top", "the end of the client", |screen| screen.contains("· shop") && !screen.contains("needs you"));
    assert!(
        rig.run("cat ~/.claude/sessions/*.json").contains(r#""status":"waiting""#),
        "its file still says otherwise"
    );
    assert_eq!(rig.json("cch-top sessions --json")["sessions"][0]["state"], "ended");
}

#[test]
fn a_subagents_request_for_permission_is_shown_as_its_own() {
    let rig = interactive();
    rig.open("top", (100, 30), "cch-top");
    rig.open("client", (100, 40), "claude --permission-mode default");
    rig.prompt("client", "Delegate @thread:subask");
    rig.wait_for("top", "the agent's call", |screen| {
        screen.contains("permission for ") && screen.contains(": Bash touch made.txt") && screen.contains("└ ◆ ")
    });
}

#[test]
fn breaking_a_hook_shows_without_a_restart_and_its_failure_is_counted() {
    let settings = |script: &str| json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": format!("\"$CLAUDE_PROJECT_DIR\"/{script}")}]}]}});
    let rig = Rig::start(&json!({
        "files": {".claude/settings.json": settings("guard.sh"), "guard.sh": "#!/bin/sh\nexit 0\n"},
        "threads": {"main": [{"tools": [["Bash", {"command": "echo hello"}]]}]},
    }));
    rig.open("top", (120, 30), "cch-top");
    rig.wait_for("top", "a healthy hook", |screen| screen.contains("hooks ✔") && screen.contains("guard.sh"));

    std::fs::write(rig.project(".claude/settings.json"), settings("gaurd.sh").to_string()).unwrap();
    rig.wait_for("top", "the broken hook", |screen| {
        screen.contains("hooks ✖ 1") && screen.contains("gaurd.sh does not exist")
    });
    rig.run("claude -p 'Go. @thread:main' --allowedTools Bash");
    println!(
        "{}",
        rig.wait_for("top", "its failed run", |screen| screen.contains("lets every call through · failed 1×"))
    );
}

#[test]
fn a_session_is_neither_doubled_nor_lost_in_a_worktree() {
    let rig = Rig::start(&json!({
        "files": {"README.md": "# shop\n"},
        "threads": {"main": [
            {"tools": [["ToolSearch", {"query": "select:EnterWorktree"}]]},
            {"tools": [["EnterWorktree", {"name": "trial"}]]},
            {"say": "Working in the worktree.", "wait": 1},
        ]},
    }));
    rig.run(
        "git init -q -b main && git add -A && git -c user.name=Dev -c user.email=dev@example.test commit -qm start",
    );
    rig.open("top", (120, 30), "cch-top");
    let client =
        rig.json("claude -p 'Move. @thread:main' --allowedTools EnterWorktree --output-format json")["total_cost_usd"]
            .as_f64()
            .unwrap();

    let screen = rig.wait_for("top", "the reply after the move", |screen| screen.contains("Working in the worktree."));
    assert_eq!(screen.matches("› Move.").count(), 1, "{screen}");
    let sessions = rig.json("cch-top sessions --json")["sessions"].as_array().unwrap().clone();
    assert_eq!(
        (sessions.len(), &sessions[0]["worktree"], &sessions[0]["cwd"]),
        (1, &json!("trial"), &json!("/home/dev/shop"))
    );
    assert!((sessions[0]["cost_usd"].as_f64().unwrap() - client).abs() < 1e-6);
}

#[test]
fn the_context_window_is_the_one_that_claude_code_measures_against() {
    let rig = Rig::start(&json!({"threads": {"main": [{"say": "Hello."}]}}));
    for (model, settings) in [
        ("claude-opus-5-6", json!({})),
        ("claude-sonnet-4-6[1m]", json!({"autoCompactWindow": 300_000})),
        ("claude-opus-5-6", json!({"env": {"DISABLE_AUTO_COMPACT": "1"}})),
    ] {
        std::fs::write(rig.project("../.claude/settings.json"), settings.to_string()).unwrap();
        rig.run(&format!("claude -p 'Hello @thread:main' --model '{model}'"));
        let ours = rig.json("cch-top sessions --json")["sessions"][0]["context_window"].as_u64().unwrap();
        let ours = if ours == 1_000_000 { "1m".to_owned() } else { format!("{}k", ours / 1000) };
        let theirs = rig.run(&format!("claude -p /context --model '{model}' --no-session-persistence"));
        assert!(theirs.contains(&format!(" / {ours} (")), "{model} {settings}: {ours} against {theirs}");
    }
}
