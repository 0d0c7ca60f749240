//! Adds one hook to the text of a settings file.

use std::path::Path;

use serde_json::json;

use super::Entry;
use crate::settings::document::{Node, edited};
use crate::settings::files::Json;

pub(super) fn with_entry(text: String, entry: &Entry) -> Result<String, String> {
    let document = Json::parse(Path::new(""), text.clone()).valid();
    let document = document.map_err(|fault| format!("line {}: {}", fault.location.line(), fault.message))?;
    let (root, group) = (document.root(), entry.group_of(std::slice::from_ref(entry)));
    let edit = match root.get("hooks").map(|events| (events.get(entry.event), events)) {
        None => root.location().append(Some("hooks"), json!({entry.event: [group]})),
        Some((_, events)) if !events.value.is_object() => return Err("`hooks` is not an object".to_owned()),
        Some((None, events)) => events.location().append(Some(entry.event), json!([group])),
        Some((Some(groups), _)) if !groups.value.is_array() => return Err(format!("`{}` is not a list", entry.event)),
        Some((Some(groups), _)) if groups.items().any(|group| holds(&group, entry)) => return Ok(text),
        Some((Some(groups), _)) => groups.location().append(None, group),
    };
    Ok(edited(&text, &[edit]))
}

fn holds(group: &Node<'_>, entry: &Entry) -> bool {
    group.text("matcher").unwrap_or_default() == entry.matcher
        && group.value["hooks"].as_array().is_some_and(|handlers| handlers.contains(&entry.handler))
}
