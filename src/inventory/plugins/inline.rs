//! The plugins in the folders that `CLAUDE_CODE_PLUGIN_DIRS` names.

use std::path::PathBuf;

use super::contents::MANIFEST;
use crate::inventory::scanner::InventoryScanner;
use crate::settings::Source;

const VARIABLE: &str = "CLAUDE_CODE_PLUGIN_DIRS";

impl InventoryScanner<'_> {
    /// Each folder that the variable names is a plugin, or holds plugins. A project may not set the variable.
    pub(super) fn inline_plugin_folders(&mut self) -> Vec<PathBuf> {
        let mut envs =
            self.settings.values("env").filter(|(source, _)| !matches!(source, Source::Project | Source::Local));
        let Some(list) = envs.find_map(|(_, env)| env.text(VARIABLE)).or(self.places.variable(VARIABLE)) else {
            return Vec::new();
        };
        let mut plugins = Vec::new();
        for named in std::env::split_paths(list).filter(|named| !named.as_os_str().is_empty()) {
            let folder = self.places.resolve(named);
            let mut inner = if self.files.exists(&folder.join(MANIFEST)) { Vec::new() } else { self.list(&folder) };
            inner.retain(|entry| self.files.exists(&entry.join(MANIFEST)));
            if inner.is_empty() && folder.is_dir() {
                inner.push(folder);
            }
            plugins.extend(inner);
        }
        plugins
    }
}
