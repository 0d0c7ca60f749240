//! What goes wrong around the program while it runs.

use std::fs;
use std::process::Stdio;

use crate::pty::Terminal;
use crate::support::Home;
use crate::support::lines::*;

fn replies(ids: std::ops::Range<usize>) -> String {
    jsonl(ids.map(|id| ago(0, reply(&id.to_string()))))
}

#[test]
fn the_config_folder_is_deleted_and_made_again() {
    if crate::support::is_under_wine() {
        return;
    }
    for arguments in [&[][..], &["--no-store"]] {
        let home = Home::new();
        home.write(TRANSCRIPT, replies(0..2));
        let terminal = Terminal::start(&home, arguments, (110, 30));
        terminal.wait_for("session $2.00");
        for round in 2..5 {
            fs::remove_dir_all(home.path("~/.claude")).unwrap();
            home.write(TRANSCRIPT, replies(round - 1..round + 1));
            terminal.wait_for(&format!("Reply {round}."));
            terminal.wait_for(&format!("session ${}.00", round + 1));
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_queue_of_the_watcher_overflows() {
    let home = Home::new();
    home.write(TRANSCRIPT, replies(0..1));
    let terminal = Terminal::start(&home, &[], (110, 30));
    terminal.wait_for("session $1.00");
    terminal.signal("STOP");
    let length: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    // The kernel would merge equal events that follow each other.
    (0..=length).for_each(|count| drop(home.append(&format!("~/.claude/projects/-shop/{}.txt", count % 2), "x")));
    let late = format!("~/.claude/projects/-shop/{SESSION}/subagents");
    home.write(&format!("{late}/agent-a.jsonl"), replies(1..3));
    terminal.signal("CONT");
    terminal.wait_for("session $3.00");
    home.append(&format!("{late}/agent-a.jsonl"), replies(3..4));
    terminal.wait_for("session $4.00");
}

#[cfg(unix)]
#[test]
fn the_disk_fills() {
    let home = Home::new();
    home.write(TRANSCRIPT, replies(0..2));
    let terminal = Terminal::run(&home, &home.in_shell(r#"trap '' XFSZ; ulimit -f 400; exec "$@""#, &[]), (160, 30));
    terminal.wait_for("session $2.00");
    home.append(TRANSCRIPT, replies(2..5000));
    terminal.wait_for("session $5000.00");
    terminal.wait_for("cannot write");
    home.append(TRANSCRIPT, replies(5000..5001));
    terminal.wait_for("session $5001.00");
    assert_eq!(home.json(&["cost", "--json"])["total"]["cost_usd"], 5001.0);
}

#[cfg(target_os = "linux")]
#[test]
fn output_to_a_full_disk_is_an_error() {
    let output = Home::new().in_shell(r#""$@" > /dev/full"#, &["spec", "show"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("No space left"));
}

#[cfg(unix)]
#[test]
fn the_terminal_closes_with_or_without_a_hangup() {
    for is_controlling in [true, false] {
        let home = Home::new();
        let mut child = crate::pty::start_and_hang_up(&home, is_controlling, "No sessions yet");
        let status = crate::support::eventually("the end", || child.try_wait().unwrap().ok_or_else(String::new));
        assert!(status.success(), "{status}");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_hides_no_finding() {
    let home = Home::recorded("hooks");
    home.write(TRANSCRIPT, replies(0..3000));
    let quiet: [&[&str]; 11] = [
        &[],
        &["sessions", "--json"],
        &["status"],
        &["tail", SESSION],
        &["tail", SESSION, "--json", "--no-follow"],
        &["cost", "--csv"],
        &["inventory"],
        &["hooks"],
        &["spec", "show"],
        &["completions", "zsh"],
        &["man"],
    ];
    let failing: [&[&str]; 2] = [&["lint"], &["lint", "--format", "sarif"]];
    for (arguments, code) in quiet.map(|each| (each, 0)).into_iter().chain(failing.map(|each| (each, 1))) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(code) && !complaint.contains("pipe"), "{arguments:?}: {complaint}");
    }
}
