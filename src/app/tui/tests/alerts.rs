//! What raises an alert, and what gets the star of something finished.

use serde_json::Value;

use super::*;
use crate::app::tui::alerts::AlertDetector;

impl TestScreen {
    /// Appends lines, and waits for states to settle.
    fn alerts_after(&mut self, detector: &mut AlertDetector, lines: impl IntoIterator<Item = Value>) -> Vec<String> {
        let time = crate::system::time::timestamp(self.now);
        self.home.append(TRANSCRIPT, jsonl(lines.into_iter().map(|line| at(time, line))));
        let mut alerts = Vec::new();
        for _ in 0..3 {
            self.now += 1000;
            self.observe();
            let frame =
                FrameInput { snapshot: &self.snapshot, now: self.now, zone: &TimeZone::UTC, home: &self.home.home() };
            alerts.extend(detector.detect(frame, &mut self.ui.unseen).into_iter().map(|alert| alert.text));
        }
        alerts
    }
}

fn failure(id: &str) -> Value {
    let run = json!({"type": "hook_non_blocking_error", "hookName": "PreToolUse:Bash", "toolUseID": id, "command": "guard", "exitCode": 127});
    record("attachment", json!({"attachment": run}))
}

fn question() -> Value {
    call("q", "AskUserQuestion", json!({"questions": [{"question": "Which one?"}]}))
}

#[test]
fn each_occasion_alerts_once() {
    let mut screen = TestScreen::of(Home::new());
    screen.config.alerts.daily_budget = 1.5.try_into().ok();
    let mut detector = AlertDetector::new(screen.now);
    let mut after = |lines: &[Value]| screen.alerts_after(&mut detector, lines.to_vec());
    assert_eq!(after(&[prompt("Fix it")]), [""; 0]);
    assert_eq!(after(&[question()]), ["shop needs you: Which one?"]);
    assert_eq!(after(&[result("q", "That"), failure("1")]), ["shop: a PreToolUse hook is failing"]);
    assert_eq!(
        after(&[failure("2"), reply("1")]),
        ["$2.00 today is past the budget of $1.50", "shop finished: Fix it"]
    );
    assert_eq!(after(&[]), [""; 0]);
    assert_eq!(after(&[prompt("More")]), [""; 0]);
    assert_eq!(after(&[prompt("[Request interrupted by user]")]), [""; 0]);
}

#[test]
fn history_raises_no_alert_even_when_it_arrives_late() {
    let mut screen = TestScreen::of(Home::new());
    screen.config.alerts.daily_budget = 0.5.try_into().ok();
    let mut detector = AlertDetector::new(screen.now);
    screen.alerts_after(&mut detector, []);
    for lines in [vec![prompt("Old"), failure("1")], vec![question()], vec![result("q", ""), reply("1")]] {
        screen.home.append(TRANSCRIPT, jsonl(lines.into_iter().map(|line| at("2026-12-25T18:29:00Z", line))));
        assert_eq!(screen.alerts_after(&mut detector, []), [""; 0]);
    }
    assert!(screen.ui.unseen.is_empty() && screen.at(120, 24).contains("over budget"));
}

#[test]
fn what_has_finished_is_marked_until_the_user_is_on_it() {
    let mut screen = TestScreen::of(Home::new());
    let mut detector = AlertDetector::new(screen.now);
    screen.alerts_after(&mut detector, [prompt("Fix it"), reply("1")]);
    let text = screen.press("3").at(100, 24);
    assert!(text.contains("★ 1 finished") && text.contains("○ ★ shop"), "{text}");
    assert!(!screen.press("1j").at(100, 24).contains('★'));
}

#[test]
fn a_clock_that_jumps_loses_no_alert_no_line_and_no_dollar() {
    let mut screen = TestScreen::of(Home::new());
    let earlier = [prompt("Old"), failure("1"), reply("old")];
    screen.home.write(
        "~/.claude/projects/-api/api.jsonl",
        jsonl(earlier.map(|line| with(at("2026-12-25T17:45:00Z", line), json!({"sessionId": "api"})))),
    );
    let mut detector = AlertDetector::new(screen.now);
    assert_eq!(screen.alerts_after(&mut detector, [prompt("Fix it")]), [""; 0]);
    screen.now -= crate::app::time::HOUR;
    assert_eq!(screen.alerts_after(&mut detector, [call("1", "Bash", json!({"command": "make"}))]), [""; 0]);
    assert_eq!(
        screen.alerts_after(&mut detector, [result("1", ""), question()]),
        ["shop (Fix it) needs you: Which one?"]
    );
    let text = screen.at(100, 24);
    assert!(text.find("› Fix it").unwrap() < text.rfind("Bash make").unwrap(), "{text}");
    assert!(text.contains("today $3.00"), "{text}");

    screen.now += 24 * crate::app::time::HOUR;
    screen.alerts_after(&mut detector, [result("q", ""), reply("2")]);
    let text = screen.at(100, 24);
    assert!(text.contains("today $1.00") && text.contains("session $3.00") && !text.contains("needs you"), "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_menu_raises_no_alert_and_a_launch_that_awaits_permission_is_named() {
    let mut screen = TestScreen::of(Home::new());
    let mut detector = AlertDetector::new(screen.now);
    let mut after = |status: &str, reason: Option<&str>, lines: &[Value]| {
        let state =
            json!({"pid": std::process::id(), "sessionId": SESSION, "cwd": "/shop", "statusUpdatedAt": screen.now});
        screen.home.write(
            "~/.claude/sessions/1.json",
            with(state, json!({"status": status, "waitingFor": reason})).to_string(),
        );
        screen.alerts_after(&mut detector, lines.to_vec())
    };
    for _ in 0..2 {
        assert_eq!(after("waiting", Some("dialog open"), &[]), [""; 0]);
        assert_eq!(after("idle", None, &[]), [""; 0]);
    }
    let launch = [prompt("Fix it"), call("1", "Agent", json!({"description": "Map the code"}))];
    assert_eq!(after("waiting", Some("permission prompt"), &launch), ["shop needs you: Agent Map the code"]);
    let closed = record("cost-state", json!({}));
    std::fs::remove_file(screen.home.path("~/.claude/sessions/1.json")).unwrap();
    assert_eq!(screen.alerts_after(&mut detector, [closed]), ["shop was cut off: Fix it"]);
}
