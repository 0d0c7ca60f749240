//! A system that is out of file watches. This needs no client, but a user namespace as the rig does.

use std::process::Command;

use crate::support::lines::*;
use crate::support::{Home, eventually};

#[test]
fn without_file_watches_the_screen_polls_and_says_so() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([ago(0, reply("1"))]));
    let tmux = |arguments: &[&str]| {
        let mut command = Command::new("tmux");
        command.env_clear().env("HOME", home.home()).env("PATH", "/usr/bin:/bin").current_dir(home.project());
        String::from_utf8(command.arg("-uS").arg(home.path("~/tmux")).args(arguments).output().unwrap().stdout).unwrap()
    };
    let screen = || tmux(&["capture-pane", "-p"]);
    let wait_for = |text: &str| eventually(text, || screen().contains(text).then_some(()).ok_or_else(screen));
    // The limit is the new namespace's own.
    let limited = r#"limit=/proc/sys/user/max_inotify_watches; echo 0 >$limit
        (until [ -e released ]; do sleep 0.1; done; echo 1000 >$limit) &
        exec "$0" --managed-dir managed"#;
    tmux(&["new-session", "-dx", "160", "unshare", "-Ur", "sh", "-c", limited, env!("CARGO_BIN_EXE_cch-top")]);
    wait_for("out of file watches");
    home.append(TRANSCRIPT, jsonl([ago(0, reply("2"))]));
    wait_for("Reply 2.");
    home.write(&format!("~/.claude/projects/-shop/{SESSION}/subagents/agent-a.jsonl"), jsonl([ago(0, reply("3"))]));
    wait_for("session $3.00");
    home.write("released", "");
    eventually("watching", || (!screen().contains("out of file watches")).then_some(()).ok_or_else(screen));
    tmux(&["kill-server"]);
}
