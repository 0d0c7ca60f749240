//! `cch-top statusline`, and the plan limits that it saves.

use std::fs::File;

use serde_json::{Value, json};

use crate::run::Outcome;
use crate::support::Home;
use crate::support::lines::*;

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn statusline(home: &Home, input: impl AsRef<[u8]>, arguments: &[&str]) -> Outcome {
    let mut command = home.command(&[&["statusline"], arguments].concat());
    command.stdin(File::open(home.write("/input.json", input)).unwrap());
    Outcome::of(command)
}

/// The input for a session whose last reply is `age` seconds old.
fn input(home: &Home, session: &str, age: i64, percent: f64) -> Value {
    let line = with(ago(age, reply(session)), json!({"sessionId": session}));
    json!({
        "session_id": session,
        "transcript_path": home.write(&format!("~/.claude/projects/-shop/{session}.jsonl"), jsonl([line])),
        "model": {"id": "claude-haiku-4-5", "display_name": "Haiku 4.5"},
        "cost": {"total_cost_usd": 1.839},
        "rate_limits": {
            "five_hour": {"used_percentage": percent, "resets_at": now() + 590},
            "seven_day": {"used_percentage": 8.4, "resets_at": now() + 88_000},
        },
    })
}

fn five_hour_percent(home: &Home) -> Value {
    home.json(&["status", "--json"])["limits"][0]["used_percent"].clone()
}

#[test]
fn the_line_has_the_session_the_limits_and_what_needs_you() {
    let home = Home::new();
    home.write_client(json!({"status": "waiting", "waitingFor": "permission prompt", "cwd": "/api"}));
    let hook = json!({"type": "command", "command": "./gone.sh"});
    home.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string());
    let context = json!({"used_percentage": 46, "current_usage": {"cache_read_input_tokens": 92_000}});
    let more = json!({"context_window": context, "prompt_cache": {"expires_at": now() + 2455}});
    assert_eq!(
        statusline(&home, with(input(&home, "a", 1, 71.0), more).to_string(), &[]).stdout,
        "Haiku 4.5  context 46% (92k)  cache 41m  $1.84  5h 71% ↻10m  week 8% ↻1d0h  ◆ api needs you  hooks ✖ 1\n"
    );
}

#[test]
fn the_reading_with_the_newest_reply_counts_even_if_it_is_lower_or_was_saved_first() {
    let home = Home::new();
    statusline(&home, input(&home, "new", 1200, 20.0).to_string(), &[]);
    let stale = statusline(&home, input(&home, "old", 3000, 80.0).to_string(), &[]).stdout;
    assert!(stale.contains("5h 20% ↻10m (20m ago)"), "{stale}");
    statusline(&home, with(input(&home, "new", 5, 0.0), json!({"rate_limits": null})).to_string(), &[]);
    assert_eq!(five_hour_percent(&home), 20.0);

    for (age, expected) in [(2000, 20.0), (60, 55.0)] {
        let window = json!({"utilization": 55, "resets_at": jiff::Timestamp::from_second(now() + 590).unwrap()});
        let cached = json!({"fetchedAtMs": (now() - age) * 1000, "utilization": {"five_hour": window}});
        home.write("~/.claude.json", json!({"cachedUsageUtilization": cached}).to_string());
        assert_eq!(five_hour_percent(&home), expected);
    }
    home.write("~/work/projects/.keep", "");
    assert_eq!(home.json(&["--config-dir", "../work", "status", "--json"])["limits"], json!([]));
}

#[test]
fn a_window_that_has_reset_is_left_out() {
    let home = Home::new();
    let reset = json!({"rate_limits": {"five_hour": {"resets_at": now() - 5}}});
    statusline(&home, with(input(&home, "a", 60, 99.0), reset).to_string(), &[]);
    let limits = &home.json(&["status", "--json"])["limits"];
    assert_eq!((limits.as_array().unwrap().len(), &limits[0]["window"]), (1, &json!("seven_day")));
}

#[test]
fn any_input_gets_one_line() {
    let home = Home::new();
    let odd = r#"{"model": 7, "cost": {"total_cost_usd": "x"}, "rate_limits": {"five_hour": {"used_percentage": -1}}}"#;
    for input in ["", "{", "[1]", "\u{feff}{}", odd, r#"{"model": {"display_name": "a\nb\u001b[2J"}}"#] {
        let outcome = statusline(&home, input, &[]);
        assert_eq!((outcome.code, outcome.stdout.lines().count()), (0, 1), "{input}");
        assert!(!outcome.stdout.contains(['\u{1b}', '%']), "{}", outcome.stdout);
    }
}

#[cfg(unix)]
#[test]
fn the_users_own_line_is_unchanged_even_if_nothing_can_be_saved() {
    let home = Home::new();
    let input = input(&home, "a", 1, 71.0).to_string();
    assert_eq!(statusline(&home, &input, &["--", "cat"]).stdout, input);
    assert_eq!(five_hour_percent(&home), 71.0);

    let home = Home::new();
    home.write("~/.local/share/cch-top", "in the way");
    let outcome = statusline(&home, &input, &["--", r"printf '\033[1mmine'; exit 3"]);
    assert_eq!((outcome.stdout.as_str(), outcome.code), ("\u{1b}[1mmine", 3));
}

#[test]
fn the_window_is_the_one_that_fits_the_stated_percentage() {
    let home = Home::new();
    let usage = json!({"input_tokens": 150_000});
    let context = json!({"context_window_size": 1_000_000, "used_percentage": 50, "current_usage": usage});
    statusline(&home, with(input(&home, "a", 1, 1.0), json!({"context_window": context})).to_string(), &[]);
    assert_eq!(home.json(&["sessions", "--json"])["sessions"][0]["context_window"], 300_000);
}

#[test]
fn only_a_subscriber_without_the_status_line_is_told_to_add_it() {
    let home = Home::new();
    let is_told = || home.run(&["--once", "--size", "200x40"]).stdout.contains("For plan limits, add");
    home.write(TRANSCRIPT, jsonl([ago(5, reply("1"))]));
    assert!(!is_told());
    home.append(TRANSCRIPT, jsonl([ago(5, record("api-request-route", json!({"credential": "login"})))]));
    assert!(is_told());
    statusline(&home, input(&home, "a", 1, 1.0).to_string(), &[]);
    assert!(!is_told());
}
