//! What a call's time was spent on, and the order of events.

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

fn make(id: &str) -> Value {
    call(id, "Bash", json!({"command": format!("make {id}")}))
}

fn started(id: &str) -> Value {
    record("call-started", json!({"toolUseId": format!("toolu_{id}"), "name": "Bash"}))
}

fn decided(id: &str, decision: Value) -> Value {
    with(result(id, "ok"), json!({"permissionDecision": decision}))
}

fn by_rule(id: &str) -> Value {
    decided(id, json!({"decision": "accept", "source": "config", "reasonType": "rule"}))
}

/// Each line comes with its second, counted from an hour ago.
fn home_with(lines: impl IntoIterator<Item = (i64, Value)>) -> Home {
    let (home, start) = (Home::new(), jiff::Timestamp::now().as_second() - 3600);
    let placed = |(second, line)| {
        with(at(jiff::Timestamp::from_second(start + second).unwrap(), line), json!({"cwd": home.project()}))
    };
    home.write(TRANSCRIPT, jsonl(lines.into_iter().map(placed)));
    home
}

fn events(home: &Home) -> Vec<Value> {
    let printed = home.run(&["tail", SESSION, "--no-follow", "--json"]).stdout;
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_calls_time_is_split_into_queue_permission_hooks_and_run() {
    let home = home_with([
        (0, make("1")),
        (0, make("2")),
        (40, started("1")),
        (41, decided("1", json!({"decision": "accept", "source": "user_temporary"}))),
        (45, started("2")),
        (47, by_rule("2")),
        (50, make("3")),
        (55, result("3", "ok")),
    ]);
    let keys = ["duration_ms", "waited_ms", "queued_ms", "permission_ms", "hooks_ms"];
    let results = events(&home).into_iter().filter(|event| event["kind"] == "tool_result");
    assert_eq!(
        Value::from_iter(results.map(|event| keys.map(|key| event[key].clone()).to_vec())),
        json!([[1000, 40_000, 0, 40_000, null], [2000, 45_000, 41_000, null, 4000], [5000, null, null, null, null]])
    );
    let text = home.run(&["tail", SESSION, "--no-follow"]).stdout;
    assert!(["you 40s + 1.0s", "hooks 4.0s + 2.0s", "≤5.0s"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn a_refusal_is_not_an_interruption() {
    let block = json!({"type": "tool_result", "tool_use_id": "toolu_1", "content": "No.", "is_error": true});
    let marks = json!({"toolDenialByPerson": true, "toolDenialBeforeRun": true, "message": {"content": [block]}});
    let stop = prompt("[Request interrupted by user for tool use]");
    let home = home_with([(0, make("1")), (9, with(result("1", ""), marks)), (9, stop)]);
    let text = home.run(&["tail", SESSION, "--no-follow"]).stdout;
    assert!(text.contains("refused") && !text.contains("interrupted"), "{text}");
}

#[test]
fn lines_that_were_written_early_wait_for_their_causes() {
    let home = home_with([(1, started("1")), (2, result("1", "ok")), (1, prompt("Go")), (1, make("1"))]);
    let events = events(&home);
    assert_eq!(Vec::from_iter(events.iter().map(|event| &event["kind"])), ["prompt", "tool_call", "tool_result"]);
    assert_eq!(events[2]["duration_ms"], 1000);
}

#[test]
fn a_silent_hook_is_timed_only_for_the_tool_that_it_matches_and_only_while_it_is_slow() {
    let messages = |matcher: &str, gaps: &[i64]| {
        let calls = (0..).step_by(100).zip(gaps).flat_map(|(second, gap)| {
            let id = second.to_string();
            [(second, make(&id)), (second + gap, started(&id)), (second + gap, by_rule(&id))]
        });
        let home = home_with(calls);
        let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": "true"}]});
        home.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [group]}}).to_string());
        let findings = home.json(&["lint", "--format", "json"])["findings"].as_array().unwrap().clone();
        let warnings = findings.iter().filter(|finding| finding["severity"] == "warning");
        Vec::from_iter(warnings.map(|finding| finding["message"].as_str().unwrap().to_owned()))
    };
    let found = messages("Bash", &[4, 4, 4]);
    assert!(found[0].starts_with("PreToolUse hooks add 4.0s to each Bash call, 12 seconds this week"), "{found:?}");
    assert_eq!(messages("Edit", &[4, 4, 4]), [""; 0]);
    assert_eq!(messages("Bash", &[4, 4, 4, 0, 0, 0]), [""; 0]);
}

#[test]
fn reading_calls_show_a_hook_only_if_they_all_take_the_same_time() {
    for (lengths, expected) in [([4, 4, 4], true), ([4, 9, 2], false)] {
        let calls = [0, 100, 200].into_iter().zip(lengths);
        let home = home_with(
            calls.flat_map(|(at, took)| [(at, make(&at.to_string())), (at + took, by_rule(&at.to_string()))]),
        );
        let group = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]});
        home.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [group]}}).to_string());
        assert_eq!(home.run(&["lint"]).stdout.contains("hooks add 4.0s to each Bash call"), expected);
    }
}

#[test]
fn status_counts_a_hook_that_fails_in_a_running_session_of_another_folder() {
    let home = Home::new();
    let run =
        json!({"type": "hook_non_blocking_error", "hookName": "PostToolUse:Edit", "command": "fmt", "exitCode": 1});
    let failure = ago(30, record("attachment", json!({"uuid": "h", "attachment": run})));
    home.write(TRANSCRIPT, jsonl([failure, ago(20, reply("1"))]));
    assert_eq!(home.json(&["status", "--json"])["hook_errors"], 1);
    home.append(TRANSCRIPT, jsonl([json!({"type": "cost-state"})]));
    assert_eq!(home.json(&["status", "--json"])["hook_errors"], 0);
}
