//! Screens as text, from homes that the real client wrote.

use crossterm::event::{KeyCode, KeyEvent};
use jiff::tz::TimeZone;
use serde_json::json;

use super::*;
use crate::Places;
use crate::config::Config;
use crate::observer::Snapshot;
use crate::support::Home;
use crate::support::lines::*;

const NOW: &str = "2026-12-25T18:30:00Z";

pub(super) struct Screen {
    home: Home,
    ui: Ui,
    snapshot: Snapshot,
    now: Millis,
    theme: Theme,
}

impl Screen {
    fn of(home: Home) -> Self {
        let now = NOW.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        let mut screen = Self { home, ui: Ui::default(), snapshot: Snapshot::default(), now, theme: Theme::default() };
        screen.observe();
        screen
    }

    fn observe(&mut self) {
        let places = Places::new(self.home.home(), self.home.project()).with_managed_dir(self.home.managed());
        let config_dirs = vec![places.config_dir().to_owned()];
        let inputs = Inputs {
            places,
            has_named_project: true,
            config_dirs,
            store: None,
            config: Config::default(),
            zone: TimeZone::UTC,
        };
        self.snapshot = observer::look_once(inputs, self.now, |snapshot| self.ui.settle(&snapshot.live));
    }

    /// `⏎` is Enter and `⎋` is Esc.
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = [('⏎', KeyCode::Enter), ('⎋', KeyCode::Esc)].into_iter().find(|(sign, _)| *sign == key);
            let scene =
                Scene { snapshot: &self.snapshot, now: self.now, zone: &TimeZone::UTC, home: &self.home.home() };
            self.ui.press(KeyEvent::from(code.map_or(KeyCode::Char(key), |(_, code)| code)), scene);
            self.observe();
        }
        self
    }

    fn at(&mut self, width: u16, height: u16) -> String {
        let mut screen = Buffer::empty(Rect::new(0, 0, width, height));
        let scene = Scene { snapshot: &self.snapshot, now: self.now, zone: &TimeZone::UTC, home: &self.home.home() };
        draw::draw(&mut screen, scene, &mut self.ui, self.theme);
        lines_of(&screen).join("\n")
    }
}

/// One session with a question, one with a working agent, and a recorded one that has ended.
fn busy_home() -> Home {
    let home = Home::recorded("hooks");
    let line = |session: &str, second: u32, line| {
        with(
            at(format!("2026-12-25T18:29:{second:02}Z"), line),
            json!({"sessionId": session, "cwd": home.path(session)}),
        )
    };
    let question = call("1", "AskUserQuestion", json!({"questions": [{"question": "Drop the old table?"}]}));
    home.write(
        "~/.claude/projects/-api/api.jsonl",
        jsonl([line("api", 1, prompt("Migrate 請求 billing 🧾")), line("api", 18, question)]),
    );
    let launch = call("2", "Agent", json!({"description": "Test the discounts", "prompt": "Test"}));
    let edit = call(
        "4",
        "Edit",
        json!({"file_path": "cart.py", "old_string": "def total():\n    return 1", "new_string": "def total():\n    return 2"}),
    );
    let main = [(10, prompt("Add discounts")), (20, edit), (21, result("4", "Updated")), (30, launch)];
    home.write("~/.claude/projects/-web/web.jsonl", jsonl(main.map(|(second, event)| line("web", second, event))));
    let agent = [(31, prompt("Test")), (50, call("3", "Bash", json!({"command": "pytest -q"})))];
    home.write(
        "~/.claude/projects/-web/web/subagents/agent-a.jsonl",
        jsonl(agent.map(|(second, event)| line("web", second, event))),
    );
    home
}

#[test]
fn layouts() {
    let mut screen = Screen::of(busy_home());
    for (width, height) in [(40, 12), (45, 50), (60, 20), (80, 24), (100, 24), (200, 10)] {
        insta::assert_snapshot!(format!("busy_{width}x{height}"), screen.at(width, height));
    }
}

#[test]
fn recorded_homes() {
    insta::assert_snapshot!("subagents", Screen::of(Home::recorded("subagents")).at(110, 30));
    insta::assert_snapshot!("hooks", Screen::of(Home::recorded("hooks")).press("4z").at(90, 24));
    insta::assert_snapshot!("inventory", Screen::of(Home::recorded("inventory")).press("5z").at(90, 24));
    insta::assert_snapshot!("empty", Screen::of(Home::new()).at(100, 18));
}

#[test]
fn pages() {
    let mut screen = Screen::of(Home::recorded("subagents"));
    insta::assert_snapshot!("session_page", screen.press("⏎").at(90, 28));
    insta::assert_snapshot!("agent_page", screen.press("⎋jjj⏎").at(90, 28));
    insta::assert_snapshot!("cost_page", screen.press("3⏎").at(70, 40));
    insta::assert_snapshot!("edit_page", Screen::of(busy_home()).press("2/edit⏎⏎").at(60, 16));
    insta::assert_snapshot!("help_page", screen.press("?").at(80, 50));
}

#[test]
fn a_finding_says_how_to_mend_it() {
    let page = Screen::of(Home::recorded("hooks")).press("4/noexec⏎⏎").at(120, 40);
    for part in [
        "noexec.sh is not executable",
        "lets every call through",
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
    let mut screen = Screen::of(busy_home());
    let arrive = |screen: &mut Screen, id: &str, time: &str| {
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
    for keys in ["", "2kz", "3", "4", "5/a", "⏎", "j⏎", "2⏎", "3⏎", "EG4⏎", "5⏎", "?G"] {
        let mut screen = Screen::of(busy_home());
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
    let mut screen = Screen::of(Home::recorded("hooks"));
    screen.theme.is_ascii = true;
    for keys in ["", "3⏎", "4⏎", "5z"] {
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
        &format!("| Key | Does |\n|---|---|\n{}", String::from_iter(keymap::BINDINGS.iter().map(row))),
    );
    let keys: Vec<_> = keymap::BINDINGS.iter().flat_map(|binding| binding.keys).collect();
    assert_eq!(std::collections::BTreeSet::from_iter(&keys).len(), keys.len());
}
