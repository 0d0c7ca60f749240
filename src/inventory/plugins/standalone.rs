//! The plugins of a folder that is checked on its own: the folder itself, and those that its marketplace lists.

use std::path::Path;

use super::Plugin;
use super::contents::MANIFEST;
use super::registry::{CATALOGUE, folder_of};
use crate::inventory::Item;
use crate::inventory::scanner::{Found, Scan, file_name, incomplete, malformed};
use crate::settings::format::Format;
use crate::settings::{Location, Scope};

impl Scan<'_> {
    pub(super) fn standalone_plugins(&mut self, root: &Path) -> Vec<(Found, Option<Plugin>)> {
        let mut all = self.listed_plugins(root);
        let is_listed = all.iter().any(|(found, _)| found.item.path() == Some(root));
        // A project may keep folders of these names for other ends, but not with these files in them.
        let has_parts = || {
            let is_project = [".claude", ".git", CATALOGUE].iter().any(|name| root.join(name).exists());
            !is_project && ["skills", "commands", "agents"].iter().any(|part| root.join(part).is_dir())
        };
        if !is_listed && (root.join(MANIFEST).exists() || root.join("hooks/hooks.json").exists() || has_parts()) {
            all.push(self.plugin_in(&file_name(root), root, None));
        }
        all
    }

    fn listed_plugins(&mut self, root: &Path) -> Vec<(Found, Option<Plugin>)> {
        const NO_PLUGINS: &str = "none of the marketplace's plugins can be installed";
        let catalogue = match self.files.json(&root.join(CATALOGUE), Format::Catalogue).map(|json| json.valid()) {
            Some(Ok(catalogue)) => catalogue,
            Some(Err(fault)) => {
                self.problems.push(fault.with_consequence(NO_PLUGINS));
                return Vec::new();
            }
            None => return Vec::new(),
        };
        let catalogue = catalogue.root();
        let entries = catalogue.nearest(&["plugins"]);
        if !entries.value.is_array() {
            self.problems.push(
                malformed(entries.location(), "a marketplace needs a list of `plugins`").with_consequence(NO_PLUGINS),
            );
        }
        let mut all = Vec::new();
        // A source that is an object is somewhere else, and is not fetched.
        for entry in entries.items().filter(|entry| !entry.value["source"].is_object()) {
            let folder = entry.text("source").and_then(|source| folder_of(root, &catalogue, source));
            match entry.text("name").zip(folder.filter(|folder| self.files.exists(folder))) {
                Some((name, folder)) => all.push(self.plugin_in(name, &folder, Some(entry.location()))),
                None => {
                    let message = "the entry needs a `name`, and a `source` that is a folder of the marketplace";
                    let fault = incomplete(entry.nearest(&["source"]).location(), message);
                    self.problems.push(fault.with_consequence("the plugin cannot be installed"));
                }
            }
        }
        all
    }

    fn plugin_in(&mut self, name: &str, folder: &Path, entry: Option<Location>) -> (Found, Option<Plugin>) {
        let (plugin, fault) = Plugin::open(name, folder, entry, self.files);
        let mut found = Found::new(Item::new(&plugin.id, Scope::User, Some(folder)));
        plugin.describe(&mut found, fault, self.files);
        (found, Some(plugin))
    }
}
