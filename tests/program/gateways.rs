//! Counting and pricing behind a gateway, and at an organisation's own rates.

use serde_json::{Value, json};

use crate::cost::rows;
use crate::support::Home;
use crate::support::lines::*;

/// The number of requests and their cost, which must be the same with and without the store.
fn total(home: &Home) -> Value {
    let [stored, fresh] = [&["cost", "--json"][..], &["cost", "--json", "--no-store"]].map(|words| home.json(words));
    assert_eq!(stored["total"], fresh["total"]);
    json!([stored["total"]["requests"], stored["total"]["cost_usd"]])
}

fn total_of(lines: impl IntoIterator<Item = Value>) -> Value {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl(lines));
    total(&home)
}

/// A reply with 1,000 tokens of input.
fn answered_by(id: &str, model: &str, changes: Value) -> Value {
    let message = json!({"model": model, "usage": {"input_tokens": 1000, "output_tokens": 0}});
    with(with(reply(id), json!({"message": message})), changes)
}

fn reference(number: u8) -> String {
    format!("00000000-0000-4000-8000-{number:012}")
}

#[test]
fn a_fork_is_not_billed_again_and_unrelated_sessions_may_share_an_id() {
    let line = |changes| with(with(reply("1"), json!({"requestId": null, "message": {"id": "chatcmpl-1"}})), changes);
    let fork = line(json!({"sessionId": "fork", "requestSessionId": SESSION}));
    let older_fork = line(json!({"sessionId": "older", "forkedFrom": {"sessionId": SESSION}}));
    assert_eq!(total_of([line(json!({})), fork, older_fork]), json!([1, 1.0]));
    assert_eq!(total_of([line(json!({})), line(json!({"sessionId": "other"}))]), json!([2, 2.0]));
}

#[test]
fn requests_that_share_all_their_ids_are_told_apart_by_claude_codes_own() {
    for (id, request_id) in [("msg_000000000000000000000000", json!("req_1")), ("x", json!(null)), ("", json!(null))] {
        let line = |number, block: &str| {
            let ids = json!({"requestId": request_id, "requestRef": reference(number), "uuid": block});
            with(with(reply("1"), ids), json!({"message": {"id": id}}))
        };
        assert_eq!(total_of([line(1, "a"), line(1, "b"), line(2, "c")]), json!([2, 2.0]), "{id}");
    }
}

#[test]
fn a_gateways_spelling_is_priced_and_the_requested_model_stands_in_for_an_unknown_one() {
    for (model, requested, cost) in [
        ("anthropic/claude-4.6-opus-20260205", json!(null), 0.005),
        ("claude-opus-4-5-thinking", json!(null), 0.005),
        ("arn:aws:bedrock:us-east-1:1:application-inference-profile/abc", json!("claude-sonnet-4-6[1m]"), 0.003),
        ("claude-haiku-4-5", json!("claude-opus-4-6"), 0.001),
        ("claude-opus-9", json!("claude-opus-9[1m]"), 0.0),
        ("opus-4-v2", json!(null), 0.0),
    ] {
        assert_eq!(
            total_of([answered_by("1", model, json!({"requestedModel": requested}))]),
            json!([1, cost]),
            "{model}"
        );
    }
}

#[test]
fn counts_that_are_written_as_text_are_numbers() {
    let usage = json!({"input_tokens": "500000", "output_tokens": "100000", "cache_read_input_tokens": "-5"});
    assert_eq!(total_of([with(reply("1"), json!({"message": {"usage": usage}}))]), json!([1, 1.0]));
}

#[test]
fn own_prices_for_two_ids_never_collide() {
    let home = Home::new();
    home.write_config(
        r#"[prices]
        deepseek-v3 = { input = 1, output = 1 }
        deepseek-v4 = { input = 2, output = 2 }
        "eu.anthropic.claude-sonnet-4-6" = { input = 30 }
        claude-sonnet-4-6 = { input = 20 }
        claude-3-5-sonnet-20240620 = { input = 40 }"#,
    );
    let regional = json!({"requestedModel": "eu.anthropic.claude-sonnet-4-6[1m]"});
    let cases = [
        ("deepseek-v3", json!({}), 0.001),
        ("DeepSeek-V4", json!({}), 0.002),
        ("deepseek-v5", json!({}), 0.0),
        ("claude-sonnet-4-6", regional.clone(), 0.03),
        ("claude-haiku-4-5", regional, 0.001),
        ("us.anthropic.claude-sonnet-4-6", json!({}), 0.02),
        ("claude-3-5-sonnet-20240620", json!({}), 0.04),
        ("claude-3-5-sonnet-20241022", json!({}), 0.003),
    ];
    for (model, changes, cost) in cases {
        home.write(TRANSCRIPT, jsonl([answered_by("1", model, changes)]));
        assert_eq!(rows(&home, &["--no-store"])[0][1], cost, "{model}");
    }
}

