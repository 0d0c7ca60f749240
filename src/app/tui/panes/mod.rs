//! The five panes. Each only says what its rows are.

mod cost;
mod hooks;
mod inventory;
mod live;
mod row_list;
mod session_entries;
mod session_rows;
mod sessions;

pub(super) use cost::by_thread;
pub(super) use live::{AGENT_COLUMN, COLUMNS as FEED_COLUMNS, TIME_COLUMN, event_row, is_shown};
pub(super) use row_list::Rows;
pub(super) use session_rows::agent_symbol;

use super::layout::Size;
use super::pane::Pane;
use super::table::Cell;
use super::target::Target;
use super::view::View;

pub(super) fn rows(pane: Pane, view: View<'_>, size: Size) -> Rows<'_> {
    let within = |size| match pane {
        Pane::Sessions => sessions::rows(view, size),
        Pane::Live => live::rows(view, size),
        Pane::Cost => cost::rows(view, size),
        Pane::Hooks => hooks::rows(view, size),
        Pane::Inventory => inventory::rows(view, size),
    };
    let list = view.ui.list(pane);
    let rows = within(size);
    let rows = if list.search.is_empty() {
        rows
    } else {
        rows.matching(&list.search, &within(Size::ANY), sessions::unseen_text(view))
    };
    let position = |wanted: &Target| rows.targets.iter().rposition(|target| target == wanted);
    let default = || match pane {
        Pane::Sessions => position(&Target::Session(view.ui.session.clone()?)),
        Pane::Live => live::anchored_row(view, &rows.targets),
        _ => None,
    };
    let selected = list.selected.as_ref().and_then(position).or_else(default).unwrap_or(0);
    rows.with_selected(selected)
}

/// What a pane says when it is shrunk to one line, as ranked parts for `fit_parts`.
pub(super) fn summary(pane: Pane, view: View) -> Vec<(u8, Cell)> {
    match pane {
        Pane::Sessions | Pane::Live => Vec::new(),
        Pane::Cost => cost::summary(view),
        Pane::Hooks => hooks::summary(view),
        Pane::Inventory => inventory::summary(view),
    }
}

/// Whether a pane has nothing to show but a sentence that says so.
pub(super) fn is_empty(pane: Pane, view: View) -> bool {
    match pane {
        Pane::Sessions | Pane::Live | Pane::Cost => false,
        Pane::Hooks => view.health().is_none_or(|health| health.findings.is_empty() && health.setup.hooks().is_empty()),
        Pane::Inventory => inventory::summary(view).iter().all(|(_, part)| part.is_empty()),
    }
}
