//! Checks that the Rust types, the manual and the catalogue agree.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Event;
use super::catalogue::CATALOGUE;
use super::channels::{Audience, CHANNELS, Channels, PlainText};
use super::response::ACCEPTED;

#[test]
fn the_event_types_have_the_catalogues_fields() {
    /// The first is documented but not in the SDK's types. The second is deprecated, and so likely to go.
    const OPTIONAL_HERE: [&str; 2] = ["scratchpad_dir", "team_name"];
    let sdk: Value = serde_json::from_str(include_str!("../../assets/hook-fields.json")).unwrap();
    assert_eq!(Event::keys().len(), sdk["events"].as_object().unwrap().len());
    for (event, keys) in Event::keys() {
        let declared = [&sdk["common"]["input"], &sdk["events"][event]["input"]]
            .into_iter()
            .flat_map(|fields| fields.as_object().unwrap());
        let is_optional = |field: &Value| {
            field["optional"] == true || field["type"].as_str().unwrap().split(" | ").any(|kind| kind == "null")
        };
        let declared = declared.map(|(key, field)| (key.as_str(), is_optional(field)));
        let compared = |(key, _): &(&str, bool)| !OPTIONAL_HERE.contains(key);
        assert_eq!(
            BTreeMap::from_iter(keys.into_iter().filter(compared)),
            BTreeMap::from_iter(declared.filter(compared)),
            "{event}"
        );
        for field in CHANNELS[event].fields.keys() {
            assert!(sdk["events"][event]["output"].get(field).is_some(), "{event} has no output `{field}`");
        }
    }
}

#[test]
fn each_event_offers_the_answers_that_it_accepts() {
    for (event, channels) in CHANNELS.iter() {
        let methods = ACCEPTED.iter().find(|(name, _)| name == event).map_or(&[][..], |(_, methods)| methods);
        let fields = [
            ("context", "additionalContext"),
            ("title", "sessionTitle"),
            ("watch", "watchPaths"),
            ("suppress", "suppressOriginalPrompt"),
            ("elicit", "action"),
        ];
        for (method, field) in fields {
            assert_eq!(methods.contains(&method), channels.fields.contains_key(field), "{event} {method}");
        }
        let decides_otherwise =
            ["permissionDecision", "action"].iter().any(|field| channels.fields.contains_key(*field));
        assert_eq!(methods.contains(&"block"), channels.block_reason.is_some() && !decides_otherwise, "{event}");
        assert_eq!(
            methods.contains(&"refuse"),
            channels.blocks.is_some() && channels.block_reason.is_none(),
            "{event}"
        );
        assert_eq!(
            (methods.contains(&"message"), methods.contains(&"stop")),
            (channels.system_message != Audience::Nobody, channels.stops),
            "{event}"
        );
    }
    assert!(CHANNELS.keys().eq(CATALOGUE.events.iter().map(|event| &event.name)));
}

#[test]
fn the_manual_has_the_table_of_channels() {
    let row = |(event, channels): (&String, &Channels)| {
        let to = |audience: Audience| audience.name().replace("the ", "");
        let exit_2 = format!("{} → {}", channels.blocks.as_deref().unwrap_or("no block"), to(channels.exit_2));
        let stdout = match channels.stdout {
            PlainText::Log => "",
            PlainText::Model => "model",
            PlainText::Summary => "the summary",
            PlainText::Path => "is the path",
        };
        let fields: Vec<_> = channels.fields.keys().map(|field| format!("`{field}`")).collect();
        let (block, stops) =
            (channels.block_reason.map(to).unwrap_or_default(), if channels.stops { "yes" } else { "" });
        format!(
            "| {event} | {exit_2} | {stdout} | {block} | {} | {stops} | {} |\n",
            to(channels.system_message),
            fields.join(", ")
        )
    };
    let head = "| Event | Exit 2 → who gets stderr | Plain stdout | `decision: block` → | `systemMessage` → | `continue: false` | `hookSpecificOutput` |\n|---|---|---|---|---|---|---|\n";
    crate::support::assert_in_manual(
        "library.md",
        "channels",
        &(head.to_owned() + &String::from_iter(CHANNELS.iter().map(row))),
    );
}

#[test]
fn the_manual_shows_the_example_guard() {
    let code = include_str!("../../assets/examples/guard.rs").split_once("\n\n").unwrap().1;
    crate::support::assert_in_manual("library.md", "guard", &format!("```rust\n{code}```\n"));
}