/// Claude Code 2.1.358 charges the same for each of these.
#[test]
fn an_organisations_rates_apply_as_in_claude_code() {
    let row = |input: u32| json!({"input": input, "output": 1, "cacheRead": 1, "cacheWrite": 1});
    let overrides = json!({
        "claude-opus-4-6": row(100),
        "my-alias": row(200),
        "eu.anthropic.claude-haiku-4-5-20251001-v1:0": row(300),
        "anthropic/claude-opus-4.5": row(400),
        "claude-sonnet-4-5": with(row(10), json!({"longPrompt": with(row(20), json!({"abovePromptTokens": 120_000}))})),
        "claude-sonnet-4-6": {"input": 1},
    });
    let usage = |usage| json!({"message": {"usage": usage}});
    for (model, changes, cost) in [
        ("claude-opus-4-6", usage(json!({"speed": "fast", "inference_geo": "us"})), 0.05),
        ("claude-opus-4-6-thinking", json!({}), 0.05),
        ("claude-sonnet-4-6", json!({"requestedModel": "MY-alias"}), 0.1),
        ("claude-haiku-4-5", json!({}), 0.15),
        ("anthropic/claude-opus-4.5", json!({}), 0.2),
        ("claude-opus-4-5", json!({}), 0.0025),
        ("claude-sonnet-4-5", usage(json!({"input_tokens": 120_000})), 0.6),
        ("claude-sonnet-4-5", usage(json!({"input_tokens": 150_000})), 1.5),
        ("claude-sonnet-4-6", usage(json!({"server_tool_use": {"web_search_requests": 1}})), 0.0065),
    ] {
        let home = Home::new();
        let settings = json!({"modelPricing": {"multiplier": 0.5, "overrides": overrides}});
        home.write("/etc/claude-code/managed-settings.json", settings.to_string());
        home.write(TRANSCRIPT, jsonl([answered_by("1", model, changes)]));
        assert_eq!(total(&home), json!([1, cost]), "{model}");
        let report = home.json(&["sessions", "--json"]);
        assert_eq!(report["sessions"][0]["cost_usd"], cost, "{model}");
        assert!(
            report["warnings"][0].as_str().unwrap().contains("managed-settings.json: `modelPricing` for `claude-s")
        );
    }
}

#[test]
fn only_managed_settings_set_rates_and_the_users_own_price_is_final() {
    let (home, half) = (Home::new(), json!({"modelPricing": {"multiplier": 0.5}}).to_string());
    home.write(TRANSCRIPT, jsonl([reply("1")]));
    home.write("~/.claude/settings.json", &half);
    assert_eq!(total(&home), json!([1, 1.0]));
    home.write("/etc/claude-code/managed-settings.d/rates.json", &half);
    assert_eq!(total(&home), json!([1, 0.5]));
    home.write_config("prices.claude-haiku-4-5.input = 2");
    assert_eq!(total(&home), json!([1, 1.25]));
}

#[test]
fn the_usage_of_an_oversize_line_is_counted() {
    let home = Home::new();
    let long_text = call("1", "Write", json!({"content": "\"x\"\n".repeat(2 << 20)}));
    let many_values = call("2", "Plot", json!({"points": vec![[1234, 5678]; 800_000]}));
    home.write(TRANSCRIPT, jsonl([long_text, many_values, reply("3")]));
    assert_eq!(total(&home), json!([3, 3.0]));
    assert_eq!(home.json(&["cost", "--json"])["warnings"], json!([]));
}

#[test]
fn every_figure_says_that_a_model_has_no_price() {
    let home = Home::new();
    home.write(TRANSCRIPT, jsonl([ago(0, answered_by("1", "claude-opus-9", json!({})))]));
    let advice = r#"add [prices."claude-opus-9"] to config.toml"#;
    let text = home.run(&["cost"]).stdout;
    assert!(text.contains("unpriced so far at an unknown rate, projected unpriced") && text.contains(advice), "{text}");
    for command in ["cost", "sessions", "status"] {
        assert!(home.json(&[command, "--json"])["warnings"][0].as_str().unwrap().contains(advice), "{command}");
    }
    assert!(home.run(&["status"]).stdout.contains("today unpriced  ▲ 1 warning"));
    let screen = home.run(&["--once", "--budget", "5", "--size", "200x30"]).stdout;
    assert!(
        screen.contains("▲ budget lacks a price") && screen.contains(advice) && !screen.contains("$0.00"),
        "{screen}"
    );
}
