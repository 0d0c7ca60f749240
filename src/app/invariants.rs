//! Like `crate::invariants`, for the one parser that only the program has: the SDK extractor.

use serde_json::json;

use crate::app::spec::{self, Drift};

/// Checks that a catalogue extracted from `source` survives a round trip through JSON, and that a syntax error names a
/// line that exists.
pub fn sdk(source: &str) {
    match spec::extract(source) {
        Ok(spec) => {
            let copy = serde_json::from_value(json!(spec)).unwrap();
            assert!(!spec.events.is_empty() && Drift::between(&spec, &copy).is_empty());
        }
        Err(spec::SpecError::Syntax { line, .. }) => assert!((1..=source.lines().count()).contains(&line)),
        Err(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TYPE: &str =
        r"(string|'a'|'b'|T|A|B<A>|B<'a'>|\{a\??: (A|T|string)\}|\[A, 'a'\]|Partial<A>|\(\) => A)(\[\]|\['a'\])?";

    proptest! {
        #[test]
        fn any_declarations_give_a_catalogue_or_an_error(
            types in prop::array::uniform3(prop::string::string_regex(&format!("{TYPE}( [|&] {TYPE}){{0,2}}")).unwrap()),
            cut in prop::option::of(any::<prop::sample::Index>()),
        ) {
            let [a, b, field] = types;
            let source = format!("type A = {a};\ntype B<T> = {b};\ntype Input = {{hook_event_name: 'E'; field: {field}}};");
            match cut {
                Some(cut) => sdk(&source[..cut.index(source.len())]),
                None => {
                    sdk(&source);
                    prop_assert!(spec::extract(&source).unwrap().events["E"].input.contains_key("field"));
                }
            }
        }
    }
}
