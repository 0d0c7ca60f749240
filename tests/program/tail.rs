use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

struct Following(Child, Receiver<String>);

impl Following {
    /// Warnings come between the events, as `{"text": …}`.
    fn start(home: &Home, arguments: &[&str]) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = home
            .command(arguments)
            .stdin(Stdio::null())
            .stderr(writer.try_clone().unwrap())
            .stdout(writer)
            .spawn()
            .unwrap();
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self(child, lines)
    }

    fn next(&self) -> Value {
        let line = self.1.recv_timeout(Duration::from_secs(60)).unwrap();
        serde_json::from_str(&line).unwrap_or(json!({"text": line}))
    }
}

impl Drop for Following {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn events(home: &Home, session: &str) -> Vec<Value> {
    home.run(&["tail", session, "--json", "--no-follow"])
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn every_call_of_every_agent_is_told_once_and_paired_with_its_result() {
    let events = events(&Home::recorded("subagents"), "e3a7");
    let of_kind = |kind: &str| {
        let told = events.iter().filter(|event| event["kind"] == kind);
        let mut calls: Vec<_> =
            told.map(|event| json!([event["call_id"], event["tool"], event["agent_id"]]).to_string()).collect();
        calls.sort();
        calls
    };
    assert_eq!((of_kind("tool_call").len(), of_kind("tool_call")), (22, of_kind("tool_result")));
    let failure = events.iter().find(|event| event["kind"] == "error").unwrap();
    assert_eq!(
        (&failure["agent_type"], &failure["text"]),
        (&json!("general-purpose"), &json!("API Error: 400 scripted failure"))
    );
}

#[test]
fn hooks_retries_and_compactions_are_told() {
    let text = Home::recorded("hooks").run(&["tail", "60fb", "--no-follow"]).stdout;
    assert_eq!(
        text.lines().filter(|line| line.contains("Stop notify-me done") && line.ends_with("✖ exit 127")).count(),
        2,
        "{text}"
    );
    let text = Home::recorded("lifecycle").run(&["tail", "1111", "--no-follow"]).stdout;
    assert!(text.contains("retry 1 of 10: 529 scripted failure") && text.contains("compacted"), "{text}");
}

#[test]
fn a_prefix_must_name_one_session() {
    let home = Home::recorded("live");
    let (none, several) = (home.run(&["tail", "zz"]), home.run(&["tail", "3"]));
    assert_eq!((none.code, several.code), (2, 2));
    assert!(none.stderr.contains("no session's id starts with `zz`") && several.stderr.contains("2 sessions"));
}

#[test]
fn following_survives_a_torn_line_a_cut_and_a_move() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([prompt("one"), prompt("dropped")]));
    let tail = Following::start(&home, &["tail", "aaaa", "--json"]);
    assert_eq!([tail.next()["text"].clone(), tail.next()["text"].clone()], ["one", "dropped"]);

    home.write(TRANSCRIPT, jsonl([prompt("one"), prompt("two, which is longer")]));
    assert_eq!(tail.next()["text"], "two, which is longer");
    let moved = TRANSCRIPT.replace("-shop", "-tree");
    std::fs::create_dir(home.path("~/.claude/projects/-tree")).unwrap();
    std::fs::rename(home.path(TRANSCRIPT), home.path(&moved)).unwrap();
    home.append(&moved, format!("{{\"type\":\"us\n{}", jsonl([prompt("three")])));
    assert_eq!(tail.next()["text"], "three");
    assert!(tail.next()["text"].as_str().unwrap().contains("skipped 1 line"));
}

#[test]
fn sessions_and_agents_that_start_later_are_followed_even_from_no_folder() {
    let home = Home::new();
    let tail = Following::start(&home, &["tail", "--json"]);
    while tail.next()["text"] != "note: waiting for a session to start" {}
    home.write(TRANSCRIPT, jsonl([prompt("hello")]));
    assert_eq!(tail.next()["text"], "hello");
    let agent = TRANSCRIPT.replace(".jsonl", "/subagents/agent-a1.jsonl");
    home.write(&agent, jsonl([with(reply("1"), json!({"isSidechain": true, "agentId": "a1"}))]));
    assert_eq!(tail.next()["agent_id"], "a1");
}

#[test]
fn a_session_that_wakes_up_is_told_from_where_it_woke() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([prompt("long ago")]));
    let tail = Following::start(&home, &["tail", "--json"]);
    assert_eq!(tail.next()["text"], "note: waiting for a session to start");
    home.append(TRANSCRIPT, jsonl([ago(0, prompt("awake"))]));
    assert_eq!(tail.next()["text"], "awake");
}

#[test]
fn running_sessions_are_told_in_order_of_time_and_a_journal_is_no_transcript() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([ago(30, prompt("one")), ago(10, prompt("three"))]));
    home.write("~/.claude/projects/-api/b.jsonl", jsonl([ago(20, with(prompt("two"), json!({"sessionId": "b"})))]));
    home.write(&TRANSCRIPT.replace(".jsonl", "/subagents/workflows/run/journal.jsonl"), r#"{"type": "started"}"#);
    let told = home.run(&["tail", "--no-follow"]).stdout;
    assert_eq!(told.lines().filter_map(|line| line.rsplit(' ').next()).collect::<Vec<_>>(), ["one", "two", "three"]);
}
