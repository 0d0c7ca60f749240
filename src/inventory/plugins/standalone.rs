//! The plugins of a folder that is checked on its own: the folder itself, and those that its marketplace lists.

use std::path::Path;

use super::contents::{MANIFEST, Plugin};
use super::registry::{CATALOGUE, folder_of};
use crate::inventory::Item;
use crate::inventory::scanned_item::{ScannedItem, incomplete, malformed};
use crate::inventory::scanner::{InventoryScanner, file_name};
use crate::settings::format::FileFormat;
use crate::settings::{Location, Scope};

impl InventoryScanner<'_> {
    pub(super) fn standalone_plugins(&mut self, root: &Path) -> Vec<(ScannedItem, Option<Plugin>)> {
        let mut all = self.listed_plugins(root);
        let is_listed = all.iter().any(|(scanned, _)| scanned.item.path() == Some(root));
        // Folders with these names suggest a plugin, unless other files show that this is a project or a marketplace.
        let has_parts = || {
            let is_project = [".claude", ".git", CATALOGUE].iter().any(|name| root.join(name).exists());
            !is_project && ["skills", "commands", "agents"].iter().any(|part| root.join(part).is_dir())
        };
        if !is_listed && (root.join(MANIFEST).exists() || root.join("hooks/hooks.json").exists() || has_parts()) {
            all.push(self.plugin_in(&file_name(root), root, None));
        }
        all
    }

    fn listed_plugins(&mut self, root: &Path) -> Vec<(ScannedItem, Option<Plugin>)> {
        const NO_PLUGINS: &str = "none of the marketplace's plugins can be installed";
        let catalogue = match self.files.json(&root.join(CATALOGUE), FileFormat::Catalogue).map(|json| json.valid()) {
            Some(Ok(catalogue)) => catalogue,
            Some(Err(error)) => {
                self.problems.push(error.with_consequence(NO_PLUGINS));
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
            match entry.text("name").zip(folder) {
                Some((name, folder)) if self.files.exists(&folder) => {
                    all.push(self.plugin_in(name, &folder, Some(entry.location())));
                }
                named => {
                    let is_address =
                        entry.text("source").is_some_and(|it| it.contains("://") || it.starts_with("git@"));
                    let message = match named {
                        _ if is_address => r#"an address in `source` must be written as {"source": "url", "url": "…"}"#,
                        Some(_) => "the folder that `source` names does not exist",
                        None => "the entry needs a `name`, and a `source` that is a folder of the marketplace",
                    };
                    let error = incomplete(entry.nearest(&["source"]).location(), message);
                    self.problems.push(error.with_consequence("the plugin cannot be installed"));
                }
            }
        }
        all
    }

    fn plugin_in(&mut self, name: &str, folder: &Path, entry: Option<Location>) -> (ScannedItem, Option<Plugin>) {
        let (plugin, error) = Plugin::open(name, folder, entry, self.files);
        let mut scanned = ScannedItem::new(Item::new(&plugin.id, Scope::User, Some(folder)));
        plugin.describe(&mut scanned, error, self.files);
        (scanned, Some(plugin))
    }
}
