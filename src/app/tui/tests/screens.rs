//! Layouts and pages.

use super::*;

#[test]
fn layouts() {
    let mut screen = TestScreen::of(busy_home());
    for (width, height) in [(40, 12), (45, 50), (60, 20), (80, 24), (100, 24), (200, 10), (250, 70)] {
        insta::assert_snapshot!(format!("busy_{width}x{height}"), screen.at(width, height));
    }
}

#[test]
fn recorded_homes() {
    insta::assert_snapshot!("subagents", TestScreen::of(Home::recorded_with_fixed_sizes("subagents")).at(110, 30));
    insta::assert_snapshot!("hooks", TestScreen::of(hooks_home()).press("4z").at(90, 24));
    insta::assert_snapshot!("inventory", TestScreen::of(Home::recorded("inventory")).press("5z").at(90, 24));
    insta::assert_snapshot!("empty", TestScreen::of(Home::new()).at(100, 18));
}

#[test]
fn pages() {
    let mut screen = TestScreen::of(Home::recorded("subagents"));
    insta::assert_snapshot!("session_page", screen.press("⏎").at(90, 28));
    insta::assert_snapshot!("agent_page", screen.press("⎋jjj⏎").at(90, 28));
    insta::assert_snapshot!("cost_page", screen.press("3⏎").at(70, 40));
    insta::assert_snapshot!("edit_page", TestScreen::of(busy_home()).press("2/edit⏎⏎").at(60, 16));
    insta::assert_snapshot!("timeline", screen.press("t").at(100, 24));
    insta::assert_snapshot!("narrow_timeline", screen.at(45, 30));
    insta::assert_snapshot!("lanes", screen.press("L").at(110, 18));
    insta::assert_snapshot!("help_page", screen.press("?").at(80, 50));
}

#[cfg_attr(windows, ignore = "the recording has a script without its execute bit")]
#[test]
fn a_finding_says_how_to_fix_it() {
    let page = TestScreen::of(Home::recorded("hooks")).press("4/noexec⏎⏎").at(120, 40);
    for part in [
        "noexec.sh is not executable",
        "fails every time",
        "chmod +x",
        "settings.json:92",
        "failed      1",
        "Permission denied",
    ] {
        assert!(page.contains(part), "{part} in\n{page}");
    }
}

#[test]
fn the_selection_follows_arrivals_until_the_user_picks() {
    let mut screen = TestScreen::of(busy_home());
    let arrive = |screen: &mut TestScreen, id: &str, time: &str| {
        let line = with(at(time, prompt("Hello")), json!({"sessionId": id, "cwd": format!("/{id}")}));
        screen.home.append(&format!("~/.claude/projects/-{id}/{id}.jsonl"), jsonl([line]));
        screen.observe();
        screen.ui.session.clone().unwrap()
    };
    assert_eq!(arrive(&mut screen, "new", "2026-12-25T18:29:55Z"), "new");
    assert_eq!(arrive(&mut screen, "web", "2026-12-25T18:29:56Z"), "new");
    screen.press("g");
    assert_eq!(arrive(&mut screen, "newer", "2026-12-25T18:29:57Z"), "api");
    assert_eq!(screen.press("f").ui.session.as_deref(), Some("api"));
    assert_eq!(arrive(&mut screen, "newest", "2026-12-25T18:29:58Z"), "newest");
}

#[test]
fn no_size_panics_and_the_header_keeps_what_matters() {
    for keys in ["", "2kz", "3", "4", "5/a", "⏎", "j⏎", "2⏎", "3⏎", "EG4⏎", "5⏎", "?G", "L", "t", "ja", "2g", " "]
    {
        let mut screen = TestScreen::of(busy_home());
        screen.press(keys);
        for (width, height) in [1, 2, 3, 5, 12, 39, 40, 59, 96, 150]
            .into_iter()
            .flat_map(|width| [1, 2, 3, 4, 6, 8, 15, 18, 70].map(|height| (width, height)))
        {
            let text = screen.at(width, height);
            let header = text.lines().next().unwrap_or_default();
            assert!(text.lines().all(|line| crate::text::width(line) <= width.into()));
            assert!(
                width < 40
                    || (header.contains("◆ 1 needs you") && header.contains("$4.59") && header.contains(['✔', '✖'])),
                "{text}"
            );
        }
    }
}

#[test]
fn ascii_mode_draws_nothing_else() {
    let mut screen = TestScreen::of(Home::recorded("hooks"));
    screen.theme.is_ascii = true;
    for keys in ["", "3⏎", "4⏎", "5z", "t", "L"] {
        let text = screen.press(keys).at(120, 40);
        assert!(text.is_ascii() && !text.replace("? help", "").contains('?'), "{text}");
    }
}

