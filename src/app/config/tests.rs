use std::path::Path;

use jiff::Timestamp;

use super::parse::MAX_MISTAKES;
use super::*;
use crate::cost::{Call, Money, Tokens};

const OWN_PRICE: &str = "[prices.claude-opus-4-6]\noutput = 12.5\n";

fn parse(text: &str) -> Config {
    let mut config = Config::default();
    config.apply(text, Path::new("config.toml"));
    config
}

/// What a million tokens of output cost.
fn output_price(config: &Config, model: &str) -> Option<f64> {
    config.prices.price(&Call::new(model, Tokens::new(0, 1_000_000)), Timestamp::MAX).map(Money::dollars)
}

#[test]
fn a_mistake_before_or_after_a_price_leaves_it_alone() {
    for (mistake, message) in [
        ("[lint]\nignore = [\"no-macher\"]\n", "`lint.ignore`: `no-macher` is not the code or name of a rule"),
        ("[lint]\nignore = [\n  \"CCH004\"\n  \"CCH003\",\n]\n", "`lint.ignore`: expected a list of rules"),
        ("[lint]\nignore = [\"CCH004\"\n", "`lint.ignore`: expected a list of rules"),
        ("[lint]\nprofile = \"policy\n", "`lint.profile`: expected \"default\""),
        ("[screen]\nmose = true\n", "`screen.mose`: there is no such key: did you mean `screen.mouse`?"),
        ("[screen]\nmouse = yes\n", "`screen.mouse`: expected true or false"),
        ("[screen]\nmouse\n", "`screen.mouse`: expected true or false"),
        ("[screen]\nmouse: true\n", "`screen.mouse`: expected true or false"),
        ("[screen]\nmouse = true\nmouse = false\n", "`screen.mouse`: it is set twice"),
        ("[alerts]\ndaily_budget = 0\n", "`alerts.daily_budget`: expected a number of dollars above 0"),
        ("[alerts]\ndaily_budget = \"25\"\n", "`alerts.daily_budget`: expected a number of dollars above 0"),
        ("[alerts\n", "`alerts`: expected a header"),
        ("[prices.other]\ninput = 1\n", "`prices.other`: this model has no built-in prices"),
    ] {
        for text in [format!("{OWN_PRICE}{mistake}"), format!("{mistake}{OWN_PRICE}").replace('\n', "\r\n")] {
            let config = parse(&text);
            assert_eq!(output_price(&config, "claude-opus-4-6"), Some(12.5), "{text}");
            assert!(config.warnings.len() == 1 && config.warnings[0].contains(message), "{:?}", config.warnings);
        }
    }
}

#[test]
fn the_rest_of_a_table_and_of_a_list_still_applies() {
    let config = parse("[alerts]\non = [\n \"waiting\", # me\n \"done\",\n]\nby = 3\nmonthly_budget = 90\n");
    assert_eq!((&config.alerts.on[..], &config.alerts.by[..]), (&[AlertKind::Waiting][..], &[AlertChannel::Bell][..]));
    assert_eq!(config.alerts.monthly_budget, Some(Budget(Money::from_dollars(90.0))));
    assert_eq!(
        config.warnings[0],
        "config.toml: line 2: `alerts.on`: `done` is not one of waiting, finished, hook, limit. It is ignored"
    );
    assert!(config.warnings[1].starts_with("config.toml: line 6: `alerts.by`"));
}

#[test]
fn a_faulty_price_leaves_only_its_model_unpriced() {
    for faulty in [
        "[prices.claude-haiku-4-5]\ninput = 1\noutput = \"4\"",
        "[prices.claude-haiku-4-5]\noutput = $4",
        "[prices.claude-haiku-4-5]\noutput = 4,5",
        "[prices.claude-haiku-4-5]\noutput = -4",
        "[prices.claude-haiku-4-5]\nouput = 4",
        "[prices.claude-haiku-4-5]\noutput = 4\noutput = 3",
        "[prices.claude-haiku-4-5]\nlong_prompt = { factor = 2 }",
        "[prices.claude-haiku-4-5\noutput = 4",
        "[prices.claude-haiku-4.5]\nouput = 4",
        "[price.claude-haiku-4-5]\noutput = 4",
        "[prices]\nclaude-haiku-4-5 = 4",
        "[prices]\nclaude-haiku-4-5 = { output = 4",
    ] {
        let config = parse(&format!("{faulty}\n{OWN_PRICE}"));
        let prices = ["claude-haiku-4-5", "claude-opus-4-6", "claude-sonnet-4-6"].map(|it| output_price(&config, it));
        assert_eq!(prices, [None, Some(12.5), Some(15.0)], "{faulty}");
        let [warning] = &config.warnings[..] else { panic!("{faulty}: {:?}", config.warnings) };
        assert!(warning.ends_with("The model is left unpriced") && !warning.contains("64"), "{warning}");
    }
}

#[test]
fn a_faulty_context_window_leaves_the_model_priced() {
    let config = parse(&format!("{OWN_PRICE}context = \"1M\""));
    assert_eq!(output_price(&config, "claude-opus-4-6"), Some(12.5));
    assert!(config.warnings[0].contains("expected a whole number of tokens"), "{:?}", config.warnings);
}

#[test]
fn every_way_to_write_a_table_is_read() {
    for text in [
        "[prices.gpt-4.1]\ninput = 2\noutput = 8",
        "prices.\"gpt-4.1\" = { input = 2, output = 8, earlier = { before = \"2020-01-01\", output = 1 } }",
        "[prices]\n'gpt-4.1'.input = 2\n'gpt-4.1'.output = 8\n[prices.'gpt-4.1'.earlier]\nbefore = '2020-01-01'",
    ] {
        let config = parse(text);
        assert_eq!((output_price(&config, "gpt-4.1"), config.warnings), (Some(8.0), Vec::new()), "{text}");
    }
}

#[test]
fn a_file_of_something_else_gives_a_bounded_number_of_warnings() {
    let warnings = parse(&"a = [\n".repeat(50_000)).warnings;
    assert_eq!(warnings.len(), MAX_MISTAKES + 1);
}
