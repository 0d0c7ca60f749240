//! What must be plain without a key press.

use super::*;

fn recently(second: usize, line: serde_json::Value) -> serde_json::Value {
    at(format!("2026-12-25T18:29:{second:02}Z"), line)
}

/// Twelve agents that have ended, and one that works.
fn crowded() -> TestScreen {
    let home = Home::new();
    let launch = |number: usize| {
        let input = json!({"description": format!("Job {number}."), "prompt": format!("Do {number}")});
        recently(0, call(&number.to_string(), "Agent", input))
    };
    let results = (0..12).map(|number| recently(20 + number, result(&number.to_string(), "Done")));
    home.write(TRANSCRIPT, jsonl((0..13).map(launch).chain(results)));
    for number in 0..13 {
        let last =
            if number < 12 { reply(&format!("r{number}")) } else { call("b", "Bash", json!({"command": "make"})) };
        let lines = [recently(1, prompt(&format!("Do {number}"))), recently(2 + number, last)];
        home.write(&format!("~/.claude/projects/-shop/{SESSION}/subagents/agent-{number}.jsonl"), jsonl(lines));
    }
    TestScreen::of(home)
}

#[test]
fn finished_agents_fold_into_one_row_and_all_can_be_folded() {
    let mut screen = crowded();
    let text = screen.press("z").at(60, 15);
    assert!(text.contains("└ ✔ 12 finished") && !text.contains("Job 3.") && text.contains("Bash make"), "{text}");
    let text = screen.press("o").at(60, 15);
    assert!(text.contains("● 1 running ✔ 12 finished") && !text.contains("Job 12."), "{text}");
    assert!(screen.press("oG⏎").at(60, 30).contains("Job 0."));
}

#[test]
fn every_running_session_has_a_row_before_any_agent() {
    let mut screen = crowded();
    for number in 0..5 {
        let line = recently(50, call(&format!("s{number}"), "Bash", json!({"command": "make"})));
        let line = with(line, json!({"sessionId": format!("s{number}"), "cwd": format!("/folder{number}")}));
        screen.home.write(&format!("~/.claude/projects/-other/s{number}.jsonl"), jsonl([line]));
    }
    screen.observe();
    let text = screen.at(60, 20);
    assert!((0..5).all(|number| text.contains(&format!("● folder{number}"))) && text.contains("● shop"), "{text}");
}

#[test]
fn a_call_behind_a_running_one_is_queued_and_a_new_day_gets_a_line() {
    let home = Home::new();
    let make = |id: &str| recently(1, call(id, "Bash", json!({"command": format!("make {id}")})));
    let started = recently(30, record("call-started", json!({"toolUseId": "toolu_one", "name": "Bash"})));
    home.write(TRANSCRIPT, jsonl([at("2026-12-23T10:00:00Z", prompt("Go")), make("one"), make("two"), started]));
    let text = TestScreen::of(home).press("2z").at(60, 12);
    let row = |part: &str| text.lines().find(|line| line.contains(part)).unwrap();
    assert!(row("make one").ends_with(" 30s ●") && row("make two").ends_with("queued"), "{text}");
    assert!(text.contains("──── Friday, December 25 ─"), "{text}");
}

#[test]
fn an_agent_that_is_known_only_from_progress_lines_has_calls_and_a_time() {
    let home = Home::new();
    let progress = |second, inner| {
        let data = json!({"type": "agent_progress", "agentId": "a1", "message": recently(second, inner)});
        recently(second, record("progress", json!({"uuid": second, "parentToolUseID": "toolu_1", "data": data})))
    };
    let lines = [
        recently(0, call("1", "Task", json!({"description": "Look around"}))),
        progress(1, call("2", "Read", json!({}))),
        progress(9, result("2", "Text")),
        progress(11, reply("3")),
        recently(12, with(result("1", "Done"), json!({"toolUseResult": {"status": "completed", "agentId": "a1"}}))),
    ];
    home.write(TRANSCRIPT, jsonl(lines));
    let text = TestScreen::of(home).press("t").at(100, 30);
    let totals = text.lines().rfind(|line| line.contains("Look around")).unwrap();
    assert_eq!(totals.split_whitespace().skip(5).take(3).collect::<Vec<_>>(), ["1", "2.0s", "8.0s"], "{text}");
}

#[test]
fn the_timeline_waits_for_the_last_of_several_agents() {
    let text = crowded().press("t").at(100, 50);
    let totals = text.lines().rfind(|line| line.contains("● main")).unwrap();
    assert_eq!(totals.split_whitespace().skip(3).take(6).collect::<Vec<_>>(), ["13", "·", "·", "·", "·", "1m00s"]);
}

#[test]
fn the_header_gives_no_tick_beside_a_warning_or_for_a_folder_that_is_not_here() {
    let home = Home::new();
    let hook = json!({"type": "command", "command": "true", "timeout": 30_000});
    home.write(".claude/settings.json", json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string());
    assert!(TestScreen::of(home).at(40, 12).lines().next().unwrap().ends_with("hooks ▲ 1"));

    let home = Home::new();
    std::fs::remove_dir(home.project()).unwrap();
    assert!(TestScreen::of(home).at(40, 12).lines().next().unwrap().ends_with("hooks ?"));
}

#[test]
fn a_search_selects_the_session_that_it_found() {
    assert!(TestScreen::of(busy_home()).press("/migr⏎").at(100, 24).contains("2 Live · api"));
}
