//! The typed events of a transcript's lines.

use cch_top::cost::Tokens;
use cch_top::transcript::{Cursor, Entry, HookOutcome, Phase, Reader, TranscriptEvent};
use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

/// What `read` makes of each event of these lines.
fn each_event<T>(lines: impl IntoIterator<Item = Value>, read: impl Fn(&TranscriptEvent) -> Option<T>) -> Vec<T> {
    let home = Home::new();
    let mut reader = Reader::open(home.write(TRANSCRIPT, jsonl(lines)), &Cursor::default()).unwrap();
    let mut found = Vec::new();
    while let Some(Entry::Line(line)) = reader.next_entry().unwrap() {
        found.extend(line.events().iter().filter_map(&read));
    }
    found
}

fn turn() -> [Value; 4] {
    [prompt("Count \"all\""), call("1", "mcp__stock__items__list", json!({"shelf": "B"})), result("1", "7"), reply("2")]
}

#[test]
fn a_turn_gives_its_content_model_and_usage() {
    let described = each_event(turn(), |event| {
        Some(match event {
            TranscriptEvent::Prompt(text) | TranscriptEvent::Reply(text) => text.decode().into_owned(),
            TranscriptEvent::Response(response) => {
                format!("{} {}", response.model.decode(), Tokens::from(&response.usage?).output)
            }
            TranscriptEvent::ToolCall(call) => format!("{} {}", call.name(), call.input.get("shelf").text()?),
            TranscriptEvent::ToolResult(result) => format!("{} {}", result.call_id.decode(), result.content.decode()),
            other => panic!("{other:?}"),
        })
    });
    let response = "claude-haiku-4-5 100000";
    assert_eq!(described, ["Count \"all\"", response, "stock:items__list B", "toolu_1 7", response, "Reply 2."]);
}

#[test]
fn events_move_a_thread_through_its_phases() {
    use Phase::*;

    assert_eq!(each_event(turn(), Phase::after), [Thinking, Thinking, Calling, Thinking, Done]);
    let others = [call("1", "Agent", json!({})), call("2", "ExitPlanMode", json!({})), prompt("[Request interrupted]")];
    assert_eq!(each_event(others, Phase::after), [Thinking, Delegating, Thinking, Asking, Interrupted]);
}

#[test]
fn a_blocked_call_is_a_hook_run_too() {
    let refusal =
        json!({"type": "tool_result", "is_error": true, "content": "PreToolUse:Bash hook error: [guard]: No"});
    let runs = each_event([record("user", json!({"message": {"content": [refusal]}}))], |event| match event {
        TranscriptEvent::HookRun(run, text) => {
            Some((run.outcome, format!("{} {} {}", run.name, text.handler.decode(), text.output.decode())))
        }
        _ => None,
    });
    assert_eq!(runs, [(HookOutcome::Blocked, "PreToolUse:Bash guard No".to_owned())]);
}

#[test]
fn debug_output_holds_no_content() {
    let lines = [prompt("swordfish"), call("1", "Bash", json!({"command": "swordfish"})), result("1", "swordfish")];
    let shown = each_event(lines, |event| Some(format!("{event:?}"))).concat();
    assert!(shown.contains("ToolCall") && !shown.contains("swordfish"), "{shown}");
}
