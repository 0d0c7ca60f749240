//! Plugins: which there are, which are enabled, and where their files are.

mod contents;
mod registry;
mod standalone;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(super) use contents::Plugin;

use super::scanner::{Found, Scan, file_name, incomplete, whereabouts};
use super::{FACTS, Item};
use crate::settings::hook::Cause;
use crate::settings::workspace::Trust;
use crate::settings::{Location, Scope, Source};
use crate::text;
use contents::MANIFEST;
use registry::Registry;

const SKILLS_DIR: &str = "@skills-dir";
const BUILT_IN: &str = "@builtin";

/// What the settings say about a plugin.
#[derive(Clone, Copy)]
struct Choice {
    source: Source,
    is_enabled: bool,
}

impl Scan<'_> {
    /// Every plugin, and those among them whose files could be found.
    pub(super) fn plugins(&mut self) -> (Vec<Found>, Vec<Plugin>) {
        let registry = Registry::load(self);
        let mut ids = registry.installed_ids();
        let named = self.settings.values("enabledPlugins").flat_map(|(_, choices)| choices.members());
        ids.extend(named.filter(|(_, choice)| choice.value == true).map(|(id, _)| id.to_owned()));
        ids.retain(|id| ![SKILLS_DIR, BUILT_IN, "@inline", "@synced"].iter().any(|origin| id.ends_with(origin)));
        ids.sort_by_cached_key(|id| self.choice(id).is_none_or(|choice| choice.source != Source::Managed));

        let mut all: Vec<_> = ids.iter().map(|id| self.marketplace_plugin(id, &registry)).collect();
        for scope in [Scope::User, Scope::Project] {
            // Unlike its skills, a project's plugins are only taken from the folder that the session starts in.
            let start = self.places.project().join(".claude");
            for home in self.homes(scope).into_iter().filter(|home| scope == Scope::User || *home == start) {
                for folder in self.list(&home.join("skills")) {
                    all.extend(
                        self.files.exists(&folder.join(MANIFEST)).then(|| self.skills_folder_plugin(&folder, scope)),
                    );
                }
            }
        }
        if self.places.subject().is_some() {
            all.extend(self.standalone_plugins(self.places.project()));
        }
        for name in &FACTS.built_in_plugins {
            let mut found = Found::new(Item::new(format!("{name}{BUILT_IN}"), Scope::Builtin, None));
            self.apply_choice(&mut found);
            all.push((found, None));
        }

        let mut winners = HashMap::new();
        for (found, plugin) in &mut all {
            let Some(plugin) = plugin else { continue };
            if found.item.is_active() {
                match winners.get(&plugin.name) {
                    Some(winner) => found.set_aside(&format!("shadowed by {winner}")),
                    None => drop(winners.insert(plugin.name.clone(), whereabouts(&found.item))),
                }
            }
            plugin.is_active = found.item.is_active();
        }
        let (found, plugins): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        (found, plugins.into_iter().flatten().collect())
    }

    fn choice(&self, id: &str) -> Option<Choice> {
        let mut choices = self.settings.values("enabledPlugins");
        choices.find_map(|(source, choices)| Some(Choice { source, is_enabled: choices.value.get(id)? == true }))
    }

    fn apply_choice(&self, found: &mut Found) {
        if let Some(Choice { source, is_enabled: false }) = self.choice(found.item.name()) {
            found.set_aside(&format!("disabled in {} settings", source.as_str()));
        }
    }

    fn marketplace_plugin(&mut self, id: &str, registry: &Registry) -> (Found, Option<Plugin>) {
        let choice = self.choice(id);
        let install = registry.install(id, self);
        let enabling_scope = choice.map(|choice| choice.source.scope());
        let scope = install.as_ref().map(|install| install.scope).or(enabling_scope).unwrap_or(Scope::User);
        let mut found = Found::new(Item::new(id, scope, None));
        found.item.version = install.as_ref().and_then(|install| install.version.clone());

        let listing = registry.listing(id);
        let in_place = listing.as_ref().ok().and_then(|listing| listing.folder.clone());
        found.item.path = in_place.or_else(|| install.as_ref()?.folder.clone());
        let mut plugin = None;
        match (found.item.path.clone(), listing) {
            (_, Err(fault)) => found.reject_missing(fault.location, fault.message),
            (None, _) => found.item.deactivate(registry.why_not_installed(id)),
            (Some(root), Ok(listing)) if !self.files.exists(&root) => {
                let location = listing.entry.or(install.map(|install| install.location));
                let message = format!("the folder of the plugin {} does not exist", text::excerpt(id, 60));
                found.reject_missing(location.unwrap_or_else(|| Location::of_file(&root)), message);
            }
            (Some(root), Ok(listing)) => {
                let name = id.rsplit_once('@').map_or(id, |(name, _)| name);
                let (mut opened, faults) = Plugin::open(name, &root, listing.entry, self.files);
                (opened.id, opened.scope) = (id.to_owned(), enabling_scope.unwrap_or(scope));
                opened.describe(&mut found, faults, self.files);
                plugin = Some(opened);
            }
        }
        self.apply_choice(&mut found);
        if choice.is_none() {
            found.set_aside("disabled: no settings that apply here enable it");
        }
        (found, plugin)
    }

    fn skills_folder_plugin(&mut self, root: &Path, scope: Scope) -> (Found, Option<Plugin>) {
        let (mut plugin, faults) = Plugin::open(&file_name(root), root, None, self.files);
        (plugin.id, plugin.scope) = (format!("{}{SKILLS_DIR}", plugin.name), scope);
        if self.choice(&plugin.id).is_some_and(|choice| choice.source == Source::Managed) {
            plugin.scope = Scope::Managed;
        }
        let mut found = Found::new(Item::new(&plugin.id, scope, Some(root)));
        plugin.describe(&mut found, faults, self.files);

        self.apply_choice(&mut found);
        if let Some(lock) = self.settings.plugin_only_lock(|_| true).filter(|_| found.item.is_active()) {
            let reason = "`strictPluginOnlyCustomization` keeps plugins in a skills folder from loading";
            let mut hooks = std::mem::take(&mut found.hooks);
            hooks.iter_mut().for_each(|hook| hook.deactivate(Cause::Switch(lock.clone()), reason));
            found.set_aside("disabled by `strictPluginOnlyCustomization` in managed settings");
            found.hooks = hooks;
        }
        if scope == Scope::Project && self.settings.workspace.trust < Trust::Accepted {
            found.await_trust();
        }
        let is_off_by_default = plugin.declarations("defaultEnabled").any(|default| default.value == false);
        if is_off_by_default && self.choice(&plugin.id).is_none() {
            found.set_aside("disabled by default");
        }
        (found, Some(plugin))
    }
}

impl Found {
    fn reject_missing(&mut self, location: Location, message: String) {
        self.item.deactivate(&format!("missing: {message}"));
        self.report(incomplete(location, message), "the plugin does not load");
    }

    fn await_trust(&mut self) {
        let reason = "the project is not trusted yet";
        self.item.deactivate(&format!("unapproved: {reason}"));
        self.hooks.iter_mut().for_each(|hook| hook.deactivate(Cause::Untrusted, reason));
    }
}

/// `relative` below `root`, unless it leads out of it.
fn inside(root: &Path, relative: &str) -> Option<PathBuf> {
    let path = Path::new(relative);
    let stays = path.is_relative() && !path.components().any(|part| part == std::path::Component::ParentDir);
    stays.then(|| root.join(path).components().collect())
}
