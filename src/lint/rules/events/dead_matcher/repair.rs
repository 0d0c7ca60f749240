//! The matcher that a dead one was probably meant to be.

use crate::analysis::condition::{Condition, Operand};
use crate::hook::catalogue::{self, CATALOGUE};
use crate::lint::context::MatcherGroup;
use crate::settings::document::Edit;

pub(super) fn repair(group: &MatcherGroup<'_>) -> Option<Vec<Edit>> {
    let written = group.written?;
    if let Some(edits) = move_rule_to_if(group, written) {
        return Some(edits);
    }
    let names = written.split(['|', ',', ';', ' ']).filter(|name| !name.is_empty());
    let names: Vec<_> = names.map(|name| meant_by(name, group)).collect::<Option<_>>()?;
    // One pattern turns the whole matcher into a regular expression, in which a plain name would also match longer
    // names.
    let has_pattern = names.iter().any(|name| name.ends_with('*'));
    let meant = if has_pattern && names.len() > 1 { format!("^({})$", names.join("|")) } else { names.join("|") };
    (!meant.is_empty() && meant != written).then(|| vec![group.location.replace_with(meant)])
}

fn meant_by(name: &str, group: &MatcherGroup<'_>) -> Option<String> {
    let is_same = |known: &&str| known.eq_ignore_ascii_case(name);
    if !group.event.matches_tools() {
        return group.event.matcher.as_ref()?.values.iter().map(String::as_str).find(is_same).map(str::to_owned);
    }
    let mut tools = CATALOGUE.tool_names().chain(CATALOGUE.retired_tools.iter().map(String::as_str));
    let server = name.trim_end_matches('_');
    match tools.find(is_same) {
        Some(tool) => Some(tool.to_owned()),
        None if catalogue::is_mcp_tool_name(name) => Some(name.to_owned()),
        None => catalogue::is_mcp_tool_name(&format!("{server}__tool")).then(|| format!("{server}__.*")),
    }
}

fn move_rule_to_if(group: &MatcherGroup<'_>, written: &str) -> Option<Vec<Edit>> {
    let condition = Condition::parse(written);
    let is_one_rule = group.event.matches_tools()
        && written.ends_with(')')
        && matches!(condition.operand(), Operand::Command | Operand::Path(_))
        && condition
            .specifier
            .is_none_or(|specifier| !specifier.contains(['(', ')', '|', '{', '\\', '^']) && !specifier.contains(".*"));
    let handlers: Vec<_> = group.hooks[0].hook.group()?.get("hooks")?.items().collect();
    if !is_one_rule || handlers.iter().any(|handler| !handler.value.is_object() || handler.get("if").is_some()) {
        return None;
    }
    let rules = handlers
        .iter()
        .filter(|_| condition.specifier.is_some())
        .map(|handler| handler.location().append(Some("if"), written));
    Some(rules.chain([group.location.replace_with(condition.tool)]).collect())
}
