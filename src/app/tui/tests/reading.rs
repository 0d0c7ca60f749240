//! From a phrase to its conversation, and on to the command that resumes it.

use super::*;

fn said(id: &str, text: &str) -> serde_json::Value {
    with(reply(id), json!({"message": {"content": [{"type": "text", "text": text}]}}))
}

fn cursor_line(screen: &mut TestScreen) -> String {
    let text = screen.at(60, 20);
    text.lines().find(|line| line.contains('▌')).unwrap_or_else(|| panic!("{text}")).to_owned()
}

/// The page's size is known only once it has been drawn.
fn reading(home: Home) -> TestScreen {
    let mut screen = TestScreen::of(home);
    screen.press("r").at(60, 20);
    screen
}

fn shop() -> Home {
    let home = Home::new();
    let answer = "## Plan\n\n1. Round each **line**\n2. Add the walrus tax\n\n| Step | Effect |\n|--|--|\n| round | the total moves by a cent at most, which the tests allow |\n\n```py\ntotal = 1\n```";
    let edit = call("2", "Edit", json!({"file_path": "cart.py", "old_string": "return 1", "new_string": "return 2"}));
    let launched = json!({"toolUseResult": {"status": "completed", "agentId": "a1"}});
    let lines = [
        prompt("Add discounts"),
        said("1", answer),
        edit,
        result("2", "A walrus was updated"),
        call("3", "Agent", json!({"description": "Test it", "prompt": "Run the tests"})),
        with(result("3", "Passed"), launched),
        prompt("Thanks"),
        reply("4"),
    ];
    let placed =
        |(second, line)| with(at(format!("2026-12-25T10:00:0{second}Z"), line), json!({"cwd": home.project()}));
    home.write(TRANSCRIPT, jsonl((0..).zip(lines).map(placed)));
    let agent = [prompt("Run the tests"), said("5", "All green.")].map(|line| placed((4, line)));
    home.write(&TRANSCRIPT.replace(".jsonl", "/subagents/agent-a1.jsonl"), jsonl(agent));
    home
}

#[test]
fn the_reader_renders_markdown_and_opens_an_edit_as_a_diff() {
    let mut screen = reading(shop());
    screen.press("g/cart.py⏎/⎋");
    insta::assert_snapshot!("reader", screen.at(60, 36));
    assert!(!screen.press("⏎").at(60, 36).contains("+return 2"));
}

#[test]
fn a_subagents_call_leads_into_its_conversation_and_back() {
    let mut screen = reading(shop());
    assert!(cursor_line(screen.press("[kk")).contains("→ Agent Test it"));
    assert!(screen.press("⏎").at(60, 20).contains("All green."));
    assert!(cursor_line(screen.press("⎋")).contains("→ Agent Test it"));
}

#[test]
fn a_search_leads_to_the_match_and_then_to_the_command() {
    let mut screen = TestScreen::of(shop());
    insta::assert_snapshot!("search", screen.press("swalrus").at(60, 20));
    assert!(cursor_line(screen.press("⏎")).contains("A walrus was updated"));
    assert!(cursor_line(screen.press("N")).contains("walrus tax"));
    assert!(screen.press("N").at(60, 20).contains("No earlier match."));

    let Some(Effect::Copy(command)) = screen.press("R").effect.clone() else { panic!("nothing was copied") };
    assert!(command.contains(&format!("claude --resume {SESSION}")), "{command}");
    screen.ui.is_in_tmux = true;
    assert_eq!(screen.press("⏎").effect, Some(Effect::RunInWindow(command)));
    std::fs::remove_dir(screen.home.project()).unwrap();
    assert!(screen.press("R").at(60, 20).contains("That folder is gone."));
    assert_eq!(screen.press("⏎").effect, None);
}

#[test]
fn the_search_of_sessions_knows_ids_and_offers_the_full_search() {
    let mut screen = TestScreen::of(shop());
    assert!(!screen.press("/aaaaaaaa-0").at(100, 20).contains("Nothing matches"));
    assert!(screen.press("⎋/all green").at(100, 20).contains("Enter searches all that was said"));
    assert!(screen.press("⏎").at(100, 20).contains("└ reply  All green."));
}

#[test]
fn a_long_session_is_read_only_around_the_cursor() {
    let home = Home::new();
    let turn = |number: usize| {
        let id = number.to_string();
        let asked = number.is_multiple_of(1500).then(|| prompt(&format!("Prompt {number}")));
        asked
            .into_iter()
            .chain([call(&id, "Bash", json!({"command": format!("step {number}")})), result(&id, &"x".repeat(400))])
    };
    home.write(TRANSCRIPT, jsonl((0..3001).flat_map(turn)));
    let mut screen = reading(home);
    let is_whole = |screen: &TestScreen| {
        let read =
            screen.snapshot.live.responses.get(&screen.ui.reading().unwrap().request()).unwrap().as_ref().unwrap();
        read.span.start == 0 && !read.has_later
    };
    assert!(cursor_line(&mut screen).contains("step 3000") && !is_whole(&screen));
    assert!(screen.press("g").at(60, 20).contains("Prompt 0") && !is_whole(&screen));
    assert!(screen.press("]").at(60, 20).contains("Prompt 1500"));
    assert!(cursor_line(screen.press("kk")).contains("step 1499"));
}

#[test]
fn the_end_follows_a_live_session_and_a_place_does_not() {
    let mut screen = reading(shop());
    let later = jsonl([said("8", "One more"), said("9", "And the last")]);
    let (whole, torn) = later.split_at(later.len() - 40);
    screen.home.append(TRANSCRIPT, whole);
    screen.observe();
    assert!(cursor_line(&mut screen).contains("One more"));
    screen.press("kk").home.append(TRANSCRIPT, torn);
    screen.observe();
    assert!(cursor_line(&mut screen).contains("Reply 4.") && screen.at(60, 40).contains("And the last"));
}
