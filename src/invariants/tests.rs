//! Checks the invariants on generated input. The seed is in `.cargo/config.toml`.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::support::Home;
use crate::text::json::Json;

proptest! {
    #[test]
    fn any_file_is_split_without_loss(
        text in r#"(\{"uuid":"a"\}|\{"uuid":"b","a":\[1,\{\}\]\}|\{"uuid":|\n|\n|\r\n|\x00|\u{feff}| |x{30}|"){0,20}"#,
        // The second range puts the end of the first read inside the text.
        lead in prop_oneof![Just(0), 65_400..65_540_usize],
        cap in 0..80_usize,
    ) {
        let bytes = format!("{}\n{text}", "x".repeat(lead));
        lines(&Home::new().path("a.jsonl"), bytes.as_bytes(), cap);
    }

    #[test]
    fn any_line_is_walked_as_serde_json_reads_it(text in r#"\{"a":(\[|\]|\{"\\u0061":|\}|,|"é\\\\"|-?1(\.5|e2)?|true|null| ){1,4}\}"#) {
        json(text.as_bytes());
    }

    #[test]
    fn any_command_line_keeps_its_spans(source in r#"(if|fi|case|in|esac|for|do|a|é|<<|\$\{|[ \n"'`$(){}<>|&;=#\\]){0,16}"#) {
        shell(&source);
    }

    #[test]
    fn any_frontmatter_can_be_shown(yaml in r#"(a|hooks|é|: |:|- |  |\t|\n|\r\n|[\[\]{}"'|#&*?]){0,24}"#) {
        frontmatter(&format!("---\n{yaml}\n---\n"));
    }

    #[test]
    fn any_matcher_is_the_sum_of_its_alternatives(
        text in prop_oneof![r"[ab.*+?|(){}\[\]^$\\,12:=!<é]{0,14}", r"(([ab.]|\(a\|b\)|\[\|a\])[*+?]?|[|^$]){1,8}"],
        value in "[ab|]{0,6}",
    ) {
        matcher(&text, &value);
    }

    #[test]
    fn any_rule_is_answered_consistently(specifier in r"[aaa***/.?~ ():'$é]{0,6}", operand in r"[aaa/. ;'$é]{0,6}") {
        condition(&specifier, &operand);
    }
}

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
        super::json(&bytes);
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
