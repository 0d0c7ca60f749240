use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

pub fn rows(home: &Home, arguments: &[&str]) -> Value {
    let report = home.json(&[&["cost", "--json"], arguments].concat());
    report["rows"].as_array().unwrap().iter().map(|row| json!([row["key"], row["cost_usd"]])).collect()
}

fn home_with_replies_at(times: &[&str]) -> Home {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl(times.iter().enumerate().map(|(index, time)| at(time, reply(&index.to_string())))));
    home
}

#[test]
fn every_grouping_adds_up_to_the_same_total_with_and_without_the_store() {
    let home = Home::recorded("edges");
    for grouping in ["day", "week", "month", "block", "project", "session", "agent", "model"] {
        let report = home.json(&["cost", "--json", "--by", grouping]);
        assert_eq!(report["rows"], home.json(&["cost", "--json", "--by", grouping, "--no-store"])["rows"]);
        assert_eq!((&report["total"]["requests"], &report["total"]["cost_usd"]), (&json!(27), &json!(0.559039)));
        for key in [
            "requests",
            "input_tokens",
            "output_tokens",
            "cache_write_5m_tokens",
            "cache_write_1h_tokens",
            "cache_read_tokens",
            "cost_usd",
        ] {
            let sum: f64 = report["rows"].as_array().unwrap().iter().map(|row| row[key].as_f64().unwrap()).sum();
            assert!((sum - report["total"][key].as_f64().unwrap()).abs() < 1e-5, "{key} by {grouping}");
        }
    }
    assert_eq!(rows(&home, &["--by", "project"]), json!([[home.project(), 0.559039]]));
}

#[test]
fn days_are_right_across_clock_changes_and_in_odd_zones() {
    let home = home_with_replies_at(&[
        "2026-11-01T03:59:59Z",
        "2026-11-01T04:00:00Z",
        "2026-11-02T04:59:59Z",
        "2026-11-02T05:00:00Z",
    ]);
    let long_day = json!([["2026-10-31", 1.0], ["2026-11-01", 2.0], ["2026-11-02", 1.0]]);
    assert_eq!(rows(&home, &["--tz", "America/New_York"]), long_day);
    assert_eq!(
        rows(&home, &["--tz", "America/New_York", "--since", "20261101", "--until", "2026-11-01"]),
        json!([["2026-11-01", 2.0]])
    );
    assert_eq!(
        rows(&home, &["--tz", "America/New_York", "--by", "week"]),
        json!([["2026-10-26", 3.0], ["2026-11-02", 1.0]])
    );

    let home = home_with_replies_at(&["2026-11-30T18:14:59.999Z", "2026-11-30T18:15:00Z", "2026-11-30T18:30:00Z"]);
    assert_eq!(rows(&home, &["--tz", "Asia/Kathmandu", "--by", "month"]), json!([["2026-11", 1.0], ["2026-12", 2.0]]));
    assert_eq!(rows(&home, &["--tz", "+05:30"]), json!([["2026-11-30", 2.0], ["2026-12-01", 1.0]]));
}

