//! Realistic inputs, from `assets/hook-samples.json`.

use serde_json::{Value, json};

use super::catalogue::CATALOGUE;
use crate::text::tool_name::ToolName;

/// A realistic input for `event`, to test a hook with, or `None` if there is no such event. Nearly all are as
/// Claude Code sent them. On an event about a tool call, `tool` picks the tool; one with no sample gets an empty input.
///
/// ```
/// let payload = cch_top::hook::sample("PostToolUse", Some("Edit")).unwrap();
/// assert!(payload["tool_input"]["old_string"].is_string());
/// ```
pub fn sample(event: &str, tool: Option<&str>) -> Option<Value> {
    let samples: Value = serde_json::from_str(include_str!("../../assets/hook-samples.json")).ok()?;
    let mut payload = samples["common"].as_object()?.clone();
    payload.insert("hook_event_name".to_owned(), json!(event));
    payload.extend(samples["events"][event].as_object()?.clone());
    let mut payload = Value::from(payload);

    let is_batch = event == "PostToolBatch";
    let call = if is_batch { &mut payload["tool_calls"][0] } else { &mut payload };
    if let Some(tool) = tool
        && call.get("tool_name").is_some_and(|name| name != tool)
    {
        let recorded = &samples["tools"][CATALOGUE.current_tool_name(tool)];
        call["tool_name"] = json!(tool);
        call["tool_input"] = recorded.get("tool_input").cloned().unwrap_or(json!({}));
        // A batch keeps its own response, which is the text that the model sees.
        if event == "PostToolUse" {
            call["tool_response"] = recorded.get("tool_response").cloned().unwrap_or(json!({}));
        }
        if !is_batch && let Some((server, _)) = ToolName::new(tool).mcp_parts() {
            call["mcp_server"] = json!({"name": server, "source": "project"});
        }
    }
    Some(payload)
}
