//! The rows of a pane, which are built only when they are drawn.

use crate::app::display::columns::Column;
use crate::app::tui::table::TableRow;
use crate::app::tui::target::Target;

pub(in crate::app::tui) struct Rows<'a> {
    pub columns: &'static [Column],
    pub targets: Vec<Target>,
    pub selected: usize,
    /// The text after the pane's name in its title.
    pub subject: Option<String>,
    pub why_empty: String,
    /// Builds the row at an index.
    make: Box<dyn Fn(usize) -> TableRow + 'a>,
}

impl<'a> Rows<'a> {
    pub(super) fn new<T: 'a>(
        columns: &'static [Column],
        entries: Vec<(Target, T)>,
        make: impl Fn(&T) -> TableRow + 'a,
    ) -> Self {
        let (targets, items): (_, Vec<T>) = entries.into_iter().unzip();
        let make = Box::new(move |index: usize| make(&items[index]));
        Self { columns, targets, selected: 0, subject: None, why_empty: String::new(), make }
    }

    pub(super) fn empty(why: impl Into<String>) -> Self {
        Self::new(&[], Vec::new(), |(): &()| TableRow::default()).when_empty(why)
    }

    pub(super) fn when_empty(self, why_empty: impl Into<String>) -> Self {
        Self { why_empty: why_empty.into(), ..self }
    }

    pub(super) fn about(self, subject: impl Into<Option<String>>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub(super) fn with_selected(self, selected: usize) -> Self {
        Self { selected, ..self }
    }

    pub fn row(&self, index: usize) -> TableRow {
        (self.make)(index)
    }

    pub fn wanted_height(&self, most: usize) -> usize {
        const EXPLANATION_ROWS: usize = 2;
        let rows: usize = (0..self.targets.len().min(most)).map(|index| self.row(index).height()).sum();
        if rows == 0 { EXPLANATION_ROWS } else { rows }.min(most)
    }

    /// Keeps the rows that contain `search`, or whose `unseen_text` does. `uncut` has the same rows, with room for all
    /// their text.
    pub(super) fn matching(self, search: &str, uncut: &Rows, unseen_text: impl Fn(&Target) -> String) -> Self {
        let search = search.to_lowercase();
        let found = self.targets.iter().enumerate().filter(|(index, target)| {
            (uncut.row(*index).text() + &unseen_text(target)).to_lowercase().contains(&search)
        });
        let entries = found.map(|(index, target)| (target.clone(), index)).collect();
        Self::new(self.columns, entries, move |&index| (self.make)(index)).about(self.subject)
    }
}
