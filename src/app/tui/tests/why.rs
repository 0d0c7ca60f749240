//! The ways from a cost to its cause.

use super::*;
use crate::app::tui::view::View;

/// A long session with a rebuild after its first prompt, and a newer one that is stuck in a loop.
fn costly_home() -> Home {
    let home = Home::new();
    let cached = |id: &str, read: u64, written: u64| {
        let usage = json!({"input_tokens": 0, "output_tokens": 10, "cache_read_input_tokens": read, "cache_creation_input_tokens": written});
        with(reply(id), json!({"message": {"usage": usage}}))
    };
    let mut lines = vec![
        at("2026-12-25T09:00:00Z", prompt("Study the cart")),
        at("2026-12-25T09:00:05Z", cached("1", 0, 100_000)),
        at("2026-12-25T11:00:00Z", prompt("Add discounts")),
        at("2026-12-25T11:00:05Z", cached("2", 0, 160_000)),
        at("2026-12-25T11:01:00Z", prompt("Tidy up")),
    ];
    lines.extend((0..2500).map(|step| {
        at("2026-12-25T11:02:00Z", with(prompt(&step.to_string()), json!({"type": "system", "content": "A note"})))
    }));
    home.write(TRANSCRIPT, jsonl(lines));
    let failing = (0..3).flat_map(|step| {
        let mut failure = result(&format!("t{step}"), "1 failed");
        failure["message"]["content"][0]["is_error"] = json!(true);
        let usage = json!({"message": {"usage": {"input_tokens": 100, "output_tokens": 10}}});
        [with(call(&format!("t{step}"), "Bash", json!({"command": "npm test"})), usage), failure]
    });
    let lines = [prompt("Fix the build")].into_iter().chain(failing);
    let lines = lines.map(|line| with(at("2026-12-25T18:29:50Z", line), json!({"sessionId": "web", "cwd": "/web"})));
    home.write("~/.claude/projects/-web/web.jsonl", jsonl(lines));
    home
}

#[test]
fn enter_leads_from_a_day_to_its_sessions_and_prompts_and_into_the_feed() {
    let mut screen = TestScreen::of(costly_home());
    assert!(screen.at(120, 30).contains("looping: 3× Bash npm test"));
    screen.press("3⏎").at(120, 30);
    let sessions = screen.press("⏎").at(120, 30);
    assert!(
        sessions.find("Study the cart") < sessions.find("Fix the build") && sessions.contains("$0.33"),
        "{sessions}"
    );
    let prompts = screen.press("⏎").at(120, 30);
    assert!(prompts.contains("$0.20  Add discounts"), "{prompts}");
    let feed = screen.press("j⏎").at(120, 30);
    let row = feed.lines().find(|line| line.contains("› Study the cart")).unwrap_or_default();
    assert!(row.contains("$0.13") && feed.contains("$0.12: cache rebuilt after 2h00m idle"), "{feed}");
    assert_eq!(
        View {
            frame: FrameInput { snapshot: &screen.snapshot, now: 0, zone: &TimeZone::UTC, home: "".as_ref() },
            ui: &screen.ui
        }
        .text_to_copy()
        .unwrap(),
        "Study the cart"
    );
}

#[test]
fn three_keys_tell_why_the_dearest_session_was_dear() {
    let mut screen = TestScreen::of(costly_home());
    let page = screen.press("$gw").at(100, 30);
    assert!(
        page.contains("▸ 1 rebuild after a break of over an hour cost $0.12.") && page.contains("rebuilds"),
        "{page}"
    );
}
