//! A page of detail, written top to bottom and wrapped to a width.

use ratatui::style::Style;
use ratatui::text::Line;

use crate::app::display::columns::Column;
use crate::app::live::Section;
use crate::app::tui::table::{self, Cell, Row, cell};
use crate::app::tui::theme::{BAD, FAINT, GOOD, PLAIN, STRONG, span};
use crate::text;

const NAME_COLUMNS: usize = 12;

pub(in crate::app::tui) struct Page {
    pub title: String,
    pub lines: Vec<Line<'static>>,
    pub(super) columns: usize,
}

impl Page {
    pub(super) fn new(columns: usize) -> Self {
        Self { title: String::new(), lines: Vec::new(), columns }
    }

    pub(super) fn heading(&mut self, heading: &str) {
        self.gap();
        self.text(heading, STRONG);
    }

    pub(super) fn gap(&mut self) {
        self.lines.extend((!self.lines.is_empty()).then(Line::default));
    }

    pub(super) fn line(&mut self, line: Cell) {
        self.lines.push(table::cut(line, self.columns).into());
    }

    pub(super) fn text(&mut self, text: &str, style: Style) {
        self.lines.extend(
            text::wrap(&text::sanitise(text), self.columns).into_iter().map(|line| Line::from(cell(line, style))),
        );
    }

    /// Left out if it has no value.
    pub(super) fn field(&mut self, name: &str, value: Option<impl AsRef<str>>) {
        let Some(value) = value.filter(|value| !value.as_ref().is_empty()) else { return };
        for (index, line) in text::wrap(&text::sanitise(value.as_ref()), self.columns.saturating_sub(NAME_COLUMNS))
            .into_iter()
            .enumerate()
        {
            self.line(vec![
                span(format!("{:NAME_COLUMNS$}", if index == 0 { name } else { "" }), FAINT),
                span(line, PLAIN),
            ]);
        }
    }

    /// With the columns' titles, and no wider than is easy to read across.
    pub(super) fn table(&mut self, columns: &[Column], rows: impl IntoIterator<Item = Row>) {
        let titles = Row::of(columns.iter().map(|column| cell(column.title, FAINT)));
        let mut rows: Vec<_> = [titles].into_iter().chain(rows).collect();
        let spaced = rows.iter_mut().flat_map(|row| row.cells.iter_mut().skip(1)).filter(|_| self.columns >= 60);
        spaced.for_each(|cell| cell.insert(0, span(" ", PLAIN)));
        self.lines.extend(table::lay_out(columns, rows, self.columns.min(90)).into_iter().flatten());
    }

    pub(super) fn rows(&mut self, columns: &[Column], rows: impl IntoIterator<Item = Row>) {
        self.lines.extend(table::lay_out(columns, rows.into_iter().collect(), self.columns).into_iter().flatten());
    }

    pub(super) fn section(&mut self, section: &Section) {
        self.heading(&section.heading);
        if section.text.is_empty() {
            self.text("(empty)", FAINT);
        }
        for line in section.text.lines() {
            let style = match line.chars().next().filter(|_| section.is_diff) {
                Some('+') => GOOD,
                Some('-') => BAD,
                _ => PLAIN,
            };
            self.text(line, style);
        }
    }
}