#[test]
fn a_bad_date_or_zone_gets_a_message() {
    for (arguments, message) in [
        (&["--since", "01/02/2026"][..], "--since: `01/02/2026` is ambiguous"),
        (&["--since", "today", "--until", "7d"], "--since is after --until"),
        (&["--tz", "Mars/Base"], "no time zone `Mars/Base`"),
    ] {
        let outcome = Home::new().run(&[&["cost"], arguments].concat());
        assert!(
            outcome.code == 2 && outcome.stdout.is_empty() && outcome.stderr.contains(message),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn blocks_start_on_the_hour_unless_a_plan_limit_says_otherwise() {
    let home = home_with_replies_at(&[
        "2026-11-10T09:40:00Z",
        "2026-11-10T13:59:59Z",
        "2026-11-10T14:00:00Z",
        "2026-11-10T14:39:59Z",
        "2026-11-10T14:40:00Z",
    ]);
    assert_eq!(rows(&home, &["--by", "block"]), json!([["2026-11-10T09:00:00Z", 2.0], ["2026-11-10T14:00:00Z", 3.0]]));
    let reset = "2026-11-10T14:40:00Z".parse::<jiff::Timestamp>().unwrap().as_second();
    let limit =
        json!({"quotaLimits": {"rateLimitType": "five_hour", "resetsAt": reset}, "message": {"model": "<synthetic>"}});
    home.append(TRANSCRIPT, jsonl([with(reply("limit"), limit)]));
    assert_eq!(rows(&home, &["--by", "block"]), json!([["2026-11-10T09:40:00Z", 4.0], ["2026-11-10T14:40:00Z", 1.0]]));
}

#[test]
fn a_request_belongs_to_its_original_and_to_its_earliest_time() {
    let home = Home::new();
    let copy = |session: &str, changes| with(with(reply("1"), json!({"sessionId": session})), changes);
    home.write(
        "~/.claude/projects/-shop/a.jsonl",
        jsonl([at("2026-11-09T00:00:00Z", copy("a", json!({"forkedFrom": {"sessionId": "c"}})))]),
    );
    assert_eq!(rows(&home, &["--by", "session"]), json!([["a", 1.0]]));
    home.write("~/.claude/projects/-shop/b.jsonl", jsonl([copy("b", json!({"sessionKind": "bg"}))]));
    home.write("~/.claude/projects/-shop/c.jsonl", jsonl([copy("c", json!({}))]));
    assert_eq!(
        (rows(&home, &["--by", "session"]), rows(&home, &[])),
        (json!([["c", 1.0]]), json!([["2026-11-09", 1.0]]))
    );
}

#[test]
fn the_text_says_where_to_look_next_and_why_the_total_is_a_floor() {
    let home = Home::new();
    let cached =
        with(reply("1"), json!({"message": {"stop_reason": null, "usage": {"cache_read_input_tokens": 10_000_000}}}));
    home.write(
        TRANSCRIPT,
        jsonl([cached, with(reply("2"), json!({"message": {"model": "mystery-1"}}))].map(|line| ago(0, line)))
            + "torn\n",
    );
    let outcome = home.run(&["cost"]);
    for part in [
        "$2.00+",
        "`cch-top why` explains",
        "Active five-hour block",
        "(an estimate)",
        "No price for mystery-1",
        "1 request never recorded",
        "1 line could not be read",
    ] {
        assert!(outcome.stdout.contains(part), "{part} in\n{}", outcome.stdout);
    }
    assert!(outcome.stderr.contains(&format!("{SESSION}.jsonl: skipped 1 line")));
    assert_eq!(home.json(&["cost", "--json"])["skipped_lines"], 1);
    assert!(
        home.run(&["cost", "--by", "model"])
            .stdout
            .lines()
            .any(|line| line.starts_with("mystery-1") && line.ends_with("unpriced"))
    );
}

#[test]
fn a_narrow_table_drops_columns_and_cuts_no_number() {
    let output = home_with_replies_at(&[TIME]).command(&["cost"]).env("COLUMNS", "40").output().unwrap();
    let expected = "DAY         REQUESTS   OUTPUT   COST\n2026-11-10         1  100,000  $1.00\nTotal              1  100,000  $1.00\n";
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.starts_with(expected) && printed.lines().all(|line| line.len() <= 40), "{printed}");
}

#[test]
fn csv_has_a_row_for_each_key_and_no_formula() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([prompt("=SUM(A1,B1)"), reply("1")]));
    let csv = home.run(&["cost", "--by", "session", "--csv"]).stdout;
    assert!(csv.starts_with("key,requests,input_tokens,output_tokens,"));
    assert_eq!(csv.lines().nth(1).unwrap(), format!("{SESSION},1,500000,100000,0,0,0,1.000000,,\"'=SUM(A1,B1)\""));
}

#[test]
fn a_price_in_the_config_corrects_the_past_without_a_rescan() {
    let home = Home::new();
    let transcript =
        home.write(TRANSCRIPT, jsonl([reply("1"), with(reply("2"), json!({"message": {"model": "mystery-1"}}))]));
    assert_eq!(home.json(&["cost", "--json"])["total"]["unpriced_models"], json!(["mystery-1"]));
    std::fs::remove_file(transcript).unwrap();
    home.write_config("[prices.claude-haiku-4-5]\noutput = 15\n\n[prices.mystery-1]\ninput = 10\noutput = 0\n");
    assert_eq!(rows(&home, &["--by", "model"]), json!([["mystery-1", 5.0], ["claude-haiku-4-5", 2.0]]));
}

#[test]
fn a_mistake_in_the_config_names_the_file_the_line_and_the_key() {
    let home = home_with_replies_at(&[TIME]);
    home.write_config("[prices.claude-haiku-4-5]\ninput = 2\noutput = \"15\"\n");
    let outcome = home.run(&["cost"]);
    assert!(
        outcome.stderr.contains("config.toml: line 3: `prices.claude-haiku-4-5.output`: expected a number"),
        "{}",
        outcome.stderr
    );
    assert!(outcome.stdout.contains("No price for claude-haiku-4-5"), "{}", outcome.stdout);
}

#[test]
fn status_is_one_line() {
    let home = Home::new();
    assert_eq!(home.run(&["status"]).stdout, "today $0.00\n");
    home.write(".claude/settings.json", "{,}");
    home.write(TRANSCRIPT, jsonl([reply("old"), ago(0, call("1", "AskUserQuestion", json!({})))]));
    assert_eq!(home.run(&["status"]).stdout, "◆ shop needs you  today $1.00  hooks ✖ 1\n");
    let status = home.json(&["status", "--json"]);
    assert_eq!(
        json!([status["needs_you"][0]["id"], status["today_cost_usd"], status["hook_errors"]]),
        json!([SESSION, 1.0, 1])
    );
}

#[test]
#[cfg(target_os = "linux")]
fn status_names_a_session_that_has_waited_for_hours() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([ago(7200, prompt("Mend it"))]));
    let since = jiff::Timestamp::now().as_millisecond() - 7_100_000;
    home.write_client(json!({"status": "waiting", "waitingFor": "permission prompt", "statusUpdatedAt": since}));
    assert_eq!(home.json(&["status", "--json"])["needs_you"][0]["title"], "Mend it");
}
