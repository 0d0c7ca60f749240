//! History when its config folder moves, and when the counting rules change.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::run::Outcome;
use crate::support::lines::*;
use crate::support::{Home, repository};

const OLD: &str = "~/.claude/projects/-shop/old.jsonl";

fn report(home: &Home, arguments: &[&str]) -> Value {
    let report = home.json(&[&["cost", "--json"], arguments].concat());
    json!([report["total"]["cost_usd"], report["warnings"].as_array().unwrap().len()])
}

/// Two dollars whose transcript is gone, and one whose transcript exists.
fn home_with_history() -> Home {
    let home = Home::new();
    home.write(OLD, jsonl(["1", "2"].map(|id| with(reply(id), json!({"sessionId": "old"})))));
    home.write(TRANSCRIPT, jsonl([reply("3")]));
    assert_eq!(report(&home, &[]), json!([3.0, 0]));
    fs::remove_file(home.path(OLD)).unwrap();
    home
}

#[cfg(unix)]
#[test]
fn a_folder_that_is_moved_and_linked_back_keeps_its_history_and_a_second_profile_stays_apart() {
    let home = home_with_history();
    let link_to = |target: &str| {
        let _ = fs::remove_file(home.path("~/.claude"));
        std::os::unix::fs::symlink(home.path(target), home.path("~/.claude")).unwrap();
    };
    fs::rename(home.path("~/.claude"), home.path("~/personal")).unwrap();
    link_to("~/personal");
    assert_eq!(report(&home, &[]), json!([3.0, 0]));
    home.write("~/work/projects/-shop/w.jsonl", jsonl([with(reply("w"), json!({"sessionId": "w"}))]));
    link_to("~/work");
    assert_eq!(report(&home, &[]), json!([1.0, 0]));
    link_to("~/personal");
    assert_eq!(report(&home, &[]), json!([3.0, 0]));
}

#[test]
fn a_folder_is_known_by_its_sessions_even_if_it_was_first_copied() {
    let home = home_with_history();
    home.write(&TRANSCRIPT.replace(".claude", "copy"), jsonl([reply("3"), reply("4")]));
    assert_eq!(report(&home, &["--config-dir", "../copy"]), json!([2.0, 1]));
    fs::remove_dir_all(home.path("~/.claude")).unwrap();
    assert_eq!(report(&home, &["--config-dir", "../copy"]), json!([4.0, 0]));
    assert_eq!(home.json(&["sessions", "--json", "--config-dir", "../copy"])["sessions"].as_array().unwrap().len(), 2);
}

#[test]
fn a_folder_has_moved_even_if_a_new_session_appears_at_its_old_path() {
    let home = home_with_history();
    fs::rename(home.path("~/.claude"), home.path("~/new")).unwrap();
    home.write("~/.claude/projects/-shop/w.jsonl", jsonl([with(reply("w"), json!({"sessionId": "w"}))]));
    assert_eq!(report(&home, &["--config-dir", "../new"]), json!([3.0, 0]));
}

#[test]
fn what_was_forgotten_stays_so_in_a_copy_that_takes_the_folders_place() {
    let home = home_with_history();
    home.run(&["forget", "--before", "2026-12-01"]);
    home.write(&TRANSCRIPT.replace(".claude", "copy"), jsonl([reply("3")]));
    assert_eq!(report(&home, &["--config-dir", "../copy"]), json!([1.0, 0]));
    fs::remove_dir_all(home.path("~/.claude")).unwrap();
    assert_eq!(report(&home, &["--config-dir", "../copy"]), json!([0.0, 0]));
}

#[test]
fn a_report_on_a_backup_takes_nothing_from_a_folder_that_is_empty_for_now() {
    let home = home_with_history();
    fs::create_dir(home.path("~/backup")).unwrap();
    fs::rename(home.path("~/.claude/projects"), home.path("~/backup/projects")).unwrap();
    assert_eq!(report(&home, &["--config-dir", "../backup"]), json!([1.0, 1]));
    assert_eq!(report(&home, &[]), json!([3.0, 0]));
}

