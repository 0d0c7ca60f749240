//! Tests that the values of `env` and `headers` are masked even with no name beside them.

use proptest::prelude::*;
use serde_json::json;

use crate::text::secret::{KnownSecrets, SecretValues, literals};

fn known_from(text: &str) -> KnownSecrets {
    let mut values = SecretValues::default();
    values.add_text(text);
    KnownSecrets::new(&values)
}

fn known(name: &str, value: &str) -> KnownSecrets {
    known_from(&json!({"env": {name: value}}).to_string())
}

#[test]
fn a_value_that_looks_secret_is_masked_alone() {
    for (name, written, secret) in [
        ("DB_PASSWORD", "§", "swordfish"),
        ("DB_PASS", "§", "two plain words"),
        ("SHOP", "§", "zebraswordfish"),
        ("SHOP", "§", "c0de7c0de7"),
        ("SHOP", "§", "a(b!c\"d#9"),
        ("X-Shop", "§", "0a1b0a1b-0a1b-4a1b-8a1b-0a1b0a1b0a1b"),
        ("Authorization", "Bearer §", "opensesame"),
        ("Cookie", "theme=dark; sid=§", "q7zr81mkw0"),
        ("DATABASE_URL", "postgres://app:§@db.example/shop", "swordfish"),
        ("SHOP_TOKEN", "${SHOP_TOKEN:-§}", "swordfish"),
        ("ANTHROPIC_CUSTOM_HEADERS", "X-Team: shop\nX-Shop: §", "q7zr81mkw0"),
    ] {
        let secrets = known(name, &written.replace('§', secret));
        assert_eq!(secrets.mask(&format!("got {secret}, twice:x{secret}x")), "got ***, twice:x***x", "{name}");
    }
}

#[test]
fn an_ordinary_value_stays_readable() {
    for (name, value) in [
        ("NODE_ENV", "production"),
        ("STAGE_OF_SHOP", "development"),
        ("AWS_REGION", "eu-central-1"),
        ("ANTHROPIC_MODEL", "claude-haiku-4-5-20251001"),
        ("FALLBACK", "claude-haiku-4-5-20251001"),
        ("BASH_DEFAULT_TIMEOUT_MS", "1200000"),
        ("CLAUDE_CODE_MAX_OUTPUT_TOKENS", "128000"),
        ("ANTHROPIC_BASE_URL", "https://gateway.example/v1"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/home/dev/shop/account.json"),
        ("NODE_OPTIONS", "--max-old-space-size=4096"),
        ("Content-Type", "application/json"),
        ("LC_ALL", "en_US.UTF-8"),
        ("PYTHON", "python3"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("SHOP_TOKEN", "${SHOP_TOKEN}"),
        ("Authorization", "Bearer $SHOP_TOKEN"),
    ] {
        assert!(known(name, value).is_empty(), "{name}");
    }
}

#[test]
fn a_value_is_masked_when_it_is_escaped_cut_or_partly_masked() {
    let secrets = known("DB_PASSWORD", "tiger \"lily\"/9");
    for (text, masked) in [
        (r#"{"said": "tiger \"lily\"/9"}"#, r#"{"said": "***"}"#),
        ("GET /tiger%20%22lily%22%2F9", "GET /***"),
        ("use tiger \"li…", "use ***…"),
        ("use *** \"lily\"/9 now", "use *** now"),
        ("a tiger and a lily…", "a tiger and a lily…"),
    ] {
        assert_eq!(secrets.mask(text), masked);
    }
    let long = "q7zr81mkw0".repeat(20);
    assert_eq!(known("SHOP", &long).mask(&format!("a {long} b {} c", &long[..50])), "a *** b *** c");
}

#[test]
fn values_are_found_in_comments_and_in_broken_json() {
    for text in [
        "{\"env\": {\n// \"SHOP\": \"zebraswordfish\",\n\"B\": \"x\"}}",
        "{\"env\": {\n// it's gone :}\n/* SHOP=zebraswordfish */}}",
        "{\n// \"env\": {\n//   \"SHOP\": \"zebraswordfish\"\n// },\n\"model\": \"opus\"}",
        "{\"env\": {\"A\": \"x\" \"SHOP\": \"zebraswordfish\"",
        "{\"headers\": [\"X-Shop: zebraswordfish\"]}",
    ] {
        assert_eq!(known_from(text).mask("a zebraswordfish"), "a ***", "{text}");
    }
    assert!(known_from(r#"{"env": {"A": "x"}, "theme": "zebraswordfish"}"#).is_empty());
}

proptest! {
    #[test]
    fn any_text_can_be_searched(text in r#"("env":|"headers": \{|//|/\*|\*/|tiger|lily|…|\*\*\*|[\[\]{}:=,"'\\ é\n]){0,16}"#) {
        for literal in literals::in_text(&text).into_iter().chain(literals::in_comment(&text)) {
            prop_assert!(text.get(literal.span).is_some());
        }
        prop_assert!(!known("PASSWORD", "tigerlily").mask(&text).contains("tigerlily"));
    }
}
