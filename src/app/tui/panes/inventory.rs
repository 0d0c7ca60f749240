//! Plugins, skills, commands, agents and MCP servers, for the selected session's folder.

use super::{Pane, Room, Rows};
use crate::app::display::columns::{Column, Fit};
use crate::app::extensions::ItemKind;
use crate::app::tui::marks::Mark;
use crate::app::tui::state::Target;
use crate::app::tui::table::{Cell, Row, cell, fit_parts, width};
use crate::app::tui::theme::{BAD, DOUBTFUL, FAINT, GOOD, PLAIN, span};
use crate::app::tui::view::View;
use crate::inventory::{Health, Item};
use crate::settings::Scope;
use crate::text;

const COLUMNS: &[Column] = &[
    Column::new("kind", Fit::Word, 0),
    Column::new("name", Fit::Text(16), 0),
    Column::new("note", Fit::Text(12), 1),
    Column::new("scope", Fit::Word, 2),
];

pub(in crate::app::tui) fn item_key(kind: ItemKind, item: &Item) -> String {
    format!("{kind:?} {} {} {:?}", item.name(), item.scope().as_str(), item.path())
}

/// What the user has added: the client's own are the same everywhere.
pub(super) fn summary(view: View) -> Vec<(u8, Cell)> {
    let count = |(kind, items): (ItemKind, &[Item])| {
        let active = items.iter().filter(|item| item.is_active() && item.scope() != Scope::Builtin).count();
        let failed = items.iter().filter(|item| item.health() == Some(Health::Failed)).count();
        let mut part = if active > 0 { cell(text::count(active, kind.name()), PLAIN) } else { Vec::new() };
        part.extend((failed > 0).then(|| span(format!(" ✖ {failed}"), BAD)));
        (u8::from(failed == 0), part)
    };
    view.checkup().into_iter().flat_map(|checkup| checkup.inventory.lists()).map(count).collect()
}

pub(super) fn rows(view: View<'_>, room: Room) -> Rows<'_> {
    let Some(checkup) = view.checkup() else { return Rows::empty("Reading settings…") };
    let shows_builtin = view.ui.is_zoomed || !view.ui.list(Pane::Inventory).search.is_empty();
    let mut listed: Vec<_> =
        checkup.inventory.items().filter(|(_, item)| shows_builtin || item.scope() != Scope::Builtin).collect();
    listed.sort_by_key(|(_, item)| {
        (!matches!(item.health(), Some(Health::Failed | Health::NeedsAuth)), item.scope() == Scope::Builtin)
    });
    let entries = listed.into_iter().map(|(kind, item)| (Target::Item(item_key(kind, item)), Some((kind, item))));
    let entries = [(Target::Item(String::new()), None)].into_iter().chain(entries).collect();
    Rows::new(COLUMNS, entries, move |entry| match entry {
        Some((kind, item)) => item_row(view, *kind, item),
        None => counts_row(view, room.width),
    })
}

fn counts_row(view: View, columns: usize) -> Row {
    let mut lines = Vec::<Cell>::new();
    for (_, part) in summary(view).into_iter().filter(|(_, part)| !part.is_empty()) {
        match lines.last_mut() {
            Some(line) if width(line) + 2 + width(&part) <= columns => line.extend([cell("  ", PLAIN), part].concat()),
            _ => lines.push(fit_parts(vec![(0, part)], "", columns)),
        }
    }
    if lines.is_empty() {
        lines.push(cell("Nothing is added to the client's own.", FAINT));
    }
    Row { cells: Vec::new(), lines }
}

fn item_row(view: View, kind: ItemKind, item: &Item) -> Row {
    let ((glyph, style), note): (Mark, _) = match (item.reason().filter(|_| !item.is_active()), item.health()) {
        (Some(reason), _) => (("○", FAINT), reason),
        (_, Some(Health::Failed)) => (("✖", BAD), "failed to connect"),
        (_, Some(Health::NeedsAuth)) => (("▲", DOUBTFUL), "needs sign-in"),
        (_, Some(Health::Connected)) => (("✔", GOOD), "connected"),
        _ => (("•", FAINT), item.description().unwrap_or_default()),
    };
    let kind = vec![span(format!("{glyph} "), style), span(kind.short_name(), FAINT)];
    Row::of([
        kind,
        cell(item.name(), if item.is_active() { PLAIN } else { FAINT }),
        cell(view.with_short_paths(note), FAINT),
        cell(item.scope().as_str(), FAINT),
    ])
}
