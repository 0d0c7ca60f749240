use cch_top::cost::{Call, Ledger, Money, Prices, Tokens, Total};
use cch_top::transcript::find;
use serde_json::{Value, json};

use crate::support::Home;
use crate::support::lines::*;

fn usage([input, output, short, long, read]: [u64; 5]) -> Value {
    json!({
        "input_tokens": input, "output_tokens": output, "cache_creation_input_tokens": short + long, "cache_read_input_tokens": read,
        "cache_creation": {"ephemeral_5m_input_tokens": short, "ephemeral_1h_input_tokens": long},
    })
}

fn by(model: &str, usage: Value) -> Value {
    with(reply("1"), json!({"message": {"model": model, "usage": usage}}))
}

fn total(lines: impl IntoIterator<Item = Value>) -> Total {
    let (home, mut ledger) = (Home::new(), Ledger::default());
    assert_eq!(ledger.read(home.write(TRANSCRIPT, jsonl(lines))).unwrap(), 0);
    ledger.total(&Prices::builtin())
}

fn usd(dollars: f64) -> Money {
    Money::from_picodollars((dollars * 1e12).round() as u128)
}

#[track_caller]
fn costs(line: Value, dollars: f64) {
    assert_eq!(total([line]).cost, usd(dollars));
}

#[test]
fn the_recorded_homes_come_to_their_known_totals() {
    let known = [
        ("subagents", 24, 0.221192775),
        ("inventory", 9, 0.108241),
        ("lifecycle", 12, 0.228874),
        ("hooks", 31, 0.586278),
        ("edges", 27, 0.55903855),
        ("live", 59, 0.9410135),
    ];
    for (name, requests, dollars) in known {
        let (home, mut ledger) = (Home::recorded(name), Ledger::default());
        let files = find(home.path("~/.claude")).files;
        files.iter().chain(&files).for_each(|file| assert_eq!(ledger.read(file.path()).unwrap(), 0));
        let total = ledger.total(&Prices::builtin());
        assert_eq!((total.requests, total.cost, total.is_complete()), (requests, usd(dollars), true), "{name}");
    }
}

#[test]
fn the_fullest_copy_wins_in_any_order() {
    let (early, last) = (
        by("claude-opus-5-5", usage([10, 8, 2000, 3000, 100_000])),
        by("claude-opus-5-5", usage([10, 1000, 2000, 3000, 100_000])),
    );
    let copy = with(early.clone(), json!({"sessionId": "fork", "requestId": "req_other"}));
    for lines in [[early.clone(), last.clone(), copy.clone()], [last, copy, early]] {
        let total = total(lines);
        assert_eq!((total.requests, total.cost), (1, usd(0.07404)));
    }
}

#[test]
fn modifiers_multiply() {
    let tokens = usage([10, 1000, 2000, 3000, 100_000]);
    costs(by("claude-opus-5-5", with(tokens.clone(), json!({"speed": "fast", "inference_geo": "us"}))), 0.162888);
    costs(by("claude-opus-5-5", with(tokens.clone(), json!({"service_tier": "batch"}))), 0.03702);
    costs(by("claude-opus-5-5", with(tokens, json!({"service_tier": "priority", "inference_geo": "global"}))), 0.07404);
    let searches = json!({"server_tool_use": {"web_search_requests": 2, "web_fetch_requests": 5}});
    costs(by("claude-haiku-4-5", with(usage([1000, 100, 0, 0, 0]), searches)), 0.0215);
}

#[test]
fn fast_mode_without_a_rate_is_standard_and_flagged() {
    let total = total([with(reply("1"), json!({"message": {"usage": {"speed": "fast"}}}))]);
    assert_eq!((total.cost, total.unpriced_fast_requests), (usd(1.0), 1));
}

#[test]
fn a_long_prompt_raises_the_whole_call() {
    costs(by("claude-haiku-5-5", usage([0, 1000, 0, 0, 100_000])), 0.0015);
    costs(by("claude-haiku-5-5", usage([1, 1000, 0, 0, 100_000])), 0.0075005);
    costs(by("us.anthropic.claude-sonnet-4-5-20250929-v1:0", usage([1, 1000, 0, 0, 200_000])), 0.142506);
    costs(by("claude-sonnet-4-5", usage([0, 1000, 0, 0, 200_000])), 0.075);
}

