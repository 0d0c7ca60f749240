//! The scope or plugin that an item belongs to.

use std::path::Path;

use super::Item;
use super::plugins::Plugin;
use super::scanned_item::ScannedItem;
use crate::settings::source::HookOrigin;
use crate::settings::{Scope, Source};
use crate::text;

/// Who a skill, command, agent or server belongs to.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Scope(Scope),
    Plugin(&'a Plugin),
}

impl Owner<'_> {
    /// Creates an item. A plugin's name is put in front of `name`.
    pub fn item(self, name: &str, path: &Path) -> ScannedItem {
        match self {
            Self::Scope(scope) => ScannedItem::new(Item::new(name, scope, Some(path))),
            Self::Plugin(plugin) => plugin.part(format!("{}:{name}", plugin.name), path),
        }
    }

    /// Outside a plugin, `folder` becomes the hooks' `CLAUDE_PLUGIN_ROOT`.
    pub fn origin(self, source: Source, folder: Option<&Path>) -> HookOrigin {
        match self {
            Self::Scope(scope) => HookOrigin { source, scope, plugin_id: None, root: folder.map(Path::to_owned) },
            Self::Plugin(plugin) => HookOrigin { source, ..plugin.origin() },
        }
    }
}

impl ScannedItem {
    /// Skips the item if its owner is a plugin that does not load.
    pub fn owned_by(mut self, owner: Owner<'_>) -> Self {
        if let Owner::Plugin(Plugin { is_active: false, id, .. }) = owner {
            self.skip(&format!("disabled: the plugin {} is not active", text::excerpt(id, 60)));
        }
        self
    }
}
