//! Plugins, skills, commands, agents and MCP servers, for the selected session's folder.

use super::row_list::Rows;
use crate::app::display::columns::{Column, Fit};
use crate::app::display::terminal_text::wrap;
use crate::app::extensions::ItemKind;
use crate::app::tui::layout::Size;
use crate::app::tui::pane::Pane;
use crate::app::tui::symbols::Symbol;
use crate::app::tui::table::{Cell, TableRow, cell, fit_parts, width};
use crate::app::tui::target::{Target, item_key};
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

/// The summary counts only what the user has added, since Claude Code's built-in items are the same everywhere.
pub(super) fn summary(view: View) -> Vec<(u8, Cell)> {
    let count = |(kind, items): (ItemKind, &[Item])| {
        let active = items.iter().filter(|item| item.is_active() && item.scope() != Scope::Builtin).count();
        let failed = items.iter().filter(|item| item.health() == Some(Health::Failed)).count();
        let mut part = if active > 0 { cell(text::count(active, kind.name()), PLAIN) } else { Vec::new() };
        if failed > 0 {
            part.push(span(format!(" ✖ {failed}"), BAD));
        }
        (u8::from(failed == 0), part)
    };
    view.health().into_iter().flat_map(|health| health.inventory.lists()).map(count).collect()
}

pub(super) fn rows(view: View<'_>, size: Size) -> Rows<'_> {
    let Some(health) = view.health() else { return Rows::empty("Reading settings…") };
    let shows_builtin = view.ui.is_zoomed || !view.ui.list(Pane::Inventory).search.is_empty();
    let mut listed: Vec<_> =
        health.inventory.items().filter(|(_, item)| shows_builtin || item.scope() != Scope::Builtin).collect();
    listed.sort_by_key(|(_, item)| {
        (!matches!(item.health(), Some(Health::Failed | Health::NeedsAuth)), item.scope() == Scope::Builtin)
    });
    let entries = listed.into_iter().map(|(kind, item)| (Target::Item(item_key(kind, item)), Some((kind, item))));
    let entries = [(Target::Item(String::new()), None)].into_iter().chain(entries).collect();
    Rows::new(COLUMNS, entries, move |entry| match entry {
        Some((kind, item)) => item_row(view, *kind, item),
        None => counts_row(view, size.width),
    })
}

fn counts_row(view: View, columns: usize) -> TableRow {
    let mut lines = Vec::<Cell>::new();
    for (_, part) in summary(view).into_iter().filter(|(_, part)| !part.is_empty()) {
        match lines.last_mut() {
            Some(line) if width(line) + 2 + width(&part) <= columns => line.extend([cell("  ", PLAIN), part].concat()),
            _ => lines.push(fit_parts(vec![(0, part)], "", columns)),
        }
    }
    if lines.is_empty() {
        let mut items = view.health().into_iter().flat_map(|health| health.inventory.items());
        let sentence = match items.any(|(_, item)| item.scope() != Scope::Builtin) {
            true => "None of these is active.",
            false => "No plugins, skills, agents or MCP servers are installed.",
        };
        lines.extend(wrap(sentence, columns).into_iter().map(|line| cell(line, FAINT)));
    }
    TableRow { cells: Vec::new(), lines }
}

fn item_row(view: View, kind: ItemKind, item: &Item) -> TableRow {
    let ((glyph, style), note): (Symbol, _) = match (item.reason().filter(|_| !item.is_active()), item.health()) {
        (Some(reason), _) => (("○", FAINT), reason),
        (_, Some(Health::Failed)) => (("✖", BAD), "failed to connect"),
        (_, Some(Health::NeedsAuth)) => (("▲", DOUBTFUL), "needs sign-in"),
        (_, Some(Health::Connected)) => (("✔", GOOD), "connected"),
        _ => (("•", FAINT), item.description().unwrap_or_default()),
    };
    let kind = vec![span(format!("{glyph} "), style), span(kind.short_name(), FAINT)];
    TableRow::of([
        kind,
        cell(item.name(), if item.is_active() { PLAIN } else { FAINT }),
        cell(view.with_short_paths(note), FAINT),
        cell(item.scope().as_str(), FAINT),
    ])
}
