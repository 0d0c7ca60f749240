//! Approvals, switches and the allow and deny lists for MCP servers.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use crate::inventory::scanned_item::ScannedItem;
use crate::settings::document::Node;
use crate::settings::switches::url_matches;
use crate::settings::{Scope, Settings, Source};
use crate::text::tool_name::ToolName;

/// What Claude Code connects to. There is no `Debug`, since it is not masked.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Endpoint {
    Command(Vec<String>),
    Url(String),
}

impl Endpoint {
    pub fn of(entry: &Value, plugin_root: Option<&Path>) -> Option<Self> {
        if let Some(url) = entry["url"].as_str() {
            return Some(Self::Url(url.to_owned()));
        }
        let root = plugin_root.map(Path::to_string_lossy).unwrap_or_default();
        let arguments = entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let words = [entry["command"].as_str()?].into_iter().chain(arguments);
        Some(Self::Command(words.map(|word| word.replace("${CLAUDE_PLUGIN_ROOT}", &root)).collect()))
    }

    /// The key under which an allow or deny list names this kind of endpoint.
    fn list_key(&self) -> &'static str {
        match self {
            Self::Command(_) => "serverCommand",
            Self::Url(_) => "serverUrl",
        }
    }

    fn is_listed(&self, entry: &Value) -> bool {
        match self {
            Self::Command(words) => entry[self.list_key()].as_array().is_some_and(|listed| listed == words),
            Self::Url(url) => entry[self.list_key()].as_str().is_some_and(|pattern| url_matches(pattern, url)),
        }
    }
}

fn names<'a>(lists: impl Iterator<Item = Node<'a>>) -> HashSet<String> {
    lists.flat_map(|list| list.items()).filter_map(|name| name.value.as_str()).map(ToolName::spell_server).collect()
}

/// A server of `.mcp.json` waits for the user's approval, and any server can be switched off in `/mcp`.
pub(super) fn apply_approvals(settings: &Settings, servers: &mut [ScannedItem]) {
    let in_state = |key| settings.workspace.project_state(key);
    let approvals = |key| settings.trusted_values(key).map(|(_, value)| value).chain(in_state(key));
    let approves_all = approvals("enableAllProjectMcpServers").next().is_some_and(|all| all.value == true);
    let approved = names(approvals("enabledMcpjsonServers"));
    let rejections = settings.values("disabledMcpjsonServers").map(|(_, list)| list);
    let rejected = names(rejections.chain(in_state("disabledMcpjsonServers")));
    let switched_off = names(in_state("disabledMcpServers").into_iter());

    for scanned in servers.iter_mut().filter(|scanned| scanned.item.is_active()) {
        let name = ToolName::spell_server(scanned.item.name());
        let needs_approval = scanned.item.scope() == Scope::Project;
        if needs_approval && rejected.contains(&name) {
            scanned.skip("disabled by `disabledMcpjsonServers`");
        } else if switched_off.contains(&name) && scanned.item.scope() != Scope::Managed {
            scanned.skip("disabled in /mcp");
        } else if needs_approval && !approves_all && !approved.contains(&name) {
            scanned.skip("unapproved: pending approval, though `claude -p` starts it");
        }
    }
}

pub(super) fn apply_lists(settings: &Settings, servers: &mut [ScannedItem], endpoints: &[Option<Endpoint>]) {
    let is_managed = |source: &Source| *source == Source::Managed;
    let managed_only =
        settings.values("allowManagedMcpServersOnly").any(|(source, lock)| is_managed(&source) && lock.value != false);
    let entries =
        |(source, list): (Source, Node<'_>)| Vec::from_iter(list.items().map(|entry| (source, entry.value.clone())));
    let denied: Vec<_> = settings.values("deniedMcpServers").flat_map(entries).collect();
    // An invalid list counts as an empty one in managed settings, and as none elsewhere.
    let binds = |(source, list): &(Source, Node<'_>)| is_managed(source) || !managed_only && list.value.is_array();
    let allowed =
        settings.values("allowedMcpServers").filter(binds).map(entries).reduce(|all, more| [all, more].concat());

    for (scanned, endpoint) in servers.iter_mut().zip(endpoints).filter(|(scanned, _)| scanned.item.is_active()) {
        let Some(endpoint) = endpoint else { continue };
        let is_managed_server = scanned.item.scope() == Scope::Managed;
        let is_named = |entry: &Value| entry["serverName"] == scanned.item.name();
        let mut denials = denied
            .iter()
            .filter(|(source, _)| !is_managed_server || !matches!(source, Source::Project | Source::Local));
        let is_denied = denials.any(|(_, entry)| is_named(entry) || endpoint.is_listed(entry));
        let is_allowed = allowed.as_ref().is_none_or(|allowed| {
            // If the list has any entry for this kind of endpoint, matching by name is no longer enough.
            let by_endpoint = allowed.iter().any(|(_, entry)| entry.get(endpoint.list_key()).is_some());
            allowed.iter().any(|(_, entry)| if by_endpoint { endpoint.is_listed(entry) } else { is_named(entry) })
        });
        if is_denied {
            scanned.skip("disabled by `deniedMcpServers`");
        } else if !is_allowed && !is_managed_server {
            scanned.skip("disabled: it is not in `allowedMcpServers`");
        }
    }
}
