//! Tests which lines count as the same request, and which thread that request belongs to.

use serde_json::{Value, json};

use super::{clock, ledger, usd};
use crate::cost::finder::RequestFinder;
use crate::cost::request::Claim;
use crate::cost::{Ledger, Prices};
use crate::support::Home;
use crate::support::lines::*;
use crate::system::time::timestamp;
use crate::transcript::{Attribution, Cursor, Reader, TranscriptFile};

const CALLS: &str = "~/.claude/projects/-shop/aaaaaaaa-0000-4000-8000-000000000001/calls.jsonl.record";

fn in_session(session: &str, line: Value) -> Value {
    with(line, json!({"sessionId": session}))
}

fn embedded(line: Value) -> Value {
    record("progress", json!({"data": {"type": "agent_progress", "agentId": "a1", "message": line}}))
}

fn model_call(mut attachment: Value) -> Value {
    attachment["type"] = "model_call".into();
    record("attachment", json!({"attachment": attachment}))
}

fn came(id: Value) -> Value {
    model_call(json!({"came": {"requestId": id, "usage": {"input_tokens": 1_000_000}, "stop_reason": "end_turn"}}))
}

fn sent() -> Value {
    model_call(json!({"sent": {"model": "claude-haiku-4-5"}}))
}

#[test]
fn a_copy_is_as_far_from_the_request_as_the_ways_it_was_copied() {
    let distance = |line| ledger([line]).requests[0].claim.distance;
    let forked = |line| with(line, json!({"forkedFrom": {"sessionId": "a"}}));
    let in_agent = with(reply("1"), json!({"isSidechain": true, "agentId": "a1"}));
    let lines = [reply("1"), in_agent.clone(), embedded(reply("1")), forked(reply("1")), forked(in_agent)];
    assert_eq!(lines.map(distance), [0, 1, 3, 4, 5]);
    assert_eq!(distance(forked(embedded(reply("1")))), Claim::FORKED + Claim::EMBEDDED + Claim::SIDECHAIN);
}

#[test]
fn the_nearest_copy_owns_the_request_and_the_earliest_dates_it() {
    let own = at(timestamp(clock("12:07")), in_session("own", reply("1")));
    let fork = at(timestamp(clock("12:06")), with(in_session("fork", reply("1")), json!({"forkedFrom": {}})));
    for lines in [[own.clone(), fork.clone()], [fork, own]] {
        let ledger = ledger(lines);
        assert_eq!(ledger.sums(&[])[0].key.time, clock("12:05"));
        let [request] = &ledger.requests[..] else { panic!("there is not one request") };
        assert_eq!((request.claim.thread.session.as_str(), request.time), ("own", clock("12:06")));
    }
}

#[test]
fn a_line_without_a_time_has_that_of_the_line_before() {
    let lines = [at(timestamp(clock("03:00")), prompt("Go")), with(reply("1"), json!({"timestamp": null}))];
    assert_eq!(ledger(lines).requests[0].time, clock("03:00"));
}

#[test]
fn only_a_long_id_of_the_api_is_trusted_across_sessions() {
    let requests = |id: String| {
        let line = with(reply("1"), json!({"message": {"id": id}, "requestId": null}));
        ledger(["a", "b"].map(|session| in_session(session, line.clone()))).requests.len()
    };
    let id = |prefix: &str, length| format!("{prefix}{}", "x".repeat(length));
    assert_eq!([id("msg_", 20), id("msg_bdrk_", 20), id("msg_vrtx_", 20)].map(requests), [1; 3]);
    assert_eq!([id("msg_", 19), id("msg_-", 20), id("gen_", 20)].map(requests), [2; 3]);
}

#[test]
fn equal_lines_without_any_id_are_different_requests() {
    let line = with(reply("1"), json!({"message": {"id": null}, "requestId": null, "uuid": null}));
    assert_eq!(ledger(vec![line; 200]).requests.len(), 200);
}

#[test]
fn a_compaction_is_priced_by_the_model_that_was_asked() {
    let total = |file, lines: &[Value]| {
        let mut ledger = Ledger::default();
        ledger.read(Home::new().write(file, jsonl(lines.to_vec()))).unwrap();
        let total = ledger.total(&Prices::builtin());
        (total.requests, total.cost)
    };
    let other_kind = with(came(json!("c")), json!({"attachment": {"type": "file"}}));
    let lines = [sent(), came(json!("a")), came(json!("a")), came(json!("b")), came(json!(null)), other_kind];
    assert_eq!(total(CALLS, &lines), (3, usd(3.0)));
    assert_eq!(total(TRANSCRIPT, &lines), (0, usd(0.0)));
}

#[test]
fn a_compaction_without_its_model_asks_for_the_earlier_lines() {
    let lacks_earlier_lines = |lines: Vec<Value>| {
        let home = Home::new();
        let file = TranscriptFile::at(&home.write(CALLS, jsonl(lines))).unwrap();
        let (mut attribution, mut finder) = (Attribution::new(&file), RequestFinder::new(&file));
        let mut reader = Reader::open(file.path(), &Cursor::default()).unwrap();
        let read = reader.for_each_line(|line| {
            let origin = line.origin(&mut attribution);
            line.for_each_billing_event(&origin, |event| drop(finder.find(&event, &origin)));
        });
        read.unwrap();
        finder.lacks_earlier_lines
    };
    assert!(!lacks_earlier_lines(vec![sent(), came(json!("a"))]));
    assert!(lacks_earlier_lines(vec![came(json!("a")), came(json!("b")), sent(), came(json!("c"))]));
}
