use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::cost::rows;
use crate::support::lines::*;
use crate::support::{Home, repository};

pub const CONFIG: &str = if cfg!(target_os = "macos") {
    "~/Library/Application Support/cch-top/config.toml"
} else if cfg!(windows) {
    "~/AppData/Roaming/cch-top/config/config.toml"
} else {
    "~/.config/cch-top/config.toml"
};

impl Home {
    pub fn database(&self) -> PathBuf {
        self.path(match std::env::consts::OS {
            "macos" => "~/Library/Application Support/cch-top/history.db",
            "windows" => "~/AppData/Local/cch-top/data/history.db",
            _ => "~/.local/share/cch-top/history.db",
        })
    }

    pub fn write_config(&self, text: impl AsRef<[u8]>) -> PathBuf {
        self.write(CONFIG, text)
    }
}

fn total(home: &Home, arguments: &[&str]) -> Value {
    home.json(&[&["cost", "--json"], arguments].concat())["total"]["cost_usd"].clone()
}

fn replies(ids: std::ops::Range<usize>) -> String {
    jsonl(ids.map(|id| reply(&id.to_string())))
}

#[test]
fn spend_sessions_and_hook_runs_outlive_the_transcripts() {
    let home = Home::recorded("hooks");
    let runs = || {
        home.json(&["hooks", "--json"])["hooks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|hook| hook["runs"]["failed"].as_u64().unwrap())
            .sum::<u64>()
    };
    let known = || (rows(&home, &["--by", "agent"]), home.json(&["sessions", "--json"]), runs());
    let before = known();
    fs::rename(home.path("~/.claude/projects/-home-dev-shop"), home.path("~/.claude/projects/-moved")).unwrap();
    assert_eq!(known(), before);
    fs::remove_dir_all(home.path("~/.claude/projects")).unwrap();
    assert_eq!((known(), before.2), (before, 10));
    assert_eq!(total(&home, &["--no-store"]), 0.0);
}

#[test]
fn a_cut_keeps_what_was_paid_and_a_better_copy_replaces_a_worse() {
    let home = Home::new();
    let placeholder = with(reply("9"), json!({"message": {"stop_reason": null, "usage": {"output_tokens": 0}}}));
    home.write(TRANSCRIPT, replies(0..3) + &jsonl([placeholder]));
    assert_eq!(total(&home, &[]), 3.5);
    home.write(TRANSCRIPT, replies(0..1));
    assert_eq!(total(&home, &[]), 3.5);
    home.append(TRANSCRIPT, replies(2..10));
    let report = home.json(&["cost", "--json"]);
    assert_eq!(
        json!([report["total"]["requests"], report["total"]["cost_usd"], report["total"]["unconfirmed_requests"]]),
        json!([10, 10.0, 0])
    );
}

#[test]
fn a_compaction_that_is_read_in_two_halves_keeps_its_model() {
    let (home, file) = (Home::new(), TRANSCRIPT.replace(".jsonl", "/subagents/model-calls/calls.jsonl.record"));
    let model_call = |half| record("attachment", json!({"attachment": with(json!({"type": "model_call"}), half)}));
    home.write(&file, jsonl([model_call(json!({"sent": {"model": "claude-haiku-4-5"}}))]));
    assert_eq!(total(&home, &[]), 0.0);
    home.append(
        &file,
        jsonl([model_call(json!({"came": {"requestId": "req_1", "usage": {"input_tokens": 1_000_000}}}))]),
    );
    assert_eq!(total(&home, &[]), 1.0);
}

#[test]
fn a_file_that_is_split_between_cores_loses_no_line() {
    let home = Home::new();
    let padded = |id: usize| {
        jsonl([result("x", &"é".repeat(200_000 + id)), reply(&id.to_string())])
            + if id.is_multiple_of(10) { "torn\n" } else { "" }
    };
    home.write(
        TRANSCRIPT,
        (0..60).map(padded).collect::<String>() + &jsonl([result("x", &"x".repeat(9 << 20)), reply("last")]),
    );
    for arguments in [&["cost", "--json"][..], &["cost", "--json"], &["cost", "--json", "--no-store"]] {
        let report = home.json(arguments);
        assert_eq!(json!([report["total"]["requests"], report["skipped_lines"]]), json!([61, 7]));
    }
}

#[test]
fn a_report_covers_the_folders_asked_for_and_counts_a_copy_once() {
    let home = Home::new();
    home.write("a/projects/-shop/s.jsonl", replies(0..3));
    home.write("b/projects/-shop/s.jsonl", replies(2..7));
    let (a, b) = (["--config-dir", "a"], ["--config-dir", "./b/"]);
    assert_eq!([total(&home, &a), total(&home, &b), total(&home, &[])], [3.0, 5.0, 0.0]);
    assert_eq!(total(&home, &[&a[..], &b, &["--no-store"]].concat()), 7.0);
    fs::remove_dir_all(home.path("a")).unwrap();
    assert_eq!([total(&home, &[a, b].concat()), total(&home, &[a, a].concat())], [7.0, 3.0]);
    assert_eq!(home.json(&[&["sessions", "--json"][..], &a, &b].concat())["sessions"].as_array().unwrap().len(), 1);
}

fn write_many(home: &Home, round: usize) {
    for file in 0..20 {
        let first = (round * 20 + file) * 100;
        home.append(&format!("~/.claude/projects/-shop/{file}.jsonl"), replies(first..first + 100));
    }
}

#[test]
fn four_processes_at_once_lose_and_double_nothing() {
    let home = Home::new();
    for round in 0..3 {
        write_many(&home, round);
        let started = [(); 4]
            .map(|()| home.command(&["cost", "--json"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        for output in started.map(|child| child.wait_with_output().unwrap()) {
            assert_eq!(String::from_utf8_lossy(&output.stderr), "");
            assert_eq!(
                serde_json::from_slice::<Value>(&output.stdout).unwrap()["total"]["requests"],
                (round + 1) * 2000
            );
        }
    }
}

#[test]
fn being_killed_at_any_moment_loses_and_doubles_nothing() {
    const ROUNDS: u32 = 12;
    let timed = Home::new();
    write_many(&timed, 0);
    let started = std::time::Instant::now();
    total(&timed, &[]);
    let whole_run = started.elapsed();

    let home = Home::new();
    for round in 0..ROUNDS {
        write_many(&home, round as usize);
        let mut child = home.command(&["cost"]).stdout(Stdio::null()).spawn().unwrap();
        // The moments are spread over a run. The result must be the same wherever they fall.
        std::thread::sleep(whole_run * round / ROUNDS);
        child.kill().and_then(|()| child.wait()).unwrap();
        let outcome = home.run(&["cost", "--json"]);
        assert_eq!(outcome.stderr, "");
        assert_eq!(serde_json::from_str::<Value>(&outcome.stdout).unwrap()["total"]["requests"], (round + 1) * 2000);
    }
}

#[test]
fn it_is_private_holds_no_text_and_is_not_made_with_no_store() {
    let home = Home::recorded("hooks");
    total(&home, &["--no-store"]);
    assert!(!home.database().parent().unwrap().exists());
    total(&home, &[]);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&home.database().metadata().unwrap()) & 0o777, 0o600);
    let stored = String::from_utf8_lossy(&fs::read(home.database()).unwrap()).into_owned();
    assert!(stored.contains("Try every hook") && stored.contains("Check from a subagent"));
    for text in
        ["All cases ran", "Ask the judge", "echo exit1", "lint crashed", "notify-me", "missing.sh", "@thread:sub"]
    {
        assert!(!stored.contains(text), "{text}");
    }
}

#[test]
fn a_project_or_all_before_a_date_can_be_forgotten() {
    let home = Home::new();
    let write = |name: &str, cwd: &str, times: [&str; 2]| {
        let lines = [prompt(&format!("Title of {name}")), reply(&format!("{name}1")), reply(&format!("{name}2"))];
        let lines = lines
            .into_iter()
            .zip([times[0], times[0], times[1]])
            .map(|(line, time)| with(at(time, line), json!({"sessionId": name, "cwd": home.path(cwd)})));
        home.write(&format!("~/.claude/projects/-{name}/{name}.jsonl"), jsonl(lines));
    };
    write("a", "/work/api/src", [TIME, TIME]);
    write("b", "/work/api-two", ["2026-10-01T00:00:00Z", TIME]);
    write("c", "/work/web", ["2026-10-01T00:00:00Z", "2026-10-31T23:59:59Z"]);

    assert_eq!(home.run(&["forget"]).code, 2);
    assert_eq!(home.run(&["forget", "--project", "../../work/api"]).stdout, "Forgot 1 session and 2 requests.\n");
    assert_eq!(home.run(&["forget", "--before", "2026-11-01"]).stdout, "Forgot 1 session and 3 requests.\n");
    assert_eq!(home.run(&["forget", "--before", "2999-01-01"]).code, 2);
    fs::rename(home.path("~/.claude/projects/-a"), home.path("~/.claude/projects/-moved")).unwrap();
    write("b", "/work/api-two", ["2026-10-01T00:00:00Z", TIME]);
    assert_eq!(rows(&home, &["--by", "session"]), json!([["b", 1.0]]));
    assert!(!String::from_utf8_lossy(&fs::read(home.database()).unwrap()).contains("Title of a"));
}

/// Each is the history of the `hooks` recording, in the config folder `/home/dev/.claude`.
#[test]
fn a_database_of_each_format_opens_whole() {
    let formats: Vec<_> =
        repository().join("fixtures/history").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    for fixture in &formats {
        let home = Home::recorded("hooks");
        fs::remove_dir_all(home.path("~/.claude/projects")).unwrap();
        fs::create_dir_all(home.database().parent().unwrap()).unwrap();
        fs::write(home.database(), fs::read(fixture).unwrap()).unwrap();
        let folder = home.path("~/.claude");
        Connection::open(home.database())
            .unwrap()
            .execute("UPDATE folders SET path = ?", [folder.as_os_str().as_encoded_bytes()])
            .unwrap();

        let session = &home.json(&["sessions", "--json"])["sessions"][0];
        let facts = json!([
            session["title"],
            session["cwd"],
            session["cost_usd"],
            session["agents"][0]["description"],
            session["agents"][0]["state"]
        ]);
        assert_eq!(
            facts,
            json!(["Try every hook. @thread:main", "/home/dev/shop", 0.586278, "Check from a subagent", "completed"])
        );
        let stop_runs = || home.json(&["hooks", "--json"])["hooks"][3]["runs"]["succeeded"].clone();
        assert_eq!(stop_runs(), 2);

        // The same lines, read again, must have the same keys.
        fs::rename(Home::recorded("hooks").path("~/.claude/projects"), folder.join("projects")).unwrap();
        assert_eq!((total(&home, &[]), stop_runs()), (json!(0.586278), json!(2)));
        let version: usize = Connection::open(home.database())
            .unwrap()
            .query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))
            .unwrap() as usize;
        assert_eq!(version, formats.len(), "each format needs its fixture");

        let fresh = Home::recorded("hooks");
        total(&fresh, &[]);
        let schema = |home: &Home| -> String {
            let query = "SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema";
            Connection::open(home.database()).unwrap().query_row(query, [], |row| row.get(0)).unwrap()
        };
        assert_eq!(schema(&home), schema(&fresh), "a migration of {} was changed", fixture.display());
    }
}

