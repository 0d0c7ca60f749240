//! Adds one hook to the text of a settings file.

use std::path::Path;

use serde_json::json;

use super::hook_spec::HookSpec;
use crate::settings::document::{Node, apply_edits};
use crate::settings::files::JsonFile;

pub(super) fn with_hook(text: String, hook: &HookSpec) -> Result<String, String> {
    let document = JsonFile::parse(Path::new(""), text.clone()).valid();
    let document = document.map_err(|error| format!("line {}: {}", error.location.line(), error.message))?;
    let (root, group) = (document.root(), hook.group_of(std::slice::from_ref(hook)));
    let edit = match root.get("hooks").map(|events| (events.get(hook.event), events)) {
        None => root.location().append(Some("hooks"), json!({hook.event: [group]})),
        Some((_, events)) if !events.value.is_object() => return Err("`hooks` is not an object".to_owned()),
        Some((None, events)) => events.location().append(Some(hook.event), json!([group])),
        Some((Some(groups), _)) if !groups.value.is_array() => return Err(format!("`{}` is not a list", hook.event)),
        Some((Some(groups), _)) if groups.items().any(|group| holds(&group, hook)) => return Ok(text),
        Some((Some(groups), _)) => groups.location().append(None, group),
    };
    Ok(apply_edits(&text, &[edit]))
}

fn holds(group: &Node<'_>, hook: &HookSpec) -> bool {
    group.text("matcher").unwrap_or_default() == hook.matcher
        && group.value["hooks"].as_array().is_some_and(|handlers| handlers.contains(&hook.handler))
}
