//! Realistic inputs, from `assets/hook-samples.json`.

use serde_json::{Value, json};

use super::wire::Object;

/// A realistic input for `event`, to test a hook with, or `None` if there is no such event. Nearly all are as the real
/// client sent them. On an event about a tool call, `tool` picks the tool; one with no sample gets an empty input.
///
/// ```
/// let payload = cch_top::hook::sample("PostToolUse", Some("Edit")).unwrap();
/// assert!(payload["tool_input"]["old_string"].is_string());
/// ```
pub fn sample(event: &str, tool: Option<&str>) -> Option<Value> {
    let samples: Value = serde_json::from_str(include_str!("../../assets/hook-samples.json")).ok()?;
    let named = [("hook_event_name".to_owned(), json!(event))];
    let fields = samples["common"]
        .as_object()?
        .clone()
        .into_iter()
        .chain(named)
        .chain(samples["events"][event].as_object()?.clone());
    let mut payload = Value::from(Object::from_iter(fields));
    let call = if event == "PostToolBatch" { &mut payload["tool_calls"][0] } else { &mut payload };
    if let (Some(tool), Some(call)) = (
        tool,
        call.as_object_mut().filter(|call| call.get("tool_name").is_some_and(|name| name != tool.unwrap_or_default())),
    ) {
        let recorded =
            &samples["tools"][super::catalogue::CATALOGUE.tool_aliases.get(tool).map_or(tool, String::as_str)];
        call["tool_name"] = json!(tool);
        call["tool_input"] = recorded.get("tool_input").cloned().unwrap_or(json!({}));
        // A batch has what the model sees, which is text.
        if event == "PostToolUse" {
            call["tool_response"] = recorded.get("tool_response").cloned().unwrap_or(json!({}));
        }
        if let Some((server, _)) =
            tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")).filter(|_| event != "PostToolBatch")
        {
            call.insert("mcp_server".to_owned(), json!({"name": server, "source": "project"}));
        }
    }
    Some(payload)
}
