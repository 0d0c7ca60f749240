//! The interface without a terminal: keys go in, and screens come out as text.

mod alerts;
mod feed;
mod glance;
mod reading;
mod screens;
mod why;

use crossterm::event::{KeyCode, KeyEvent};
use jiff::tz::TimeZone;
use serde_json::json;

use super::effect::Effect;
use super::plain_text::lines_of;
use super::*;
use crate::Places;
use crate::app::config::Config;
use crate::app::observer::Snapshot;
use crate::support::Home;
use crate::support::lines::*;

const NOW: &str = "2026-12-25T18:30:00Z";

struct TestScreen {
    home: Home,
    ui: UiState,
    snapshot: Snapshot,
    now: Millis,
    theme: Theme,
    config: Config,
    effect: Option<Effect>,
}

impl TestScreen {
    fn of(home: Home) -> Self {
        let now = NOW.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        let mut screen = Self {
            home,
            ui: UiState::default(),
            snapshot: Snapshot::default(),
            now,
            theme: Theme::default(),
            config: Config::default(),
            effect: None,
        };
        screen.observe();
        screen
    }

    fn observe(&mut self) {
        let places = Places::new(self.home.home(), self.home.project()).with_managed_dir(self.home.managed());
        let places = places.with_env([("ProgramFiles", self.home.path("/").to_str().unwrap())]);
        let config_dirs = vec![places.config_dir().to_owned()];
        let inputs = ObserverInputs {
            store_gate: Default::default(),
            secrets: crate::app::history::secret_watcher::SecretWatcher::new(&places, &config_dirs),
            places,
            has_named_project: true,
            config_dirs,
            unusual_config_dirs: Vec::new(),
            store: None,
            data_folder: Some(self.home.path("~/data")),
            config_file: Default::default(),
            config: self.config.clone().into(),
            zone: TimeZone::UTC,
        };
        let (now, home) = (self.now, self.home.home());
        self.snapshot = observer::look_once(inputs, now, |snapshot| {
            requests::update(&mut self.ui, FrameInput { snapshot, now, zone: &TimeZone::UTC, home: &home })
        });
    }

    /// `⏎` is Enter, `⎋` Esc, and `⇞` and `⇟` page up and down.
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = [('⏎', KeyCode::Enter), ('⎋', KeyCode::Esc), ('⇞', KeyCode::PageUp), ('⇟', KeyCode::PageDown)]
                .into_iter()
                .find(|(sign, _)| *sign == key);
            let frame =
                FrameInput { snapshot: &self.snapshot, now: self.now, zone: &TimeZone::UTC, home: &self.home.home() };
            self.effect = self.ui.press(KeyEvent::from(code.map_or(KeyCode::Char(key), |(_, code)| code)), frame);
            self.observe();
            // The answer to a seek moves the cursor, which makes a new request.
            if self.ui.reading().is_some_and(|reading| reading.seek.is_some()) {
                let home = self.home.home();
                self.ui.finish_seek(FrameInput {
                    snapshot: &self.snapshot,
                    now: self.now,
                    zone: &TimeZone::UTC,
                    home: &home,
                });
                self.observe();
            }
        }
        self
    }

    fn at(&mut self, width: u16, height: u16) -> String {
        let mut screen = Buffer::empty(Rect::new(0, 0, width, height));
        let frame =
            FrameInput { snapshot: &self.snapshot, now: self.now, zone: &TimeZone::UTC, home: &self.home.home() };
        draw::draw(&mut screen, frame, &mut self.ui, self.theme);
        lines_of(&screen).join("\n")
    }
}

/// A recording with broken hooks. Windows has no execute bit, so the script that lacks it is missing instead.
fn hooks_home() -> Home {
    let home = Home::recorded("hooks");
    std::fs::remove_file(home.path(".claude/hooks/noexec.sh")).unwrap();
    home
}

/// One session with a question, one with a working agent, and a recorded one that has ended.
fn busy_home() -> Home {
    let home = hooks_home();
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
