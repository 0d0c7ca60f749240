//! What lint says of a configuration, against what the real client does with it.

use std::path::PathBuf;

use cch_top::builder::{Agent, Command, Hooks, Http, Prompt};
use cch_top::hook::event::{PreToolUse, Stop};
use serde_json::{Value, json};

use crate::rig::Rig;
use crate::support::repository;

const CONVERSE: &str = "claude -p 'go @thread:main' --allowedTools Bash Write";

fn complaints(rig: &Rig) -> Vec<Value> {
    let report = rig.json("cch-top lint --format json --no-store");
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "notice").cloned().collect()
}

fn file(rig: &Rig, name: &str) -> PathBuf {
    rig.project(name.replace("~/", "../"))
}

fn touching(name: &str) -> Value {
    json!({"main": [{"tools": [["Bash", {"command": format!("touch {name}")}]]}]})
}

/// Each case is also a scenario, and the files in `expect` tell whether the hooks did what they were written for.
#[test]
fn lint_complains_of_exactly_the_cases_that_go_wrong() {
    let cases = std::fs::read_dir(repository().join("fixtures/lint-cases")).unwrap();
    let cases = cases.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with("further-"));
    let cases: Vec<Value> =
        cases.map(|entry| serde_json::from_slice(&std::fs::read(entry.path()).unwrap()).unwrap()).collect();
    assert!(cases.len() >= 20);
    // Much of a case is spent waiting for Claude Code to start.
    std::thread::scope(|scope| {
        for share in cases.chunks(cases.len().div_ceil(3)) {
            scope.spawn(|| share.iter().for_each(check_case));
        }
    });
}

fn check_case(case: &Value) {
    let (rig, about, expected) = (Rig::start(case), &case["about"], &case["expect"]);
    let complaints = complaints(&rig);
    assert_eq!(complaints.is_empty(), case["verdict"] == "works", "{about}: {complaints:?}");
    for line in case["run"].as_array().unwrap() {
        rig.run(line.as_str().unwrap());
    }
    for (key, should_exist) in [("present", true), ("absent", false)] {
        for name in expected[key].as_array().into_iter().flatten() {
            assert_eq!(file(&rig, name.as_str().unwrap()).exists(), should_exist, "{about}: {name}");
        }
    }
    for (name, count) in expected["lines"].as_object().into_iter().flatten() {
        assert_eq!(json!(std::fs::read_to_string(file(&rig, name)).unwrap().lines().count()), *count, "{about}");
    }
}

#[test]
fn hooks_that_never_fired_do_after_a_fix() {
    let mark = |name: &str| json!({"type": "command", "command": format!("touch ~/{name}")});
    let on_bash = |handler: Value| json!({"matcher": "Bash", "hooks": [handler]});
    let script = |command: &str| on_bash(json!({"type": "command", "command": command}));
    let settings = json!({"hooks": {
        "postToolUse": [on_bash(mark("event"))],
        "PreToolUse": [
            {"matcher": "bash", "hooks": [mark("case")]},
            {"matcher": "Bash(touch *)", "hooks": [mark("rule")]},
            on_bash(json!({"type": "command", "command": "touch ~/if", "if": "bash(touch *)"})),
            script("\"$CLAUDE_PROJECT_DIR\"/plain.sh"),
            script("'$CLAUDE_PROJECT_DIR/quoted.sh'"),
        ],
    }});
    let with_comma = json!({"hooks": {"Stop": [{"hooks": [mark("comma")]}]}}).to_string().replace("]}}", "],}}");
    let files = json!({
        ".claude/settings.json": settings,
        "~/.claude/settings.json": with_comma,
        "plain.sh": "#!/bin/sh\ntouch ~/mode\n",
        "quoted.sh": "#!/bin/sh\ntouch ~/quotes\n",
    });
    let rig = Rig::start(&json!({"files": files, "not_executable": ["plain.sh"], "threads": touching("a")}));
    let names = ["event", "case", "rule", "if", "mode", "quotes", "comma"];
    let fired = || names.into_iter().filter(|name| rig.project("..").join(name).exists()).collect::<Vec<_>>();

    rig.run(CONVERSE);
    assert_eq!(fired(), [""; 0]);
    rig.run("cch-top lint --fix --unsafe-fixes");
    rig.run(CONVERSE);
    assert_eq!(fired(), names);
    assert_eq!(complaints(&rig), [Value::Null; 0]);
}

#[test]
fn the_client_runs_what_the_builder_builds() {
    let post = Http::post("http://127.0.0.1:8787/hook").header("Authorization", "Bearer ${AUDIT_TOKEN}").timeout(5);
    let hooks = Hooks::new()
        .on::<PreToolUse>("Bash", Command::program("touch", ["${CLAUDE_PROJECT_DIR}/exec form"]))
        .on::<PreToolUse>("Bash", Command::shell("touch unwanted").only_if("Bash(git *)"))
        .on::<PreToolUse>("Bash", Command::shell("exit 1").only_if("Bash(touch *)").block_on_failure())
        .on::<PreToolUse>("Bash", post)
        .on::<Stop>("", Prompt::new("prompt-of-the-hook"))
        .on::<Stop>("", Agent::new("task-of-the-hook"));
    let settings = hooks.build().unwrap().merge_into(r#"{"env": {"AUDIT_TOKEN": "from-the-environment"}}"#).unwrap();
    let files = json!({".claude/settings.json": settings});
    let rig = Rig::start(&json!({"files": files, "threads": touching("blocked"), "log_requests": true}));
    rig.run(CONVERSE);

    assert_eq!(["exec form", "unwanted", "blocked"].map(|name| rig.project(name).exists()), [true, false, false]);
    let [posts, requests] =
        ["posts.jsonl", "requests.jsonl"].map(|name| std::fs::read_to_string(rig.log(name)).unwrap());
    assert!(posts.contains("Bearer from-the-environment"), "{posts}");
    assert!(requests.contains("prompt-of-the-hook") && requests.contains("task-of-the-hook"));
}
