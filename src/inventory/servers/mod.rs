//! MCP servers, from every place that can define one.

mod policy;

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::plugins::Plugin;
use super::scanner::{Found, Owner, Scan, incomplete, malformed, shadow};
use super::{FACTS, Health, Item};
use crate::SettingSource;
use crate::hook::shape::{Defect, Shape};
use crate::settings::document::Node;
use crate::settings::format::Format;
use crate::settings::{Scope, Source};
use crate::text::{self, secret};
use policy::Endpoint;

const DOES_NOT_LOAD: &str = "the server does not load";

struct Server {
    found: Found,
    endpoint: Option<Endpoint>,
}

impl Scan<'_> {
    pub(super) fn servers(&mut self, plugins: &[Plugin]) -> Vec<Found> {
        let (places, settings) = (self.places, self.settings);
        let exclusive = places.managed_dir().join("managed-mcp.json");
        let mut servers = self.servers_in_file(&exclusive, Owner::Scope(Scope::Managed));
        for (_, entries) in settings.values("managedMcpServers").filter(|(source, _)| *source == Source::Managed) {
            servers.extend(read_entries(&entries, Owner::Scope(Scope::Managed)));
        }
        if let Some(entries) =
            settings.workspace.project_state("mcpServers").filter(|_| places.loads(SettingSource::Local))
        {
            servers.extend(read_entries(&entries, Owner::Scope(Scope::Local)));
        }
        for folder in places.project().ancestors().filter(|_| places.loads(SettingSource::Project)) {
            servers.extend(self.servers_in_file(&folder.join(".mcp.json"), Owner::Scope(Scope::Project)));
        }
        if let Some(entries) =
            settings.workspace.state().get("mcpServers").filter(|_| places.loads(SettingSource::User))
        {
            servers.extend(read_entries(&entries, Owner::Scope(Scope::User)));
        }
        for plugin in plugins {
            servers.extend(self.servers_of(plugin));
        }
        for (source, entries) in settings.values("mcpServers") {
            servers.extend(entries.members().map(|(name, entry)| misplaced_server(name, &entry, source.scope())));
        }

        let (mut found, endpoints): (Vec<_>, Vec<_>) =
            servers.into_iter().map(|server| (server.found, server.endpoint)).unzip();
        if exclusive.exists() {
            let others = found.iter_mut().filter(|found| found.item.scope() != Scope::Managed);
            others.for_each(|found| found.set_aside("disabled: managed-mcp.json allows only its own servers"));
        }
        self.apply_lock("mcp", &mut found);
        policy::apply_approvals(settings, &mut found);
        shadow(&mut found);
        policy::apply_lists(settings, &mut found, &endpoints);
        shadow_by_endpoint(&mut found, &endpoints);
        found
    }

    fn servers_of(&mut self, plugin: &Plugin) -> Vec<Server> {
        let owner = Owner::Plugin(plugin);
        let standard = plugin.root.join(".mcp.json");
        let mut servers = Vec::new();
        for declaration in plugin.declarations("mcpServers") {
            match plugin.path_of(&declaration) {
                Some(path) if path != standard && path.extension().is_some_and(|end| end == "json") => {
                    servers.extend(self.servers_in_file(&path, owner));
                }
                _ => servers.extend(read_entries(&declaration, owner)),
            }
        }
        servers.extend(self.servers_in_file(&standard, owner));
        servers
    }

    fn servers_in_file(&mut self, path: &Path, owner: Owner<'_>) -> Vec<Server> {
        let format = if matches!(owner, Owner::Plugin(_)) { Format::PluginData } else { Format::Servers };
        let Some(json) = self.files.json(path, format) else { return Vec::new() };
        let root = json.document.root();
        let wrapped = root.get("mcpServers");
        let fault = json.fault.clone().or_else(|| match (&wrapped, owner) {
            (Some(entries), _) => {
                (!entries.value.is_object()).then(|| malformed(entries.location(), "`mcpServers` must be an object"))
            }
            // A plugin may leave the wrapper out.
            (None, Owner::Plugin(_)) if root.members().any(|(_, entry)| names_server(&entry)) => None,
            (None, _) => root.members().next().map(|_| malformed(root.location(), "the file has no `mcpServers`")),
        });
        let mut servers = read_entries(&wrapped.unwrap_or(root), owner);
        if let Some(fault) = fault {
            servers.retain(|server| server.endpoint.is_some());
            servers.iter_mut().for_each(|server| server.found.set_aside(&format!("malformed: {}", fault.message)));
            if !matches!(owner, Owner::Plugin(Plugin { is_active: false, .. })) {
                self.problems.push(fault.with_consequence("none of its servers load"));
            }
        }
        servers
    }
}

