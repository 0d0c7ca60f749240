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
fn earlier_agents_fold_away_and_a_working_one_shows_its_action_in_a_low_pane() {
    let mut screen = crowded();
    let text = screen.press("z").at(60, 15);
    assert!(text.contains("▸ 4 earlier agents") && !text.contains("Job 3.") && text.contains("Job 4."), "{text}");
    assert!(text.contains("Job 12. Bash make"), "{text}");
    assert!(screen.press("j⏎").at(60, 30).contains("Job 0."));
}

#[test]
fn the_timeline_waits_for_the_last_of_several_agents() {
    let text = crowded().press("t").at(100, 50);
    let totals = text.lines().rfind(|line| line.contains("● main")).unwrap();
    assert_eq!(totals.split_whitespace().skip(3).take(6).collect::<Vec<_>>(), ["13", "·", "·", "·", "·", "1m00s"]);
}

#[test]
fn the_header_gives_no_tick_beside_a_warning_and_says_whose_hooks_it_counts() {
    let home = Home::new();
    let hook = json!({"type": "command", "command": "true", "timeout": 30_000});
    home.write(".claude/settings.json", json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string());
    assert!(TestScreen::of(home).at(40, 12).lines().next().unwrap().ends_with("hooks ▲ 1"));
    assert!(TestScreen::of(busy_home()).at(100, 24).lines().next().unwrap().contains("web hooks ✖"));
}

#[test]
fn a_search_selects_the_session_that_it_found() {
    assert!(TestScreen::of(busy_home()).press("/migr⏎").at(100, 24).contains("2 Live · api"));
}