#[test]
fn dated_rates_end_at_midnight_utc() {
    let reads = by("claude-sonnet-5-5", usage([0, 100, 0, 0, 1_000_000]));
    costs(at("2026-10-06T23:59:59.999Z", reads.clone()), 0.201);
    costs(at("2026-10-07T00:00:00Z", reads), 0.101);
    let long = by("claude-opus-4-6", usage([300_000, 1000, 0, 0, 0]));
    costs(at("2026-03-12T23:59:59Z", long.clone()), 3.0375);
    costs(at("2026-03-13T00:00:00Z", long.clone()), 1.525);
    costs(at("2026-03-01T00:00:00Z", with(long, json!({"message": {"usage": {"speed": "fast"}}}))), 9.15);
}

#[test]
fn iterations_are_priced_entry_by_entry() {
    let entry = |kind: &str, model: Option<&str>, tokens| with(usage(tokens), json!({"type": kind, "model": model}));
    let with_entries = |model, top, entries: Vec<Value>| by(model, with(usage(top), json!({"iterations": entries})));
    let advisor = entry("advisor_message", Some("claude-opus-4-7"), [10_000, 1000, 0, 0, 0]);
    let turns = vec![
        entry("message", None, [1, 100, 0, 0, 10_000]),
        advisor.clone(),
        entry("message", None, [1, 200, 0, 0, 10_000]),
    ];
    costs(with_entries("claude-sonnet-4-6", [2, 300, 0, 0, 20_000], turns), 0.085506);
    costs(
        with_entries("claude-haiku-4-5", [1000, 0, 0, 0, 0], vec![advisor, entry("message", None, [9, 9, 0, 0, 0])]),
        0.076,
    );
    let compacted = vec![entry("compaction", None, [2000, 0, 0, 0, 0]), entry("message", None, [1000, 0, 0, 0, 0])];
    costs(with_entries("claude-haiku-4-5", [1000, 0, 0, 0, 0], compacted), 0.003);

    for (declined_output, dollars) in [(0, 0.0075), (10, 0.018)] {
        let declined = entry("message", Some("claude-fable-5"), [1000, declined_output, 0, 0, 0]);
        let served = entry("fallback_message", Some("claude-opus-4-8"), [1000, 100, 0, 0, 0]);
        let total = total([with_entries("claude-opus-4-8", [1000, 100, 0, 0, 0], vec![declined, served])]);
        assert_eq!((total.requests, total.cost), (1, usd(dollars)));
    }
}

#[test]
fn a_refusal_without_output_is_free_but_for_three_categories() {
    let refusal = |category: &str| {
        with(
            reply("1"),
            json!({"message": {"stop_reason": "refusal", "stop_details": {"category": category}, "usage": {"output_tokens": 0}}}),
        )
    };
    costs(refusal("cyber"), 0.0);
    costs(at("2026-09-23T23:59:59Z", refusal("bio")), 0.0);
    costs(at("2026-09-24T00:00:00Z", refusal("bio")), 0.5);
    costs(with(reply("1"), json!({"message": {"stop_reason": "refusal"}})), 1.0);
}

#[test]
fn cache_writes_are_split_by_lifetime() {
    let writes = |total_written: u64, short: u64, long: u64| {
        let tokens = total([by(
            "claude-haiku-4-5",
            with(usage([0, 0, short, long, 0]), json!({"cache_creation_input_tokens": total_written})),
        )])
        .tokens;
        (tokens.cache_write_5m, tokens.cache_write_1h)
    };
    assert_eq!(
        [writes(0, 3, 4), writes(10, 0, 4), writes(10, 0, 40), writes(10, 0, 0)],
        [(3, 4), (6, 4), (0, 10), (10, 0)]
    );
}

