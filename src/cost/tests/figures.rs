use serde_json::json;

use super::{ledger, usd};
use crate::cost::{Money, Prices, Tokens};
use crate::support::lines::{reply, with};

#[test]
fn every_figure_of_a_total_adds_up() {
    let usage = json!({
        "speed": "fast", "cache_read_input_tokens": 1_000_000, "server_tool_use": {"web_search_requests": 3},
    });
    let unfinished = |id| with(reply(id), json!({"message": {"stop_reason": null, "usage": usage}}));
    let total = ledger([unfinished("1"), unfinished("2"), unfinished("3"), reply("4")]).total(&Prices::builtin());
    assert_eq!((total.requests, total.unconfirmed_requests, total.unpriced_fast_requests), (4, 3, 3));
    assert_eq!((total.web_searches, total.tokens), (9, Tokens::new(2_000_000, 400_000).with_cache_reads(3_000_000)));
    assert_eq!((total.cost, total.cost_without_cache), (usd(4.39), usd(7.09)));
    assert_eq!(total.charges, [2.0, 2.0, 0.0, 0.0, 0.3].map(usd));
}

#[test]
fn a_model_with_a_fast_rate_is_not_flagged() {
    let fast = with(reply("1"), json!({"message": {"model": "claude-opus-5", "usage": {"speed": "fast"}}}));
    let total = ledger([fast]).total(&Prices::builtin());
    assert_eq!((total.cost, total.unpriced_fast_requests), (usd(10.0), 0));
}

#[test]
fn a_known_model_has_one_name_and_any_other_keeps_its_own() {
    let prices = Prices::builtin().with_toml("llama = { input = 1, output = 1 }").unwrap();
    let ids = ["us.anthropic.Claude-Haiku-4-5-20251001-v1:0", "claude-next-20270101", "Llama"];
    assert_eq!(ids.map(|id| prices.display_name(id)), ["claude-haiku-4-5", "claude-next-20270101", "Llama"]);
}

#[test]
fn money_never_goes_below_nothing() {
    assert_eq!([2.5, -1.0].map(|dollars| Money::from_dollars(dollars).picodollars()), [2_500_000_000_000, 0]);
    assert_eq!([1.0, 5.0].map(|less| usd(3.0).saturating_sub(usd(less))), [usd(2.0), Money::ZERO]);
}
