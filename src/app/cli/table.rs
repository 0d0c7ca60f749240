//! A printed table that fits the terminal by cutting text and dropping columns.

use std::io;

use super::printer::Printer;
use crate::app::display::columns::{Column, Fit, allot};
use crate::text;

const GAP: &str = "  ";

pub(super) struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(columns: &[Column]) -> Self {
        Self { columns: columns.to_vec(), rows: Vec::new() }
    }

    pub fn add(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().map(|cell| text::sanitise(&cell).replace('\n', " ")).collect());
    }

    /// A column with nothing in it is left out.
    pub fn print(&self, output: &mut Printer) -> io::Result<()> {
        let wanted = |(index, column): (usize, &Column)| {
            let widest = self.rows.iter().filter_map(|row| row.get(index)).map(|cell| text::width(cell)).max();
            widest.filter(|&width| width > 0).map_or(0, |width| width.max(column.title.len()))
        };
        let wanted: Vec<usize> = self.columns.iter().enumerate().map(wanted).collect();
        let widths = allot(&self.columns, &wanted, output.width().unwrap_or(usize::MAX), GAP.len());
        let titles: Vec<String> = self.columns.iter().map(|column| column.title.to_owned()).collect();
        let heading = titles.iter().any(|title| !title.is_empty()).then_some(&titles);
        for row in heading.into_iter().chain(&self.rows) {
            let shown = row.iter().zip(&self.columns).zip(&widths).filter(|(_, width)| **width > 0);
            let cells = shown.map(|((cell, column), &width)| {
                let cell = text::cut(cell, width);
                let padding = " ".repeat(width.saturating_sub(text::width(&cell)));
                if column.fit == Fit::Number { padding + &cell } else { format!("{cell}{padding}") }
            });
            output.line(cells.collect::<Vec<_>>().join(GAP).trim_end())?;
        }
        Ok(())
    }
}
