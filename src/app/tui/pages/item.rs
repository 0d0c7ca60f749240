//! The page of a plugin, skill, command, agent or MCP server.

use super::page::Page;
use crate::app::display::format;
use crate::app::extensions::ItemKind;
use crate::app::health::ProjectHealth;
use crate::app::history::UseKind;
use crate::app::insight::config_cost::ItemTraces;
use crate::app::tui::theme::PLAIN;
use crate::app::tui::view::View;
use crate::inventory::Item;
use crate::settings::Scope;
use crate::system::FolderKey;
use crate::text;

pub(super) fn write(page: &mut Page, view: View, kind: ItemKind, item: &Item) {
    page.title = format!("{} · {}", kind.name(), item.name());
    page.field("about", item.description());
    page.field("state", Some(if item.is_active() { "loaded by Claude Code" } else { "not loaded" }));
    page.field("reason", item.reason());
    page.field("health", item.health().map(|health| health.as_str().replace('_', " ")));
    page.field("scope", Some(item.scope().as_str()));
    page.field("plugin", item.plugin_id());
    page.field("version", item.version());
    page.field("path", item.path().map(|path| view.short_path(path)));
    page.field("shadows", view.health().map(|health| items_shadowed(view, health, kind, item)));
    page.field("used", view.health().map(|health| usage(view, health, kind, item)));
    page.field("context", view.health().and_then(|health| context_share(view, health, kind, item)));
    if let Some(config) = item.config() {
        page.heading("Definition");
        page.text(&format!("{config:#}"), PLAIN);
    }
}

/// What the item adds to each request of the selected session, and what that has cost there.
fn context_share(view: View, health: &ProjectHealth, kind: ItemKind, item: &Item) -> Option<String> {
    let (why, parts) = (view.why()?, ItemTraces::of(kind, item, &health.inventory).standing_parts);
    let tokens: u64 = why.parts.iter().filter(|(part, _)| parts.contains(part)).map(|(_, tokens)| tokens).sum();
    let cost = format::money(parts.iter().filter_map(|part| why.explanation.parts.get(part)).map(|it| it.cost).sum());
    let share = format!("{} tokens in each request of this session, {cost} so far", format::number(tokens));
    (tokens > 0 && item.is_active()).then_some(share)
}

/// Lists the items of the same name that this one shadows. An item that is shadowed says so in its reason.
fn items_shadowed(view: View, health: &ProjectHealth, kind: ItemKind, winner: &Item) -> String {
    let loses = |(other_kind, other): &(ItemKind, &Item)| {
        winner.is_active()
            && other.is_shadowed()
            && other.name() == winner.name()
            && use_of(*other_kind) == use_of(kind)
    };
    let place = |(kind, item): (ItemKind, &Item)| {
        let path = item.path().map(|path| format!(" in {}", view.short_path(path))).unwrap_or_default();
        format!("the {} {}{path}", item.scope().as_str(), kind.name())
    };
    health.inventory.items().filter(loses).map(place).collect::<Vec<_>>().join("\n")
}

fn use_of(kind: ItemKind) -> Option<UseKind> {
    match kind {
        ItemKind::Skill | ItemKind::Command => Some(UseKind::Skill),
        ItemKind::Agent => Some(UseKind::Agent),
        ItemKind::Server => Some(UseKind::Server),
        ItemKind::Plugin => None,
    }
}

/// Describes the item's use. A plugin counts as used when any of its parts is. A transcript records only names, so a
/// use is credited to the item of that name that Claude Code loads.
fn usage(view: View, health: &ProjectHealth, kind: ItemKind, item: &Item) -> String {
    let names = ItemTraces::of(kind, item, &health.inventory).used_as;
    let is_local = matches!(item.scope(), Scope::Project | Scope::Local);
    let project = FolderKey::new(health.setup.places().project());
    let is_here = |cwd: &String| project.contains(&FolderKey::new(cwd));
    let sessions = view.live().sessions.iter().filter(|session| !is_local || session.cwd.as_ref().is_some_and(is_here));
    let last_uses: Vec<_> = sessions
        .filter_map(|session| names.iter().filter_map(|(used, name)| session.last_use(*used, name)).max())
        .collect();
    match last_uses.iter().max() {
        _ if item.is_shadowed() => String::new(),
        Some(&last) => format!("in {}, last {}", text::count(last_uses.len(), "session"), format::ago(last, view.now)),
        None if kind == ItemKind::Plugin => "no transcript shows a use of its skills, agents or servers".to_owned(),
        None => "no transcript shows a use".to_owned(),
    }
}

pub(super) fn overview(page: &mut Page, view: View, health: &ProjectHealth) {
    page.title = format!("Inventory · {}", view.short_path(health.setup.places().project()));
    let all: Vec<_> = health.inventory.items().collect();
    for same_kind in all.chunk_by(|(a, _), (b, _)| a == b) {
        let names = |is_active| {
            same_kind
                .iter()
                .filter(|(_, item)| item.is_active() == is_active)
                .map(|(_, item)| item.name())
                .collect::<Vec<_>>()
                .join(", ")
        };
        page.heading(&format!("{}s", same_kind[0].0.name()));
        page.field("loaded", Some(names(true)));
        page.field("not loaded", Some(names(false)));
    }
}