fn names_server(entry: &Node<'_>) -> bool {
    ["command", "url", "type"].iter().any(|key| entry.get(key).is_some())
}

fn read_entries(entries: &Node<'_>, owner: Owner<'_>) -> Vec<Server> {
    let read = |(name, entry): (&str, Node<'_>)| {
        let location = entry.location();
        let (mut found, root) = match owner {
            Owner::Scope(scope) => (Found::new(Item::new(name, scope, Some(location.file()))), None),
            Owner::Plugin(plugin) => {
                (plugin.part(format!("plugin:{}:{name}", plugin.name), location.file()), Some(&*plugin.root))
            }
        };
        found.item.health = Some(Health::Unknown);
        found.item.config = entry.value.is_object().then(|| secret::mask_json(entry.value));
        let subject = format!("the server `{}`", text::excerpt(name, 40));
        if let Err(defect) = validate(entry.value) {
            found.reject(malformed(entry.nearest(&defect.path).location(), defect.describe(&subject)), DOES_NOT_LOAD);
        } else if FACTS.reserved_servers.iter().any(|reserved| reserved == found.item.name()) {
            found.reject(malformed(entry.key_location(), format!("{subject} has a reserved name")), DOES_NOT_LOAD);
        }
        Server { found: found.owned_by(owner), endpoint: Endpoint::of(entry.value, root) }
    };
    entries.members().map(read).collect()
}

fn misplaced_server(name: &str, entry: &Node<'_>, scope: Scope) -> Server {
    let mut found = Found::new(Item::new(name, scope, Some(entry.location().file())));
    found.item.health = Some(Health::Unknown);
    found.reject(incomplete(entry.key_location(), "`mcpServers` is not read from a settings file"), DOES_NOT_LOAD);
    Server { found, endpoint: None }
}

fn validate(entry: &Value) -> Result<(), Defect> {
    Shape::Object.check(entry)?;
    let transport = match entry.get("type") {
        None if entry.get("url").is_some() && entry.get("command").is_none() => {
            return Err(Defect::new("has a `url` but no `type`"));
        }
        None => "stdio",
        Some(written) => {
            let names = FACTS.transports.keys().chain(FACTS.transport_aliases.keys()).cloned().collect();
            Shape::OneOf(names).check_member("type", written)?;
            written.as_str().unwrap_or_default()
        }
    };
    FACTS.transports[FACTS.transport_aliases.get(transport).map_or(transport, String::as_str)].check(entry)
}

/// A plugin's server gives way to an earlier one with the same URL or command.
fn shadow_by_endpoint(servers: &mut [Found], endpoints: &[Option<Endpoint>]) {
    let mut first = HashMap::new();
    for (found, endpoint) in servers.iter_mut().zip(endpoints).filter(|(found, _)| found.item.is_active()) {
        let name = first.entry(endpoint).or_insert_with(|| found.item.name().to_owned());
        if found.item.scope() == Scope::Plugin && name != found.item.name() {
            found.set_aside(&format!("shadowed by `{}`, which is the same server", text::excerpt(name, 60)));
        }
    }
}
