//! Plugins: which there are, which are enabled, and where their files are.

mod contents;
mod dependencies;
mod inline;
mod manifest;
mod policy;
mod registry;
mod standalone;

use std::collections::HashMap;
use std::path::Path;

pub(super) use contents::Plugin;
use indexmap::{IndexMap, IndexSet};

use super::scanned_item::{ScannedItem, incomplete, scope_and_path};
use super::scanner::{InventoryScanner, file_name};
use super::{FACTS, Item};
use crate::settings::detail::ProblemDetail;
use crate::settings::hook::Cause;
use crate::settings::problem::{LoadError, ProblemKind};
use crate::settings::workspace::Trust;
use crate::settings::{Location, Scope, Source};
use crate::text;
use contents::{DOES_NOT_LOAD, MANIFEST, SKILLS_DIR};
use registry::Registry;

const BUILT_IN: &str = "@builtin";
const INLINE: &str = "@inline";

/// A plugin's entry in `enabledPlugins`, from the settings with the highest precedence.
#[derive(Clone, Copy)]
struct EnabledSetting {
    source: Source,
    is_enabled: bool,
}

impl InventoryScanner<'_> {
    /// Every plugin, and those among them whose files could be found.
    pub(super) fn plugins(&mut self) -> (Vec<ScannedItem>, Vec<Plugin>) {
        let registry = Registry::load(self);
        let mut written_ids = registry.installed_ids();
        let named = self.settings.values("enabledPlugins").flat_map(|(_, choices)| choices.members());
        written_ids.extend(named.filter(|(_, choice)| choice.value == true).map(|(id, _)| id.to_owned()));
        written_ids.retain(|id| ![SKILLS_DIR, BUILT_IN, INLINE, "@synced"].iter().any(|origin| id.ends_with(origin)));
        // Each plugin has its present id, and then those that it had before it was renamed.
        let mut ids = IndexMap::<String, IndexSet<String>>::new();
        for written in written_ids {
            let id = registry.current_id(&written);
            ids.entry(id.clone()).or_insert_with(|| IndexSet::from([id])).insert(written);
        }
        let is_managed =
            |ids: &&IndexSet<String>| self.choice_among(ids).is_some_and(|it| it.source == Source::Managed);
        let (managed, others): (Vec<_>, Vec<_>) = ids.values().partition(is_managed);

        // Of plugins with the same name, the first in this order is used.
        let mut all: Vec<_> = managed.into_iter().map(|ids| self.marketplace_plugin(ids, &registry)).collect();
        for folder in self.inline_plugin_folders() {
            all.push(self.inline_plugin(&folder));
        }
        all.extend(others.into_iter().map(|ids| self.marketplace_plugin(ids, &registry)));
        for scope in [Scope::User, Scope::Project] {
            // Unlike its skills, a project's plugins are only taken from the folder that the session starts in.
            let start = self.places.project().join(".claude");
            for home in self.claude_folders(scope).into_iter().filter(|home| scope == Scope::User || *home == start) {
                for folder in self.list(&home.join("skills")) {
                    all.extend(
                        self.files.exists(&folder.join(MANIFEST)).then(|| self.skills_folder_plugin(&folder, scope)),
                    );
                }
            }
        }
        if self.places.subject().is_some() && self.places.config_dir() != self.places.project() {
            all.extend(self.standalone_plugins(self.places.project()));
        }
        for name in &FACTS.built_in_plugins {
            let mut scanned = ScannedItem::new(Item::new(format!("{name}{BUILT_IN}"), Scope::Builtin, None));
            scanned.skip_if_disabled(self.choice(scanned.item.name()));
            all.push((scanned, None));
        }

        let mut winners = HashMap::new();
        for (scanned, plugin) in &mut all {
            let Some(plugin) = plugin else { continue };
            if scanned.item.is_active() {
                match winners.get(&plugin.name) {
                    Some(winner) => scanned.skip(&format!("shadowed by {winner}")),
                    None => {
                        winners.insert(plugin.name.clone(), scope_and_path(&scanned.item));
                    }
                }
            }
        }
        // A plugin that is checked on its own gets its dependencies where it is installed.
        if self.places.subject().is_none() {
            dependencies::refuse_unmet(&mut all);
        }
        let (mut items, mut plugins) = (Vec::new(), Vec::new());
        for (scanned, plugin) in all {
            plugins.extend(plugin.map(|mut plugin| {
                plugin.is_active = scanned.item.is_active();
                plugin
            }));
            items.push(scanned);
        }
        (items, plugins)
    }

    fn choice(&self, id: &str) -> Option<EnabledSetting> {
        let mut choices = self.settings.values("enabledPlugins");
        choices
            .find_map(|(source, choices)| Some(EnabledSetting { source, is_enabled: choices.value.get(id)? == true }))
    }

    fn choice_among(&self, ids: &IndexSet<String>) -> Option<EnabledSetting> {
        ids.iter().find_map(|id| self.choice(id))
    }

    /// `ids` are the plugin's present id, and then its earlier ones.
    fn marketplace_plugin(&mut self, ids: &IndexSet<String>, registry: &Registry) -> (ScannedItem, Option<Plugin>) {
        let (id, choice) = (ids[0].as_str(), self.choice_among(ids));
        let install = ids.iter().find_map(|id| registry.install(id, self));
        let enabling_scope = choice.map(|choice| choice.source.scope());
        let scope = install.as_ref().map(|install| install.scope).or(enabling_scope).unwrap_or(Scope::User);
        let mut scanned = ScannedItem::new(Item::new(id, scope, None));
        scanned.item.version = install.as_ref().and_then(|install| install.version.clone());

        let listing = registry.listing(id);
        let in_place = listing.as_ref().ok().and_then(|listing| listing.folder.clone());
        scanned.item.path = in_place.or_else(|| install.as_ref()?.folder.clone());
        let mut plugin = None;
        match (scanned.item.path.clone(), listing) {
            (_, Err(error)) => scanned.reject_missing(error),
            (None, _) => scanned.item.deactivate(registry.why_not_installed(id)),
            (Some(root), Ok(listing)) if !self.files.exists(&root) => {
                let location = listing.entry.or(install.map(|install| install.location));
                let message = format!("the folder of the plugin {} does not exist", text::excerpt(id, 60));
                let error = incomplete(location.unwrap_or_else(|| Location::of_file(&root)), message);
                scanned.reject_missing(error.with_detail(ProblemDetail::MissingFile));
            }
            (Some(root), Ok(listing)) => {
                let name = id.rsplit_once('@').map_or(id, |(name, _)| name);
                let (mut opened, manifest_error) = Plugin::open(name, &root, listing.entry, self.files);
                opened.id = id.to_owned();
                opened.scope = enabling_scope.unwrap_or(scope);
                opened.describe(&mut scanned, manifest_error, self.files);
                plugin = Some(opened);
            }
        }
        if registry.is_damaged {
            scanned.skip("missing: Claude Code cannot read known_marketplaces.json");
        } else if let Some((key, location)) = registry.ban(id) {
            scanned.skip(&format!("disabled by `{key}` in managed settings"));
            let message = format!("`{key}` forbids the marketplace of the plugin {}", text::excerpt(id, 60));
            let help = "uninstall the plugin, or ask your administrator to allow its marketplace";
            scanned.report(incomplete(location.clone(), message).with_help(help), DOES_NOT_LOAD);
        }
        scanned.skip_if_disabled(choice);
        if choice.is_none() {
            scanned.skip("disabled: no settings that apply here enable it");
        }
        (scanned, plugin)
    }

    fn inline_plugin(&mut self, root: &Path) -> (ScannedItem, Option<Plugin>) {
        let (mut plugin, manifest_error) = Plugin::open(&file_name(root), root, None, self.files);
        plugin.id = format!("{}{INLINE}", plugin.name);
        let mut scanned = ScannedItem::new(Item::new(&plugin.id, Scope::User, Some(root)));
        plugin.describe(&mut scanned, manifest_error, self.files);
        scanned.skip_if_disabled(self.choice(&plugin.id));
        (scanned, Some(plugin))
    }

    fn skills_folder_plugin(&mut self, root: &Path, scope: Scope) -> (ScannedItem, Option<Plugin>) {
        let (mut plugin, manifest_error) = Plugin::open(&file_name(root), root, None, self.files);
        plugin.id = format!("{}{SKILLS_DIR}", plugin.name);
        plugin.scope = scope;
        if self.choice(&plugin.id).is_some_and(|choice| choice.source == Source::Managed) {
            plugin.scope = Scope::Managed;
        }
        let mut scanned = ScannedItem::new(Item::new(&plugin.id, scope, Some(root)));
        plugin.describe(&mut scanned, manifest_error, self.files);

        scanned.skip_if_disabled(self.choice(&plugin.id));
        if let Some(lock) = self.settings.plugin_only_lock(|_| true).filter(|_| scanned.item.is_active()) {
            let reason = "`strictPluginOnlyCustomization` keeps plugins in a skills folder from loading";
            scanned.deactivate_hooks(&Cause::Switch(lock), reason);
            // `skip` would overwrite the hooks' cause, which lint needs in order to point at the lock.
            let hooks = std::mem::take(&mut scanned.hooks);
            scanned.skip("disabled by `strictPluginOnlyCustomization` in managed settings");
            scanned.hooks = hooks;
        }
        if scope == Scope::Project && self.settings.workspace.trust < Trust::Accepted {
            scanned.await_trust();
        }
        let is_off_by_default = plugin.declarations("defaultEnabled").any(|default| default.value == false);
        if is_off_by_default && self.choice(&plugin.id).is_none() {
            scanned.skip("disabled by default");
        }
        (scanned, Some(plugin))
    }
}

impl ScannedItem {
    fn skip_if_disabled(&mut self, choice: Option<EnabledSetting>) {
        if let Some(EnabledSetting { source, is_enabled: false }) = choice {
            self.skip(&format!("disabled in {} settings", source.as_str()));
        }
    }

    fn reject_missing(&mut self, error: LoadError) {
        self.item.deactivate(&format!("missing: {}", error.message));
        self.report(LoadError { kind: ProblemKind::IncompleteItem, ..error }, DOES_NOT_LOAD);
    }

    fn await_trust(&mut self) {
        let reason = "the project is not trusted yet";
        self.item.deactivate(&format!("unapproved: {reason}"));
        self.deactivate_hooks(&Cause::Untrusted, reason);
    }
}
