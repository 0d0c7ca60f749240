//! MCP servers, from every place that can define one.

mod policy;

use std::collections::HashMap;
use std::path::Path;

use super::owner::Owner;
use super::plugins::Plugin;
use super::scanned_item::{ScannedItem, incomplete, malformed, shadow, wrong_shape};
use super::scanner::InventoryScanner;
use super::{FACTS, Health, Item};
use crate::SettingSource;
use crate::hook::shape::Shape;
use crate::settings::detail::ProblemDetail;
use crate::settings::document::Node;
use crate::settings::format::FileFormat;
use crate::settings::problem::LoadError;
use crate::settings::{Scope, Source};
use crate::text::{self, secret};
use policy::Endpoint;

const DOES_NOT_LOAD: &str = "the server does not load";

struct Server {
    scanned: ScannedItem,
    endpoint: Option<Endpoint>,
}

impl InventoryScanner<'_> {
    pub(super) fn servers(&mut self, plugins: &[Plugin]) -> Vec<ScannedItem> {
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
            for (name, entry) in entries.members() {
                let error = incomplete(entry.key_location(), "`mcpServers` is not read from a settings file");
                servers.push(misplaced_server(name, source.scope(), error.with_detail(ProblemDetail::MisplacedServer)));
            }
        }
        if places.loads(SettingSource::Project) {
            let unread = self.servers_in_unread_files(&servers);
            servers.extend(unread);
        }

        let (mut scanned, endpoints): (Vec<_>, Vec<_>) =
            servers.into_iter().map(|server| (server.scanned, server.endpoint)).unzip();
        if exclusive.exists() {
            let others = scanned.iter_mut().filter(|scanned| scanned.item.scope() != Scope::Managed);
            for other in others {
                other.skip("disabled: managed-mcp.json allows only its own servers");
            }
        }
        self.apply_lock("mcp", &mut scanned);
        policy::apply_approvals(settings, &mut scanned);
        shadow(&mut scanned);
        policy::apply_lists(settings, &mut scanned, &endpoints);
        shadow_by_endpoint(&mut scanned, &endpoints);
        scanned
    }

    /// The servers that only a file in `.claude/` defines. Such a file is read only if `--mcp-config` names it.
    fn servers_in_unread_files(&mut self, known: &[Server]) -> Vec<Server> {
        const HELP: &str = "move it to .mcp.json in the project's own folder, unless `--mcp-config` names this file";
        let folder = self.places.project().join(".claude");
        // A plugin may have its root there.
        if folder.join(".claude-plugin").exists() {
            return Vec::new();
        }
        let mut servers = Vec::new();
        for name in ["mcp.json", ".mcp.json"] {
            let Some(json) = self.files.json(&folder.join(name), FileFormat::Servers) else { continue };
            let Some(entries) = json.document.root().get("mcpServers") else { continue };
            let is_known = |name: &str| known.iter().any(|server| server.scanned.item.name() == name);
            for (name, entry) in entries.members().filter(|(name, _)| !is_known(name)) {
                let error = incomplete(entry.key_location(), "Claude Code reads no servers from this file");
                servers.push(misplaced_server(
                    name,
                    Scope::Project,
                    error.with_detail(ProblemDetail::MaybeDeliberate(HELP)),
                ));
            }
        }
        servers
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
        let format = if matches!(owner, Owner::Plugin(_)) { FileFormat::PluginData } else { FileFormat::Servers };
        let Some(json) = self.files.json(path, format) else { return Vec::new() };
        let root = json.document.root();
        let wrapped = root.get("mcpServers");
        let error = json.error.clone().or_else(|| match (&wrapped, owner) {
            (Some(entries), _) => {
                (!entries.value.is_object()).then(|| malformed(entries.location(), "`mcpServers` must be an object"))
            }
            // A plugin may list its servers at the top level, without `mcpServers`.
            (None, Owner::Plugin(_)) if root.members().any(|(_, entry)| names_server(&entry)) => None,
            (None, _) => root.members().next().map(|_| {
                malformed(root.location(), "the file has no `mcpServers`").with_detail(ProblemDetail::MissingServerList)
            }),
        });
        let mut servers = read_entries(&wrapped.unwrap_or(root), owner);
        if let Some(error) = error {
            servers.retain(|server| server.endpoint.is_some());
            for server in &mut servers {
                server.scanned.skip(&format!("malformed: {}", error.message));
            }
            if !matches!(owner, Owner::Plugin(Plugin { is_active: false, .. })) {
                self.problems.push(error.with_consequence("none of its servers load"));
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
        let (mut scanned, root) = match owner {
            Owner::Scope(scope) => (ScannedItem::new(Item::new(name, scope, Some(location.file()))), None),
            Owner::Plugin(plugin) => {
                (plugin.part(format!("plugin:{}:{name}", plugin.name), location.file()), Some(&*plugin.root))
            }
        };
        scanned.item.health = Some(Health::Unknown);
        scanned.item.config = entry.value.is_object().then(|| secret::mask_json(entry.value));
        let subject = format!("the server `{}`", text::excerpt(name, 40));
        if let Err(error) = validate(&entry, &subject) {
            scanned.reject(error, DOES_NOT_LOAD);
        } else if FACTS.reserved_servers.iter().any(|reserved| reserved == scanned.item.name()) {
            scanned.reject(malformed(entry.key_location(), format!("{subject} has a reserved name")), DOES_NOT_LOAD);
        }
        Server { scanned: scanned.owned_by(owner), endpoint: Endpoint::of(entry.value, root) }
    };
    entries.members().map(read).collect()
}

fn misplaced_server(name: &str, scope: Scope, error: LoadError) -> Server {
    let mut scanned = ScannedItem::new(Item::new(name, scope, Some(error.location.file())));
    scanned.item.health = Some(Health::Unknown);
    scanned.reject(error, DOES_NOT_LOAD);
    Server { scanned, endpoint: None }
}

/// `subject` is what a message calls the server.
fn validate(entry: &Node<'_>, subject: &str) -> Result<(), LoadError> {
    let to_error = |defect| wrong_shape(entry, &defect, subject);
    Shape::Object.check(entry.value).map_err(to_error)?;
    let transport = match entry.value.get("type") {
        None if entry.get("url").is_some() && entry.get("command").is_none() => {
            let error = malformed(entry.location(), format!("{subject} has a `url` but no `type`"));
            return Err(error.with_detail(ProblemDetail::MissingTransport));
        }
        None => "stdio",
        Some(written) => {
            let names = FACTS.transports.keys().chain(FACTS.transport_aliases.keys()).cloned().collect();
            Shape::OneOf(names).check_member("type", written).map_err(to_error)?;
            written.as_str().unwrap_or_default()
        }
    };
    let transport = FACTS.transport_aliases.get(transport).map_or(transport, String::as_str);
    FACTS.transports[transport].check(entry.value).map_err(to_error)
}

/// A plugin's server is shadowed by an earlier one with the same URL or command.
fn shadow_by_endpoint(servers: &mut [ScannedItem], endpoints: &[Option<Endpoint>]) {
    let mut first = HashMap::new();
    for (scanned, endpoint) in servers.iter_mut().zip(endpoints).filter(|(scanned, _)| scanned.item.is_active()) {
        let name = first.entry(endpoint).or_insert_with(|| scanned.item.name().to_owned());
        if scanned.item.scope() == Scope::Plugin && name != scanned.item.name() {
            scanned.skip(&format!("shadowed by `{}`, which is the same server", text::excerpt(name, 60)));
        }
    }
}
