//! The page of a plugin, skill, command, agent or MCP server.

use super::Page;
use crate::checkup::Checkup;
use crate::inventory::Item;
use crate::tui::panes::items;
use crate::tui::theme::PLAIN;
use crate::tui::view::View;

pub(super) fn write(page: &mut Page, view: View, kind: &str, item: &Item) {
    page.title = format!("{kind} · {}", item.name());
    page.field("about", item.description());
    page.field("state", Some(if item.is_active() { "loaded by the client" } else { "not loaded" }));
    page.field("reason", item.reason());
    page.field("health", item.health().map(|health| health.as_str().replace('_', " ")));
    page.field("scope", Some(item.scope().as_str()));
    page.field("plugin", item.plugin_id());
    page.field("version", item.version());
    page.field("path", item.path().map(|path| view.short_path(path)));
    if let Some(config) = item.config() {
        page.heading("Definition");
        page.text(&format!("{config:#}"), PLAIN);
    }
}

pub(super) fn overview(page: &mut Page, view: View, checkup: &Checkup) {
    page.title = format!("Inventory · {}", view.short_path(checkup.setup.places().project()));
    let all: Vec<_> = items(&checkup.inventory).collect();
    for same_kind in all.chunk_by(|(a, _), (b, _)| a == b) {
        let names = |is_active| {
            same_kind
                .iter()
                .filter(|(_, item)| item.is_active() == is_active)
                .map(|(_, item)| item.name())
                .collect::<Vec<_>>()
                .join(", ")
        };
        page.heading(&format!("{}s", same_kind[0].0));
        page.field("loaded", Some(names(true)));
        page.field("not loaded", Some(names(false)));
    }
}