#[test]
fn the_manuals_queries_give_rows() {
    let home = Home::recorded("hooks");
    total(&home, &[]);
    let (manual, database) = (
        fs::read_to_string(repository().join("assets/docs/history.md")).unwrap(),
        Connection::open(home.database()).unwrap(),
    );
    let queries = manual.split("```sql").skip(1).map(|block| block.split_once(';').unwrap().0);
    assert_eq!(
        queries.map(|query| database.prepare(query).unwrap().exists([]).unwrap()).collect::<Vec<_>>(),
        [true; 3]
    );
}

#[test]
fn forgetting_the_past_spares_a_request_with_no_timestamp() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([with(reply("1"), json!({"timestamp": null}))]));
    assert_eq!(home.run(&["forget", "--before", "2020-01-01"]).stdout, "Forgot 0 sessions and 0 requests.\n");
}

#[test]
fn absurd_counts_do_not_damage_the_store() {
    let home = Home::new();
    let absurd =
        |id: usize| with(reply(&id.to_string()), json!({"message": {"usage": {"output_tokens": (1u64 << 53) - 1}}}));
    for ids in [0..1100, 1100..2200, 2200..2201] {
        home.append(TRANSCRIPT, jsonl(ids.map(absurd)));
        assert_eq!(home.run(&["cost"]).stderr, "");
    }
}
