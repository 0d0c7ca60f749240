//! Scrolling, narrowing and pausing the feed, and the timeline that is made from it.

use super::*;
use crate::app::insight::replay::{ReplayRequest, ReplayScope};
use crate::app::insight::timeline::Activity;

const AGENT: &str = "~/.claude/projects/-shop/aaaaaaaa-0000-4000-8000-000000000001/subagents/agent-";

fn numbers_in(screen: &str) -> Vec<usize> {
    screen.split("› line ").skip(1).filter_map(|rest| rest.split(' ').next()?.parse().ok()).collect()
}

fn time(second: usize) -> jiff::Timestamp {
    "2026-12-25T15:00:00Z".parse::<jiff::Timestamp>().unwrap() + jiff::SignedDuration::from_secs(second as i64)
}

#[test]
fn paging_passes_every_line_of_a_session_that_is_longer_than_the_feed() {
    const LINES: usize = 5000;
    let home = Home::new();
    let line = |number: usize| at(time(number), prompt(&format!("line {number} .")));
    home.write(TRANSCRIPT, jsonl((0..LINES).filter(|number| number % 3 > 0).map(line)));
    home.write(&format!("{AGENT}a.jsonl"), jsonl((0..LINES).step_by(3).map(line)));
    let mut screen = TestScreen::of(home);
    screen.press("2z");
    for (key, end) in [("⇞", 0), ("⇟", LINES - 1)] {
        let mut seen = std::collections::BTreeSet::from_iter(numbers_in(&screen.at(60, 303)));
        for _ in 0..LINES / 250 {
            let shown = numbers_in(&screen.press(key).at(60, 303));
            assert!(shown.windows(2).all(|pair| pair[1] == pair[0] + 1), "{shown:?}");
            seen.extend(shown);
        }
        assert_eq!(seen.len(), LINES);
        assert!(numbers_in(&screen.at(60, 303)).contains(&end));
    }
    assert!(screen.ui.anchor.is_none());
    assert_eq!(numbers_in(&screen.press("g").at(60, 6)), [0, 1, 2, 3]);
    assert!(screen.press("j⏎").at(60, 9).contains("line 1 ."));
    assert_eq!(numbers_in(&screen.press("⎋G").at(60, 4)), [LINES - 2, LINES - 1]);
}

#[test]
fn narrowing_keeps_an_agent_and_its_children() {
    let mut screen = TestScreen::of(Home::recorded("subagents"));
    let threads = |screen: &mut TestScreen| {
        let text = screen.press("2").at(200, 90);
        let lines = text.lines().filter_map(|line| line.strip_prefix('│')).filter(|line| line.starts_with("17:"));
        std::collections::BTreeSet::from_iter(lines.filter_map(|line| line.split(' ').nth(1).map(str::to_owned)))
    };
    assert_eq!(threads(&mut screen).len(), 7);
    screen.press("1/Add discounts⏎Ga");
    let family = screen.snapshot.live.sessions[0].family_of(screen.ui.narrowed.as_ref().unwrap());
    assert_eq!((family.len(), threads(&mut screen).len()), (2, 2));
    assert_eq!(threads(screen.press("⎋")).len(), 7);
}

#[test]
fn a_paused_feed_holds_still_and_then_misses_nothing() {
    let home = Home::new();
    let lines = |numbers: std::ops::Range<usize>| jsonl(numbers.map(|number| prompt(&format!("line {number} ."))));
    home.write(TRANSCRIPT, lines(0..3));
    let mut screen = TestScreen::of(home);
    screen.press("2z ");
    for numbers in [3..5, 5..3000] {
        screen.home.append(TRANSCRIPT, lines(numbers));
        screen.observe();
        assert_eq!(numbers_in(&screen.at(60, 20)), [0, 1, 2]);
    }
    assert_eq!(numbers_in(&screen.press(" ").at(60, 4)), [2998, 2999]);
}

#[test]
fn the_timeline_splits_time_between_model_user_tools_and_hooks() {
    let hook = json!({"type": "hook_success", "hookName": "PostToolUse:Bash", "command": "fmt", "durationMs": 4000});
    let lines = [
        (0, prompt("Go")),
        (10, call("1", "Bash", json!({"command": "make"}))),
        (40, record("call-started", json!({"toolUseId": "toolu_1", "name": "Bash"}))),
        (64, result("1", "ok")),
        (64, record("attachment", json!({"attachment": hook}))),
        (70, reply("2")),
        (7000, prompt("Again")),
        (7005, reply("3")),
    ];
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl(lines.map(|(second, line)| at(time(second), line))));
    let mut screen = TestScreen::of(home);
    let text = screen.press("t").at(100, 20);
    let scope = ReplayScope { session: SESSION.to_owned(), agents: Vec::new() };
    let totals =
        screen.snapshot.live.responses.get(&ReplayRequest { scope, anchor: None }).unwrap().timeline[&None].totals;
    let seconds = [Activity::Model, Activity::Waiting, Activity::Tools, Activity::Hooks]
        .map(|spent| totals[spent as usize] / 1000);
    assert_eq!(seconds, [21, 30, 20, 4]);
    assert!(text.contains("15:00 → 16:56 · 1m15s, without 1 pause"), "{text}");
}

#[test]
fn a_calls_page_agrees_with_its_row() {
    let home = Home::new();
    let edit = json!({"file_path": "a.py", "old_string": "a\nb\nc\nd", "new_string": "A\nb\nc\nD\nE"});
    let login = json!({"user": "dev", "password": "made-up-Zebra99"});
    home.write(TRANSCRIPT, jsonl([call("1", "Edit", edit), call("2", "mcp__db__login", login)]));
    let mut screen = TestScreen::of(home);
    let feed = screen.press("2z").at(80, 20);
    assert!(feed.contains("a.py +3 -2") && feed.contains("password=***"), "{feed}");
    let page = screen.press("⏎").at(80, 20);
    assert!(page.contains("dev") && page.contains("***") && !page.contains("Zebra"), "{page}");
}

#[test]
fn a_search_finds_what_a_narrow_pane_cuts_off() {
    let mut screen = TestScreen::of(Home::recorded("hooks"));
    let text = screen.press("4z/through⏎").at(20, 20);
    assert!(text.contains('✖') && !text.contains("Nothing matches"), "{text}");
}

#[test]
fn the_feed_leaves_the_files_of_long_ended_agents_to_scrolling() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([at(time(100), prompt("line 100 ."))]));
    let bulk = record("progress", json!({"data": "x".repeat(1 << 20)}));
    for number in 0..20 {
        let lines = jsonl([bulk.clone(), at(time(number), prompt(&format!("line {number} .")))]);
        let file = std::fs::File::open(home.write(&format!("{AGENT}{number}.jsonl"), lines)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(number as u64)).unwrap();
    }
    let mut screen = TestScreen::of(home);
    assert_eq!(numbers_in(&screen.press("2z").at(60, 30))[0], 4);
    assert_eq!(numbers_in(&screen.press("g").at(60, 30)), Vec::from_iter((0..20).chain([100])));
}
