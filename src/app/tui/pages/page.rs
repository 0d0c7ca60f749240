//! A page of detail, written top to bottom and wrapped to a width.

use ratatui::style::Style;
use ratatui::text::Line;

use crate::app::display::columns::Column;
use crate::app::display::terminal_text::wrap;
use crate::app::insight::sections::Section;
use crate::app::tui::layout::Size;
use crate::app::tui::page_links::Links;
use crate::app::tui::table::{self, Cell, TableRow, cell};
use crate::app::tui::target::Target;
use crate::app::tui::theme::{BAD, FAINT, GOOD, PLAIN, STRONG, span};
use crate::text;

const NAME_COLUMNS: usize = 12;

#[derive(Default)]
pub(in crate::app::tui) struct Page {
    pub title: String,
    pub lines: Vec<Line<'static>>,
    pub links: Links,
    /// These two are for a page that scrolls by itself: the text at the right of its title, and the line to highlight.
    pub note: Cell,
    pub selected_line: Option<usize>,
    pub(super) columns: usize,
    /// How many lines are in view at once. A page may have more, and then scrolls.
    pub(super) height: usize,
}

impl Page {
    pub(super) fn new(size: Size) -> Self {
        Self { columns: size.width, height: size.height, ..Self::default() }
    }

    pub(super) fn heading(&mut self, heading: &str) {
        self.gap();
        self.text(heading, STRONG);
    }

    pub(super) fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
    }

    pub(super) fn line(&mut self, line: Cell) {
        self.lines.push(table::cut(line, self.columns).into());
    }

    pub(super) fn text(&mut self, text: &str, style: Style) {
        self.lines
            .extend(wrap(&text::sanitise(text), self.columns).into_iter().map(|line| Line::from(cell(line, style))));
    }

    /// A field without a value is left out.
    pub(super) fn field(&mut self, name: &str, value: Option<impl AsRef<str>>) {
        let Some(value) = value.filter(|value| !value.as_ref().is_empty()) else { return };
        for (index, line) in
            wrap(&text::sanitise(value.as_ref()), self.columns.saturating_sub(NAME_COLUMNS)).into_iter().enumerate()
        {
            self.line(vec![
                span(format!("{:NAME_COLUMNS$}", if index == 0 { name } else { "" }), FAINT),
                span(line, PLAIN),
            ]);
        }
    }

    /// Writes the rows under the columns' titles, no wider than is easy to read across.
    pub(super) fn table(&mut self, columns: &[Column], rows: impl IntoIterator<Item = TableRow>) {
        let titles = TableRow::of(columns.iter().map(|column| cell(column.title, FAINT)));
        let mut rows: Vec<_> = [titles].into_iter().chain(rows).collect();
        let spaced = rows.iter_mut().flat_map(|row| row.cells.iter_mut().skip(1)).filter(|_| self.columns >= 60);
        for cell in spaced {
            cell.insert(0, span(" ", PLAIN));
        }
        self.lines.extend(table::lay_out(columns, rows, self.columns.min(90)).into_iter().flatten());
    }

    /// Like `table`, for rows of one line each that may lead somewhere.
    pub(super) fn linked_table(&mut self, columns: &[Column], rows: impl Iterator<Item = (Option<Target>, TableRow)>) {
        let (targets, rows): (Vec<_>, Vec<_>) = rows.unzip();
        self.table(columns, rows);
        self.link_last_lines(targets);
    }

    pub(super) fn link_last_lines(&mut self, targets: Vec<Option<Target>>) {
        let lines = self.lines.len().saturating_sub(targets.len())..;
        self.links.extend(lines.zip(targets).filter_map(|(line, target)| Some((line, target?))));
    }

    pub(super) fn rows(&mut self, columns: &[Column], rows: impl IntoIterator<Item = TableRow>) {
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