#[test]
fn the_manual_lists_the_keymap_and_no_key_is_bound_twice() {
    let row = |binding: &keymap::Binding| format!("| `{}` | {} |\n", binding.keys.join("` `"), binding.help);
    crate::support::assert_in_manual(
        "screen.md",
        "keys",
        &format!("| Key | Does |\n|---|---|\n{}", String::from_iter(pages::BINDINGS.iter().map(row))),
    );
    let keys: Vec<_> = pages::BINDINGS.iter().flat_map(|binding| binding.keys).collect();
    assert_eq!(std::collections::BTreeSet::from_iter(&keys).len(), keys.len());
}

#[test]
fn whoever_needs_you_stays_in_view_with_the_whole_request() {
    let mut screen = TestScreen::of(busy_home());
    let question = "Drop the old table, or keep it for one more release?";
    let asking = call("9", "AskUserQuestion", json!({"questions": [{"question": question}]}));
    let asking = with(at("2026-12-25T18:29:19Z", asking), json!({"sessionId": "api"}));
    screen.home.append(
        "~/.claude/projects/-api/api.jsonl",
        jsonl([with(result("1", ""), json!({"sessionId": "api", "timestamp": "2026-12-25T18:29:19Z"})), asking]),
    );
    screen.observe();
    screen.at(40, 4);
    let text = screen.at(40, 12);
    assert!(text.split_whitespace().collect::<Vec<_>>().join(" ").contains(question), "{text}");
}

#[test]
fn a_row_counts_the_tasks_of_the_current_list() {
    let mut screen = TestScreen::of(Home::new());
    let mut second = 0;
    let mut report = |id: &str, state: Option<&str>| {
        second += 1;
        let (text, details) = match state {
            None => ("Task #", json!({"task": {"id": id}})),
            Some(state) => ("Updated task #", json!({"taskId": id, "statusChange": {"to": state}})),
        };
        let line = with(result(&second.to_string(), text), json!({"toolUseResult": details}));
        screen.home.append(TRANSCRIPT, jsonl([at(format!("2026-12-25T18:29:{second:02}Z"), line)]));
        screen.observe();
        screen.at(120, 24).split_whitespace().find(|word| matches!(word.as_bytes(), [_, b'/', _])).unwrap().to_owned()
    };
    let steps = [
        ("1", None),
        ("2", None),
        ("3", None),
        ("1", Some("completed")),
        ("3", Some("deleted")),
        ("2", Some("completed")),
        ("4", None),
    ];
    assert_eq!(steps.map(|(id, state)| report(id, state)), ["0/1", "0/2", "0/3", "1/3", "1/2", "2/2", "0/1"]);

    let home = Home::new();
    let todos = json!({"todos": [{"status": "completed"}, {"status": "in_progress"}, {"status": "pending"}]});
    home.write(TRANSCRIPT, jsonl([call("1", "TodoWrite", todos)]));
    assert!(TestScreen::of(home).at(120, 24).contains(" 1/3 "));
}

#[test]
fn an_item_says_what_it_shadows_and_whether_it_was_used() {
    let mut screen = TestScreen::of(Home::recorded("inventory"));
    let mut page = |search: &str| screen.press(&format!("5⎋/{search}⏎g⏎")).at(150, 30);
    let deploy = page(" deploy ");
    assert!(deploy.contains("shadows     the project skill in ~/shop/.claude/skills/deploy"), "{deploy}");
    for used in ["toolkit:reviewer", "plugin:toolkit:depot", "toolkit@acme", "command ship"] {
        assert!(page(used).contains("used        in 1 session, last"), "{}", page(used));
    }
    assert!(page("offline").contains("no transcript shows a use"));
}

#[cfg_attr(windows, ignore = "the recording has a script without its execute bit")]
#[test]
fn keys_hand_over_a_place_a_text_or_a_reason_why_not() {
    let mut screen = TestScreen::of(Home::recorded("hooks"));
    let settings = screen.home.path(".claude/settings.json");
    assert_eq!(screen.press("4/noexec⏎e").effect, Some(Effect::Edit(settings, 92)));
    assert!(matches!(&screen.press("⏎y").effect, Some(Effect::Copy(page)) if page.contains("chmod +x")));
    assert_eq!(screen.press("1y").effect.clone(), screen.ui.session.clone().map(Effect::Copy));
    for (key, reason) in [("J", "not running in tmux"), ("e", "Select a finding"), ("a", "Select a subagent")] {
        assert!(screen.press(key).effect.is_none() && screen.at(80, 24).contains(reason));
    }
}
