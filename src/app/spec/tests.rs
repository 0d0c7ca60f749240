//! Checks that the two bundled assets agree.

use std::collections::BTreeSet;

use super::BUILT_IN;
use crate::hook::catalogue::{CATALOGUE, SubjectKind};

#[test]
fn both_assets_name_the_same_events() {
    let catalogued: BTreeSet<_> = CATALOGUE.events.iter().map(|event| &event.name).collect();
    assert_eq!(catalogued, BUILT_IN.events.keys().collect());
}

#[test]
fn closed_matchers_have_the_values_of_their_fields() {
    let mut left_open_by_the_sdk = Vec::new();
    for event in &CATALOGUE.events {
        let Some(subject) = &event.matcher else { continue };
        let field = BUILT_IN.events[&event.name].input.get(&subject.field);
        let field = field.unwrap_or_else(|| panic!("{} has no field {}", event.name, subject.field));
        if subject.kind == SubjectKind::Closed {
            match field.values() {
                Some(values) => {
                    assert_eq!(values, subject.values.iter().map(String::as_str).collect(), "{}", event.name)
                }
                None => left_open_by_the_sdk.push(&event.name),
            }
        }
    }
    assert_eq!(left_open_by_the_sdk, ["PreSkillShellCommand"]);
}

#[test]
fn each_tool_is_named_in_one_asset() {
    assert_eq!(CATALOGUE.tools.iter().collect::<BTreeSet<_>>().len(), CATALOGUE.tools.len());
    assert!(BUILT_IN.tools.iter().all(|tool| CATALOGUE.tools.contains(tool)));
}
