//! Transcript lines, in the client's shape.

use serde_json::{Value, json};

pub const SESSION: &str = "aaaaaaaa-0000-4000-8000-000000000001";
pub const TRANSCRIPT: &str = "~/.claude/projects/-shop/aaaaaaaa-0000-4000-8000-000000000001.jsonl";
pub const TIME: &str = "2026-11-10T12:00:00.000Z";

/// `changes` is merged in, object by object. A null removes its key.
pub fn with(mut value: Value, changes: Value) -> Value {
    match (value.as_object_mut(), changes) {
        (Some(members), Value::Object(changes)) => {
            for (key, change) in changes {
                match (members.shift_remove(&key), change) {
                    (_, Value::Null) => {}
                    (known, change) => drop(members.insert(key, with(known.unwrap_or_default(), change))),
                }
            }
            value
        }
        (_, changes) => changes,
    }
}

pub fn record(kind: &str, changes: Value) -> Value {
    with(
        json!({"parentUuid": null, "isSidechain": false, "type": kind, "timestamp": TIME, "cwd": "/shop", "sessionId": SESSION}),
        changes,
    )
}

pub fn prompt(text: &str) -> Value {
    record("user", json!({"uuid": format!("prompt-{text}"), "message": {"role": "user", "content": text}}))
}

/// A finished reply that costs one dollar.
pub fn reply(id: &str) -> Value {
    let usage = json!({"input_tokens": 500_000, "output_tokens": 100_000});
    let message = json!({"id": format!("msg_{id:0>24}"), "model": "claude-haiku-4-5", "content": [{"type": "text", "text": format!("Reply {id}.")}], "stop_reason": "end_turn", "usage": usage});
    record("assistant", json!({"uuid": format!("reply-{id}"), "requestId": format!("req_{id}"), "message": message}))
}

pub fn call(id: &str, tool: &str, input: Value) -> Value {
    with(
        reply(id),
        json!({"message": {"stop_reason": "tool_use", "content": [{"type": "tool_use", "id": format!("toolu_{id}"), "name": tool, "input": input}]}}),
    )
}

pub fn result(id: &str, text: &str) -> Value {
    record(
        "user",
        json!({"uuid": format!("result-{id}"), "message": {"content": [{"type": "tool_result", "tool_use_id": format!("toolu_{id}"), "content": text}]}}),
    )
}

pub fn at(time: impl ToString, line: Value) -> Value {
    with(line, json!({"timestamp": time.to_string()}))
}

pub fn ago(seconds: i64, line: Value) -> Value {
    at(jiff::Timestamp::now() - jiff::SignedDuration::from_secs(seconds), line)
}

pub fn jsonl(lines: impl IntoIterator<Item = Value>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}
