//! The interface in a pseudo-terminal.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use serde_json::json;

use crate::support::lines::*;
use crate::support::{Home, eventually};

fn side(length: u16) -> std::num::NonZero<u16> {
    length.try_into().unwrap()
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    emulator: Arc<Mutex<vt100::Parser>>,
    received: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    pub fn start(home: &Home, arguments: &[&str], (cols, rows): (u16, u16)) -> Self {
        let pty = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let plain = home.command(arguments);
        let mut command = CommandBuilder::new(plain.get_program());
        command.args(plain.get_args());
        command.env_clear();
        plain.get_envs().for_each(|(name, value)| command.env(name, value.unwrap()));
        command.env("TERM", "xterm-256color");
        command.cwd(home.project());

        let (emulator, received) =
            (Arc::new(Mutex::new(vt100::Parser::new(side(rows), side(cols), 0))), Arc::<Mutex<Vec<u8>>>::default());
        let (mut output, emulated, kept) = (pty.master.try_clone_reader().unwrap(), emulator.clone(), received.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                kept.lock().unwrap().extend(&bytes[..length]);
                emulated.lock().unwrap().process(&bytes[..length]);
            }
        });
        Self {
            child: pty.slave.spawn_command(command).unwrap(),
            keys: pty.master.take_writer().unwrap(),
            master: pty.master,
            emulator,
            received,
        }
    }

    pub fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    pub fn wait_until(&self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> String {
        eventually(what, || {
            let emulator = self.emulator.lock().unwrap();
            let screen = emulator.screen();
            if holds(screen) { Ok(screen.contents()) } else { Err(screen.contents()) }
        })
    }

    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contents().contains(text))
    }

    pub fn received(&self) -> String {
        String::from_utf8_lossy(&self.received.lock().unwrap()).into_owned()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn is_line_buffered(&self) -> bool {
        format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON")
    }

    pub fn wait_until_restored(&self) {
        self.wait_until("the first screen", |screen| {
            !screen.alternate_screen() && !screen.hide_cursor() && self.is_line_buffered()
        });
    }

    fn assert_clean_exit(mut self) {
        assert!(self.child.wait().unwrap().success());
        self.wait_until_restored();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn it_watches_a_folder_come_into_being_and_a_session_grow() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &[], (110, 30));
    terminal.wait_for("Watching ~/.claude");
    assert!(!terminal.is_line_buffered());
    let here = |line| ago(0, with(line, json!({"cwd": home.project()})));
    home.write(
        TRANSCRIPT,
        jsonl([prompt("Mend the cart"), call("1", "Bash", json!({"command": "make test"}))].map(here)),
    );
    terminal.wait_for("Bash make test");
    terminal.wait_for("● 1 working");
    home.append(TRANSCRIPT, jsonl([result("1", "first\nall passed"), reply("2")].map(here)));
    terminal.wait_for("session $2.00");

    terminal.press("2k\r");
    assert!(terminal.wait_for("all passed").contains("make test"));
    terminal.press("?");
    terminal.wait_for("Next pane");
    terminal.press("1");
    terminal.emulator.lock().unwrap().screen_mut().set_size(side(12), side(40));
    terminal.master.resize(PtySize { rows: 12, cols: 40, ..PtySize::default() }).unwrap();
    terminal.wait_for("3 Cost  4 Hooks  5 Inventory");
    terminal.press("q");
    terminal.assert_clean_exit();
}

#[test]
fn edits_to_settings_scripts_and_inventory_show_without_a_restart() {
    let home = Home::new();
    let terminal = Terminal::start(&home, &[], (120, 30));
    terminal.wait_for("No hooks apply");
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "~/bin/done.sh"}]}]}});
    home.write(".claude/settings.json", hooks.to_string());
    terminal.wait_for("done.sh does not exist");
    let script = home.write("~/bin/done.sh", "echo done");
    terminal.wait_for("done.sh is not executable");
    std::fs::set_permissions(script, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    terminal.wait_for("hooks ✔");
    home.write("~/.claude/skills/deploy/SKILL.md", "---\ndescription: Deploys\n---\n");
    terminal.wait_for("1 skill");
}

#[test]
fn signals_restore_the_terminal() {
    for name in ["TERM", "INT", "HUP"] {
        let home = Home::new();
        let terminal = Terminal::start(&home, &[], (80, 24));
        terminal.wait_for("No sessions yet");
        terminal.signal(name);
        terminal.assert_clean_exit();
    }
}

#[test]
fn escape_sequences_in_files_never_reach_the_terminal() {
    let home = Home::new();
    let hostile = "a\x1b]0;owned\x07b\u{202e}c\x1b[31;4md";
    home.write(
        TRANSCRIPT,
        jsonl([
            with(prompt(hostile), json!({"cwd": format!("/{hostile}"), "gitBranch": hostile})),
            call("1", hostile, json!({hostile: hostile})),
        ]),
    );
    let mut terminal = Terminal::start(&home, &[], (120, 30));
    terminal.wait_for("› abcd");
    terminal.press("\r");
    terminal.wait_for("branch      abcd");
    terminal.press("2\r");
    terminal.wait_for("abcd · main");
    let printed = [&["sessions"][..], &["tail", "aaaa", "--no-follow"], &["cost", "--by", "project"]]
        .map(|arguments| home.run(arguments).stdout);
    for output in printed.into_iter().chain([terminal.received()]) {
        assert!(
            output.contains("abcd")
                && !output.contains("owned")
                && !output.contains('\u{202e}')
                && !output.contains("31;4"),
            "{output}"
        );
    }
}
