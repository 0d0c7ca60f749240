//! The window that context is measured against. The expected sizes are those of `/context` in Claude Code 2.1.358.

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

const OPUS: &str = "claude-opus-5-6";

fn prompt_of(model: &str, tokens: u64) -> Value {
    let answering = model.trim_end_matches("[1m]");
    let message = json!({"model": answering, "usage": {"input_tokens": tokens, "output_tokens": 0}});
    with(reply(&tokens.to_string()), json!({"requestedModel": model, "message": message}))
}

fn compaction(trigger: &str, tokens: u64) -> Value {
    let metadata = json!({"trigger": trigger, "preTokens": tokens, "postTokens": 3000});
    record("system", json!({"subtype": "compact_boundary", "compactMetadata": metadata}))
}

fn window_in(home: &Home, flags: &[&str]) -> Value {
    let session = &home.json(&[&["sessions", "--json"], flags].concat())["sessions"][0];
    json!([session["context_window"], session["compacts_at"]])
}

/// The answer must not depend on whether the lines are read at once, or one by one as they are written.
fn window_after(settings: Value, lines: Vec<Value>) -> Value {
    let home = Home::new();
    home.write(".claude/settings.json", settings.to_string());
    let mut followed = Value::Null;
    for line in lines {
        home.append(TRANSCRIPT, jsonl([with(line, json!({"cwd": home.project()}))]));
        followed = window_in(&home, &[]);
    }
    assert_eq!(followed, window_in(&home, &["--no-store"]));
    followed
}

#[test]
fn each_model_has_its_own_window() {
    for (model, expected) in [
        (OPUS, json!([400_000, 367_000])),
        ("claude-opus-5-6[1m]", json!([400_000, 367_000])),
        ("claude-sonnet-4-6", json!([200_000, 167_000])),
        ("claude-opus-4-6[1m]", json!([1_000_000, 967_000])),
        ("llama", json!([null, null])),
    ] {
        assert_eq!(window_after(json!({}), vec![prompt_of(model, 50_000)]), expected, "{model}");
    }
}

#[test]
fn the_fill_is_that_of_claude_code() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([prompt_of(OPUS, 360_000)]));
    assert!(home.run(&["sessions"]).stdout.contains(" 90% "));
}

#[test]
fn settings_and_variables_change_it() {
    let env = |name: &str, value: &str| json!({"env": {name: value}, "autoCompactWindow": 250_000});
    let for_model =
        |value: Value| json!({"autoCompactWindow": 250_000, "modelSettings": {OPUS: {"autoCompactWindow": value}}});
    for (settings, expected) in [
        (json!({"autoCompactWindow": 250_000}), json!([250_000, 217_000])),
        (json!({"autoCompactWindow": 50_000}), json!([400_000, 367_000])),
        (json!({"autoCompactWindow": 2_000_000}), json!([1_000_000, 967_000])),
        (json!({"autoCompactEnabled": false}), json!([1_000_000, null])),
        (for_model(json!("auto")), json!([400_000, 367_000])),
        (for_model(json!(600_000)), json!([600_000, 567_000])),
        (env("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "500k"), json!([500_000, 467_000])),
        (env("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "50000"), json!([100_000, 67_000])),
        (env("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "auto"), json!([250_000, 217_000])),
        (env("DISABLE_AUTO_COMPACT", "1"), json!([1_000_000, null])),
        (env("DISABLE_AUTO_COMPACT", "0"), json!([250_000, 217_000])),
        (env("CLAUDE_CODE_DISABLE_1M_CONTEXT", "true"), json!([200_000, 167_000])),
        (env("CLAUDE_CODE_MAX_OUTPUT_TOKENS", "8000"), json!([250_000, 229_000])),
    ] {
        assert_eq!(window_after(settings.clone(), vec![prompt_of(OPUS, 50_000)]), expected, "{settings}");
    }
}

#[test]
fn our_own_environment_stands_in_for_that_of_claude_code() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([prompt_of(OPUS, 50_000)]));
    let output = home.command(&["sessions", "--json"]).env("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "300000").output();
    let report: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    assert_eq!(report["sessions"][0]["context_window"], 300_000);
}

#[test]
fn what_the_transcript_shows_corrects_it() {
    let opus = |tokens| prompt_of(OPUS, tokens);
    let raised = json!({"subtype": "informational", "tag": "auto_compact_window", "content": "Raised from 400k to 432k tokens."});
    let measured = json!({"subtype": "local_command", "contextUsage": {"raw_max_tokens": 150_000}});
    for (lines, window) in [
        (vec![opus(360_000), opus(366_000), compaction("auto", 368_000), opus(20_000)], 400_000),
        (vec![opus(20_000), opus(395_000), compaction("auto", 395_100), opus(21_000)], 400_000),
        (vec![opus(160_000), opus(166_000), compaction("auto", 171_000), opus(20_000)], 200_000),
        (vec![opus(210_000), opus(215_000), compaction("auto", 219_000), opus(20_000)], 250_000),
        (vec![opus(950_000), opus(960_000), compaction("auto", 980_000), opus(20_000)], 1_000_000),
        (vec![opus(166_000), compaction("manual", 167_000), opus(20_000)], 400_000),
        (vec![opus(166_000), compaction("auto", 167_000), opus(220_000)], 400_000),
        (vec![opus(450_000), compaction("manual", 451_000), opus(20_000)], 1_000_000),
        (vec![prompt_of("claude-sonnet-4-6", 200_001)], 1_000_000),
        (vec![prompt_of("claude-sonnet-4-6", 166_000), compaction("auto", 168_000), opus(20_000)], 400_000),
        (vec![record("system", raised), opus(210_000)], 432_000),
        (vec![opus(20_000), record("system", measured)], 150_000),
    ] {
        assert_eq!(window_after(json!({}), lines.clone()), json!([window, window - 33_000]), "{}", jsonl(lines));
    }
}

#[test]
fn a_window_that_was_lowered_after_a_compaction_applies() {
    let lines = vec![prompt_of(OPUS, 366_000), compaction("auto", 368_000), prompt_of(OPUS, 20_000)];
    assert_eq!(window_after(json!({"autoCompactWindow": 200_000}), lines)[0], 200_000);
}
