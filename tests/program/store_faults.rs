//! `history.db` when it is damaged, locked, read-only, full or moved.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::pty::Terminal;
use crate::support::lines::*;
use crate::support::{Home, eventually};

fn write_session(home: &Home, id: &str, dollars: usize) -> std::path::PathBuf {
    let lines = [prompt(id)].into_iter().chain((0..dollars).map(|number| reply(&format!("{id}{number}"))));
    let lines = lines.map(|line| with(ago(0, line), json!({"sessionId": id})));
    home.write(&format!("~/.claude/projects/-shop/{id}.jsonl"), jsonl(lines))
}

fn report(home: &Home) -> (Value, String) {
    let report = home.json(&["cost", "--json"]);
    (report["total"]["cost_usd"].clone(), report["warnings"].to_string())
}

/// A store with `dollars` whose transcript is gone, and one more dollar whose transcript exists.
fn home_with_history(dollars: usize) -> Home {
    let home = Home::new();
    let old = write_session(&home, "old", dollars);
    write_session(&home, "new", 1);
    report(&home);
    fs::remove_file(old).unwrap();
    home
}

fn alter(home: &Home, sql: &str) {
    Connection::open(home.database()).unwrap().execute_batch(sql).unwrap();
}

fn stored_requests(home: &Home) -> u32 {
    let count = |store: Connection| store.query_row("SELECT count(*) FROM requests", [], |row| row.get(0));
    Connection::open(home.database()).and_then(count).unwrap_or_default()
}