#[test]
fn a_request_is_known_by_its_id_unless_a_gateway_may_reuse_that() {
    let in_two_sessions = |changes: Value| {
        total(["a", "b", "b"].map(|session| with(with(reply("1"), changes.clone()), json!({"sessionId": session}))))
            .requests
    };
    assert_eq!(in_two_sessions(json!({"requestId": null})), 1);
    assert_eq!(in_two_sessions(json!({"message": {"id": "chat-1"}})), 1);
    assert_eq!(in_two_sessions(json!({"message": {"id": "chat-1"}, "requestId": null})), 2);
    assert_eq!(in_two_sessions(json!({"message": {"id": null}})), 2);
    assert_eq!(in_two_sessions(json!({"message": {"id": null}, "requestId": null})), 2);
    assert_eq!(in_two_sessions(json!({"message": {"id": null}, "requestId": null, "uuid": null})), 3);
}

#[test]
fn only_replies_count() {
    let progress = |inner| {
        record(
            "progress",
            json!({"data": {"type": "agent_progress", "agentId": "a1", "message": inner, "normalizedMessages": [reply("9")]}}),
        )
    };
    let total = total([
        with(result("1", "done"), json!({"toolUseResult": {"usage": {"input_tokens": 7}, "totalTokens": 7}})),
        with(reply("2"), json!({"type": "api-request-blob"})),
        with(reply("3"), json!({"message": {"model": "<synthetic>"}})),
        with(reply("4"), json!({"message": {"usage": "none"}})),
        progress(with(reply("5"), json!({"message": {"stop_reason": null}}))),
    ]);
    assert_eq!((total.requests, total.cost, total.unconfirmed_requests), (1, usd(1.0), 1));
}

#[test]
fn a_counter_that_makes_no_sense_is_zero() {
    for nonsense in [json!(-5), json!(1.5), json!("7x"), json!(1u64 << 53), json!({})] {
        costs(with(reply("1"), json!({"message": {"usage": {"input_tokens": nonsense}}})), 0.5);
    }
}

#[test]
fn an_unknown_model_keeps_its_tokens_and_marks_the_total() {
    let total = total([reply("2"), by("claude-opus-5-7", usage([10, 20, 0, 0, 0]))]);
    assert_eq!((total.cost, total.tokens.output, total.is_complete()), (usd(1.0), 100_020, false));
    assert_eq!(Vec::from_iter(total.unpriced_models), ["claude-opus-5-7"]);
}

#[test]
fn a_table_of_ones_own_adds_and_overrides() {
    let price = |prices: &Prices, call: Call| prices.price(&call, "2026-01-01T00:00:00Z".parse().unwrap());
    let million = Tokens::new(1_000_000, 1_000_000).with_cache_writes(1_000_000, 1_000_000).with_cache_reads(1_000_000);
    let own = Prices::default().with_toml("\"llama-3.1\" = { input = 1, output = 2, fast = 3 }").unwrap();
    assert_eq!(price(&own, Call::new("llama-3.1", million)), Some(usd(6.35)));
    assert_eq!(
        price(&own, Call::new("llama-3.1", million).fast().in_us().batch().with_web_searches(1)),
        Some(usd(10.4875))
    );
    assert_eq!(price(&own, Call::new("claude-opus-5", million)), None);

    let changed = Prices::builtin().with_toml("[sonnet-5-5]\ncache_read = 1").unwrap();
    assert_eq!(price(&changed, Call::new("claude-sonnet-5-5", million)), Some(usd(19.5)));
}

#[test]
fn a_mistake_in_a_table_names_its_line_and_key() {
    let mistake = |text| Prices::builtin().with_toml(text).unwrap_err().to_string();
    assert!(mistake("[opus-5]\ninput = 1\noutput = -2").starts_with("line 3: `opus-5.output`: expected a number"));
    assert!(mistake("[opus-5]\ninptu = 1").starts_with("line 2: `opus-5.inptu`: unknown field"));
    assert!(mistake("\n[new]\ninput = 1").starts_with("line 2: `new`: this model has no built-in prices"));
    assert!(mistake("[opus-5]\ninput = $1").starts_with("line 2: `opus-5.input`: "));
}

#[test]
fn money_rounds_half_up_only_for_display() {
    assert_eq!([0.004999, 0.005, 1234.5].map(|dollars| usd(dollars).to_string()), ["$0.00", "$0.01", "$1234.50"]);
    assert_eq!(format!("{:>9.4}", usd(0.12345)), "  $0.1235");
    assert_eq!(json!(usd(0.9410135)), json!(0.941014));
}
