//! The interface in a pseudo-terminal.

use serde_json::json;

use crate::pty::Terminal;
use crate::support::lines::*;
use crate::support::{Home, is_under_wine};

#[test]
fn it_watches_a_folder_come_into_being_and_a_session_grow() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &[], (110, 30));
    terminal.wait_for("Watching ~/.claude");
    #[cfg(unix)]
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
    terminal.wait_for("Open the selected row");
    if !is_under_wine() {
        terminal.press("1");
        terminal.resize(40, 12);
        terminal.wait_for("3 Cost  4 Hooks  5 Inventory");
    }
    terminal.press("q");
    terminal.assert_clean_exit();
}

#[cfg(unix)]
#[test]
fn a_key_after_a_burst_of_other_input_is_not_held_back() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &[], (110, 30));
    terminal.wait_for("Watching ~/.claude");
    let mouse_movement = "\x1b[<35;10;10M".repeat(150);
    terminal.press(&format!("{mouse_movement}?"));
    terminal.wait_for("esc back");
}

#[cfg(unix)]
#[test]
fn pasted_lines_are_searched_for_and_never_taken_for_keys() {
    let home = Home::new();
    let words = "and quote the total ".repeat(300);
    home.write(TRANSCRIPT, jsonl([prompt("Mend the cart"), prompt(&format!("Add discounts {words}")), reply("1")]));
    let mut terminal = Terminal::start(&home, &[], (110, 30));
    terminal.wait_for("q quit");
    let pasted = format!("\x1b[200~discounts\r\r  {words}\x1b[201~");
    terminal.press(&pasted);
    terminal.wait_for("press s first");
    terminal.press(&format!("s{pasted}"));
    terminal.wait_for("1 in 1 session");
}

#[test]
fn edits_to_settings_scripts_and_inventory_show_without_a_restart() {
    let home = Home::new();
    let terminal = Terminal::start(&home, &[], (120, 30));
    terminal.wait_for("No hooks apply");
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "~/bin/done.sh"}]}]}});
    home.write(".claude/settings.json", hooks.to_string());
    terminal.wait_for("done.sh does not exist");
    home.write("~/bin/done.sh", "echo done");
    #[cfg(unix)]
    {
        terminal.wait_for("done.sh is not executable");
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(home.path("~/bin/done.sh"), executable).unwrap();
    }
    terminal.wait_for("hooks ✔");
    home.write("~/.claude/skills/deploy/SKILL.md", "---\ndescription: Deploys\n---\n");
    terminal.wait_for("1 skill");
}

#[cfg(unix)]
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

#[cfg(unix)]
#[test]
fn the_editor_gets_the_line_the_file_as_one_argument_and_the_keys() {
    let home = Home::new();
    let project = home.home().join("my $(touch owned) shop");
    home.write(
        "~/my $(touch owned) shop/.claude/settings.json",
        "{\n\"hooks\": {\n\"stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]}]}}",
    );
    let editor =
        home.write("~/edit", "#!/bin/sh\necho Editing\nread -r typed\nprintf '%s\\n' \"$@\" \"$typed\" > ~/edited\n");
    let mut command = home.command(&["--project", project.to_str().unwrap()]);
    let mut terminal = Terminal::run(&home, command.env("EDITOR", format!("{} --wait", editor.display())), (100, 24));
    terminal.wait_for("unknown event");
    terminal.press("4e");
    terminal.wait_for("Editing");
    terminal.press("q and more\r");
    terminal.wait_for("4 Hooks");
    let expected = format!("--wait\n+3\n{}/.claude/settings.json\nq and more\n", project.display());
    assert_eq!(std::fs::read_to_string(home.path("~/edited")).unwrap(), expected);
    terminal.press("q");
    terminal.assert_clean_exit();
}