#[test]
fn a_damaged_row_loses_nothing_else_and_storing_goes_on() {
    for damage in [
        "UPDATE sessions SET outline = '{'",
        "UPDATE cursors SET stamp = 'x'",
        "UPDATE sums SET output_tokens = 'x'",
        "UPDATE sums SET input_tokens = -1",
        "UPDATE threads SET agent_id = x'ff' WHERE id = 1",
        "UPDATE requests SET other_calls = '[' WHERE key = (SELECT max(key) FROM requests); DROP TABLE cursors",
        "UPDATE state SET revision = 'x', counting_version = 'x'",
        "DELETE FROM state",
        "PRAGMA foreign_keys = OFF; UPDATE sums SET thread = 999 WHERE thread = 1",
        "PRAGMA foreign_keys = OFF; UPDATE sessions SET folder = 999 WHERE id = 1",
        "DROP TABLE sums",
    ] {
        let home = home_with_history(7);
        alter(&home, damage);
        let outcome = home.run(&["sessions", "--json"]);
        assert!(outcome.stderr.contains("history.db.damaged-1"), "{damage}: {}", outcome.stderr);
        assert!(outcome.stdout.contains(r#""title": "new""#), "{damage}");
        assert!(outcome.stdout.contains(r#""title": "old""#), "{damage}");
        let later = write_session(&home, "later", 5);
        assert_eq!(report(&home), (json!(13.0), "[]".to_owned()), "{damage}");
        fs::remove_file(later).unwrap();
        assert_eq!((report(&home).0, stored_requests(&home)), (json!(13.0), 13), "{damage}");
    }
}

/// Overwrites a page in the middle of a table.
fn damage_page_of(home: &Home, table: &str) {
    let query = "SELECT pageno FROM dbstat WHERE name = ? AND pagetype = 'leaf' ORDER BY path";
    let store = Connection::open(home.database()).unwrap();
    let pages: Vec<u32> =
        store.prepare(query).unwrap().query_map([table], |row| row.get(0)).unwrap().flatten().collect();
    drop(store);
    let mut bytes = fs::read(home.database()).unwrap();
    bytes[(pages[pages.len() / 2] as usize - 1) * 4096..][..4096].fill(0x55);
    fs::write(home.database(), bytes).unwrap();
}

#[test]
fn the_sums_stand_in_for_a_damaged_page_of_requests() {
    let home = home_with_history(2000);
    damage_page_of(&home, "requests");
    damage_page_of(&home, "cursors");
    assert_eq!(report(&home).0, 2001.0);
    assert_eq!((report(&home), stored_requests(&home)), ((json!(2001.0), "[]".to_owned()), 2001));
}

#[test]
fn what_lies_beyond_a_damaged_page_is_kept_and_the_loss_is_told() {
    let home = home_with_history(2000);
    damage_page_of(&home, "requests");
    damage_page_of(&home, "sums");
    let damaged = fs::read(home.database()).unwrap();
    report(&home);
    let (total, warnings) = report(&home);
    assert!((1900.0..2001.0).contains(&total.as_f64().unwrap()) && warnings.contains("may be missing"), "{total}");
    assert!(home.run(&["status"]).stdout.contains("▲ 1 warning"));
    let kept = home.database().with_file_name("history.db.damaged-1");
    assert!(fs::read(&kept).unwrap()[4096..].ends_with(&damaged[damaged.len() - 4096..]));
    assert!(home.run(&["forget", "--before", "2020-01-01"]).stderr.contains("damaged-1 still holds"));
    fs::remove_file(kept).unwrap();
    assert_eq!(report(&home).1, "[]");
}

#[test]
fn a_file_that_is_no_database_or_is_cut_short_is_kept_aside() {
    let harms: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.fill(0x55), |bytes| bytes.truncate(bytes.len() - 4096), |bytes| bytes[..100].fill(0)];
    for (harm, least) in harms.into_iter().zip([1.0, 1900.0, 2001.0]) {
        let home = home_with_history(2000);
        let mut bytes = fs::read(home.database()).unwrap();
        harm(&mut bytes);
        fs::write(home.database(), &bytes).unwrap();
        let (total, warnings) = report(&home);
        assert!(total.as_f64() >= Some(least) && warnings.contains("damaged-1"), "{total} {warnings}");
        assert!(fs::read(home.database().with_file_name("history.db.damaged-1")).unwrap() == bytes);
        assert!(f64::from(stored_requests(&home)) >= least);
    }
}

#[test]
fn the_store_of_a_newer_release_or_another_program_is_left_alone() {
    for (change, cause) in [
        ("PRAGMA user_version = 99", "from a newer release"),
        ("UPDATE state SET counting_version = 99", "from a newer release"),
        ("PRAGMA application_id = 7", "other program's"),
    ] {
        let home = home_with_history(7);
        alter(&home, change);
        let before = fs::read(home.database()).unwrap();
        let (total, warnings) = report(&home);
        assert!(total == 1.0 && warnings.contains("history.db") && warnings.contains(cause), "{warnings}");
        assert!(fs::read(home.database()).unwrap() == before, "{cause}");
    }
}

#[test]
fn a_read_only_store_is_read_even_if_it_is_damaged() {
    for damage in ["", "DROP TABLE sums"] {
        let home = home_with_history(7);
        alter(&home, damage);
        let mut permissions = home.database().metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(home.database(), permissions).unwrap();
        let before = fs::read(home.database()).unwrap();
        write_session(&home, "later", 5);
        let (total, warnings) = report(&home);
        assert!(total == 13.0 && warnings.contains("new spend is not being kept"), "{total} {warnings}");
        assert!(fs::read(home.database()).unwrap() == before);
    }
}

#[cfg(unix)]
#[test]
fn a_store_on_a_full_disk_is_read() {
    let home = home_with_history(7);
    write_session(&home, "later", 5000);
    let outcome = crate::run::Outcome::of(home.in_shell("trap '' XFSZ; ulimit -f 200; exec \"$@\"", &["cost"]));
    assert!(outcome.stdout.contains("$5008.00") && outcome.stderr.contains("cannot write"), "{}", outcome.stderr);
    assert_eq!(report(&home), (json!(5008.0), "[]".to_owned()));
}

#[test]
fn a_locked_store_is_read_without_the_changes_that_are_under_way() {
    for lock in ["BEGIN IMMEDIATE", "PRAGMA cache_size = 1; BEGIN EXCLUSIVE; DELETE FROM sums; DELETE FROM requests"] {
        let home = home_with_history(2000);
        write_session(&home, "later", 5);
        let holder = Connection::open(home.database()).unwrap();
        holder.execute_batch(lock).unwrap();
        assert_eq!(report(&home), (json!(2006.0), "[]".to_owned()), "{lock}");
        assert_eq!(home.run(&["forget", "--before", "2020-01-01"]).code, 2);
    }
}

#[test]
fn the_store_uses_no_shared_memory_which_network_file_systems_lack() {
    let home = home_with_history(1);
    alter(&home, "PRAGMA journal_mode = WAL");
    report(&home);
    let store = Connection::open(home.database()).unwrap();
    assert_eq!(store.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0)).unwrap(), "delete");
}

fn wait_until_stored(home: &Home, requests: u32) {
    eventually("the store to catch up", || {
        Some(stored_requests(home)).filter(|&stored| stored == requests).ok_or(stored_requests(home).to_string())
    });
}

#[test]
fn the_screen_stores_again_once_a_lock_is_gone() {
    let home = home_with_history(7);
    let holder = Connection::open(home.database()).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    write_session(&home, "later", 5);
    let terminal = Terminal::start(&home, &[], (200, 40));
    terminal.wait_for("month $13.00");
    terminal.wait_for("cannot write");
    drop(holder);
    wait_until_stored(&home, 13);
    terminal.wait_until("the warning to go", |screen| !screen.contents().contains("cannot write"));
    terminal.wait_for("month $13.00");
}

#[cfg(unix)]
#[test]
fn the_screen_follows_a_store_that_is_moved_away_and_put_back() {
    let home = home_with_history(7);
    let terminal = Terminal::start(&home, &[], (200, 40));
    terminal.wait_for("month $8.00");
    fs::rename(home.database(), home.path("~/aside.db")).unwrap();
    write_session(&home, "later", 5);
    terminal.wait_for("month $6.00");
    assert_eq!(stored_requests(&home), 6);
    fs::rename(home.path("~/aside.db"), home.database()).unwrap();
    terminal.wait_for("month $13.00");
    wait_until_stored(&home, 13);
}
