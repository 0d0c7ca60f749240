//! The five panes. Each only says what its rows are.

mod cost;
mod hooks;
mod inventory;
mod live;
mod session_rows;
mod sessions;

pub(super) use cost::{by_model, by_thread};
pub(super) use hooks::{finding_key, hook_key};
pub(super) use inventory::item_key;
pub(super) use live::{AGENT_COLUMN, COLUMNS as FEED_COLUMNS, TIME_COLUMN, event_row, is_shown};
pub(super) use session_rows::agent_mark;

use super::state::Target;
use super::table::{Cell, Row};
use super::view::View;
use crate::app::display::columns::Column;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Pane {
    #[default]
    Sessions,
    Live,
    Cost,
    Hooks,
    Inventory,
}

#[derive(Clone, Copy)]
pub(super) struct Room {
    pub width: usize,
    pub height: usize,
}

impl Room {
    /// For asking which rows there are, which no size changes.
    pub const ANY: Self = Self { width: 200, height: usize::MAX };
}

pub(super) struct Rows<'a> {
    pub columns: &'static [Column],
    pub targets: Vec<Target>,
    pub selected: usize,
    /// What follows the pane's name.
    pub subject: Option<String>,
    pub why_empty: String,
    /// Only the rows in view are ever made.
    make: Box<dyn Fn(usize) -> Row + 'a>,
}

impl<'a> Rows<'a> {
    fn new<T: 'a>(columns: &'static [Column], entries: Vec<(Target, T)>, make: impl Fn(&T) -> Row + 'a) -> Self {
        let (targets, items): (_, Vec<T>) = entries.into_iter().unzip();
        let make = Box::new(move |index: usize| make(&items[index]));
        Self { columns, targets, selected: 0, subject: None, why_empty: String::new(), make }
    }

    fn empty(why: impl Into<String>) -> Self {
        Self::new(&[], Vec::new(), |(): &()| Row::default()).when_empty(why)
    }

    fn when_empty(self, why_empty: impl Into<String>) -> Self {
        Self { why_empty: why_empty.into(), ..self }
    }

    fn about(self, subject: impl Into<Option<String>>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub fn row(&self, index: usize) -> Row {
        (self.make)(index)
    }

    pub fn wanted_height(&self, most: usize) -> usize {
        const EXPLANATION_ROWS: usize = 2;
        let rows: usize = (0..self.targets.len().min(most)).map(|index| self.row(index).height()).sum();
        if rows == 0 { EXPLANATION_ROWS } else { rows }.min(most)
    }

    /// `uncut` has the same rows, with room for all their text.
    fn matching(self, search: &str, uncut: &Rows) -> Self {
        let search = search.to_lowercase();
        let found = self
            .targets
            .iter()
            .enumerate()
            .filter(|(index, _)| uncut.row(*index).text().to_lowercase().contains(&search));
        let entries = found.map(|(index, target)| (target.clone(), index)).collect();
        Self::new(self.columns, entries, move |&index| (self.make)(index)).about(self.subject)
    }
}

impl Pane {
    pub const ALL: [Self; 5] = [Self::Sessions, Self::Live, Self::Cost, Self::Hooks, Self::Inventory];

    pub fn title(self) -> &'static str {
        match self {
            Self::Sessions => "1 Sessions",
            Self::Live => "2 Live",
            Self::Cost => "3 Cost",
            Self::Hooks => "4 Hooks",
            Self::Inventory => "5 Inventory",
        }
    }

    /// The lowest gets room first.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Sessions => 0,
            Self::Live => 1,
            Self::Hooks => 2,
            Self::Cost => 3,
            Self::Inventory => 4,
        }
    }

    pub fn rows<'a>(self, view: View<'a>, room: Room) -> Rows<'a> {
        let within = |room| match self {
            Self::Sessions => sessions::rows(view, room),
            Self::Live => live::rows(view, room),
            Self::Cost => cost::rows(view, room),
            Self::Hooks => hooks::rows(view, room),
            Self::Inventory => inventory::rows(view, room),
        };
        let (list, rows) = (view.ui.list(self), within(room));
        let rows = if list.search.is_empty() { rows } else { rows.matching(&list.search, &within(Room::ANY)) };
        let position = |wanted: &Target| rows.targets.iter().rposition(|target| target == wanted);
        let default = || match self {
            Self::Sessions => position(&Target::Session(view.ui.session.clone()?)),
            Self::Live => live::anchored_row(view, &rows.targets),
            _ => None,
        };
        Rows { selected: list.selected.as_ref().and_then(position).or_else(default).unwrap_or(0), ..rows }
    }

    /// What a pane that is shrunk to a line still says, as ranked parts.
    pub fn summary(self, view: View) -> Vec<(u8, Cell)> {
        match self {
            Self::Sessions | Self::Live => Vec::new(),
            Self::Cost => cost::summary(view),
            Self::Hooks => hooks::summary(view),
            Self::Inventory => inventory::summary(view),
        }
    }
}