#[cfg(unix)]
#[test]
fn ctrl_z_gives_the_terminal_to_the_shell_until_fg() {
    let home = Home::new();
    let shell = home.in_shell(r#"set -m; "$@"; echo Stopped it; read -r line; fg"#, &[]);
    let mut terminal = Terminal::run(&home, &shell, (80, 24));
    terminal.wait_for("No sessions yet");
    terminal.press("\x1a");
    terminal.wait_for("Stopped it");
    terminal.wait_until_restored();
    terminal.press("\r");
    terminal.wait_for("No sessions yet");
    terminal.press("q");
    terminal.assert_clean_exit();
}

#[cfg_attr(windows, ignore = "the console does not pass these escape sequences on as they are")]
#[test]
fn the_mouse_is_off_until_it_is_asked_for_and_a_row_can_be_copied() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([prompt("Copy me"), reply("1")]));
    let mut terminal = Terminal::start(&home, &[], (80, 24));
    let row = terminal.wait_for("› Copy me").lines().position(|line| line.contains("› Copy me")).unwrap() + 1;
    assert!(!terminal.received().contains("\x1b[?1000h"));
    terminal.press("m");
    terminal.wait_to_receive("\x1b[?1000h");
    terminal.press(&format!("\x1b[<0;20;{row}My"));
    terminal.wait_to_receive("\x1b]52;c;Q29weSBtZQ==");
    terminal.press("q");
    terminal
        .wait_until("the mouse to be let go", |screen| screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None);
}

#[cfg_attr(windows, ignore = "the console does not pass these escape sequences on as they are")]
#[test]
fn alerts_ring_and_notify_only_when_they_are_switched_on() {
    let home = Home::new();
    let silent = Terminal::start(&home, &[], (100, 24));
    let flagged = Terminal::start(&home, &["--alert"], (100, 24));
    silent.wait_for("No sessions yet");
    flagged.wait_for("No sessions yet");
    let other = Home::new();
    other.write_config("[alerts]\non = [\"finished\"]\nby = [\"notification\"]\n");
    let configured = Terminal::start(&other, &["--config-dir", home.path("~/.claude").to_str().unwrap()], (100, 24));
    configured.wait_for("No sessions yet");
    home.write(TRANSCRIPT, jsonl([prompt("Mend it"), reply("1")].map(|line| ago(0, line))));
    configured.wait_to_receive("\x1b]9;cch-top: shop finished: Mend it\x1b\\");
    let bells = [&silent, &flagged, &configured].map(|terminal| {
        terminal.wait_for("★ 1 finished");
        terminal.received().matches('\x07').count()
    });
    assert_eq!(bells, [0, 1, 0]);
}

#[test]
fn the_demo_plays_and_leaves_nothing_behind() {
    let (home, scratch) = (Home::new(), tempfile::tempdir().unwrap());
    home.write(TRANSCRIPT, jsonl([ago(0, prompt("Private"))]));
    home.write_config("not toml");
    let temporary = ["TMPDIR", "TMP"].map(|name| (name, scratch.path()));
    let mut terminal = Terminal::run(&home, home.command(&["--demo"]).envs(temporary), (140, 40));
    terminal.wait_for(if cfg!(unix) { "guard.sh is not executable" } else { "never matches" });
    let screen = terminal.wait_for("Test the disc");
    assert!(screen.contains("1 needs you") && !screen.contains("Private") && !screen.contains("toml"), "{screen}");
    terminal.wait_for("Bash make sample-invoices");
    terminal.press("q");
    terminal.assert_clean_exit();
    assert!(scratch.path().read_dir().unwrap().next().is_none() && !home.database().exists());
}

#[cfg(unix)]
#[test]
fn a_demo_command_that_a_signal_ends_leaves_nothing_behind() {
    for name in ["TERM", "INT", "HUP"] {
        let (home, scratch) = (Home::new(), tempfile::tempdir().unwrap());
        let terminal = Terminal::run(&home, home.command(&["--demo", "tail"]).env("TMPDIR", scratch.path()), (140, 40));
        terminal.wait_for("Discount");
        let entries = || scratch.path().read_dir().unwrap().count();
        assert_eq!(entries(), 1);
        terminal.signal(name);
        crate::support::eventually("the folder to go", || (entries() == 0).then_some(()).ok_or_else(String::new));
    }
}

#[test]
fn edits_to_config_toml_apply_without_a_restart() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([ago(0, reply("1"))]));
    let terminal = Terminal::start(&home, &[], (160, 30));
    terminal.wait_for("session $1.00");
    home.write_config("[prices.claude-haiku-4-5]\noutput = 25\n[screen]\nmose = true\n");
    terminal.wait_for("session $3.00");
    terminal.wait_for("`screen.mose`");
    home.write_config("[prices.claude-haiku-4-5]\noutput = 15\n");
    terminal
        .wait_until("the new price", |it| it.contents().contains("session $2.00") && !it.contents().contains("mose"));
}
