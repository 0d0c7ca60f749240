use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn value() -> impl Strategy<Value = Value> {
    let text = r#"([a"\\\n é]|\\{1,70}){0,90}"#;
    let leaf = prop_oneof![Just(Value::Null), any::<bool>().prop_map(Value::from), any::<i64>().prop_map(Value::from)];
    prop_oneof![leaf, text.prop_map(Value::from)].prop_recursive(3, 12, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #[test]
    fn finds_the_fields_that_serde_json_wrote(before in value(), text in r#"[a"\\é]{1,300}"#, pretty: bool) {
        let object = json!({"before": before, "text": text, "after": 7});
        let bytes = if pretty { serde_json::to_vec_pretty(&object) } else { serde_json::to_vec(&object) }.unwrap();
        crate::invariants::json(&bytes);
        let [found, after] = Json::parse(&bytes).unwrap().fields(["text", "after"]);
        prop_assert_eq!(found.string(), Some(text));
        prop_assert_eq!(after.counter(), 7);
    }

    #[test]
    fn no_torn_object_passes(inner in value(), cut: prop::sample::Index) {
        let bytes = serde_json::to_vec(&json!({"inner": inner})).unwrap();
        prop_assert!(Json::parse(&bytes[..cut.index(bytes.len())]).is_none());
    }
}

#[test]
fn counters_are_whole_and_below_two_to_the_53() {
    let counter = |text: &str| Json::parse(text.as_bytes()).unwrap().counter();
    assert_eq!(["12", "12.0", "1e3", "9007199254740991"].map(counter), [12, 12, 1000, (1 << 53) - 1]);
    assert_eq!(["-1", "1.5", "null", "\"7\"", "9007199254740992", "1e400", "[1]"].map(counter), [0; 7]);
}

#[test]
fn a_lone_surrogate_costs_only_itself() {
    let text = Json::parse(br#""a\ud83d b \ud83d\ude00""#).unwrap().string().unwrap();
    assert_eq!(text.replace('\u{fffd}', ""), "a b 😀");
}

#[test]
fn endless_nesting_is_refused() {
    assert!(Json::parse(&[b'['; 200_000]).is_none());
}