#[test]
fn a_renamed_home_keeps_its_history_with_no_transcript_left() {
    let (before, home) = (home_with_history(), Home::new());
    fs::remove_dir_all(before.path("~/.claude/projects")).unwrap();
    fs::remove_dir_all(home.home()).unwrap();
    fs::rename(before.home(), home.home()).unwrap();
    assert_eq!(report(&home, &[]), json!([3.0, 0]));
}

#[test]
fn history_without_a_folder_is_named_until_it_is_adopted() {
    let home = Home::new();
    home.write("~/gone/projects/-shop/old.jsonl", jsonl([with(reply("1"), json!({"sessionId": "old"}))]));
    report(&home, &["--config-dir", "../gone"]);
    home.write(TRANSCRIPT, jsonl([reply("2")]));
    assert_eq!(report(&home, &[]), json!([1.0, 0]));

    fs::remove_dir_all(home.path("~/gone")).unwrap();
    assert_eq!(report(&home, &[]), json!([1.0, 1]));
    let Outcome { stdout, stderr, .. } = home.run(&["status"]);
    assert!(stdout.contains("▲ 1 warning") && stderr.contains("1 request of") && stderr.contains("cch-top adopt"));
    assert_eq!(report(&home, &["--config-dir", "../.claude", "--config-dir", "../gone"]), json!([2.0, 0]));
    assert_eq!([home.run(&["adopt", "../typo"]).code, home.run(&["adopt", "../gone"]).code], [2, 0]);
    assert_eq!(report(&home, &[]), json!([2.0, 0]));
}

/// A session, its fork and that fork's fork, oldest first. Claude Code made four requests for $0.043428 in them, through
/// a gateway that gave no ids or repeated them. The stored history counts seven for $0.073038.
const FORKS: [&str; 3] = [
    "6559a8f0-cc6a-4835-88e4-28b4a02e4e11",
    "46eadef5-095a-4f57-a034-12c1fc79881c",
    "44a11375-1e5c-4c5c-9dc8-ed8ae1e263fd",
];

fn home_with_miscounted_history() -> Home {
    let home = Home::new();
    fs::create_dir_all(home.database().parent().unwrap()).unwrap();
    fs::write(home.database(), fs::read(repository().join("fixtures/recount/format-1.db")).unwrap()).unwrap();
    let folder = home.path("~/.claude");
    let store = Connection::open(home.database()).unwrap();
    store.execute("UPDATE folders SET path = ?", [folder.as_os_str().as_encoded_bytes()]).unwrap();
    home
}

/// Adds the transcript of one of `FORKS`.
fn restore(home: &Home, index: usize) {
    let name = format!("projects/-home-dev-shop/{}.jsonl", FORKS[index]);
    home.write(&format!("~/.claude/{name}"), fs::read(repository().join("fixtures/recount").join(name)).unwrap());
}

fn by_session(home: &Home) -> Value {
    let rows = home.json(&["cost", "--json", "--by", "session"])["rows"].clone();
    let row_of = |id| rows.as_array().unwrap().iter().find(|row| row["key"] == id).unwrap()["requests"].clone();
    json!([FORKS.map(row_of), report(home, &[])[0]])
}

#[test]
fn a_correction_reaches_the_past_in_whatever_order_the_transcripts_are_read() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let home = home_with_miscounted_history();
        assert_eq!(by_session(&home), json!([[1, 3, 3], 0.073038]));
        for index in order {
            restore(&home, index);
            report(&home, &[]);
        }
        assert_eq!(by_session(&home), json!([[1, 1, 2], 0.043428]), "{order:?}");
    }
}

#[test]
fn a_request_whose_own_transcript_is_gone_is_kept_and_not_doubled_by_a_fork() {
    let home = home_with_miscounted_history();
    restore(&home, 1);
    restore(&home, 2);
    assert_eq!(by_session(&home), json!([[1, 1, 2], 0.043428]));
}
