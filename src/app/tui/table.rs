//! The table that panes and pages share. Rows only supply their cells, and this module fits, cuts and scrolls them.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::theme::{PLAIN, span};
use crate::app::display::columns::{Column, Fit, allot};
use crate::app::display::terminal_text::wrap;
use crate::text;

pub(super) type Cell = Vec<Span<'static>>;

#[derive(Clone, Default)]
pub(super) struct TableRow {
    /// There is one cell for each column, or there are none.
    pub cells: Vec<Cell>,
    /// Lines across the whole width, after the cells.
    pub lines: Vec<Cell>,
}

impl TableRow {
    pub fn of(cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { cells: cells.into_iter().collect(), lines: Vec::new() }
    }

    pub fn across(line: Cell) -> Self {
        Self { cells: Vec::new(), lines: vec![line] }
    }

    pub fn without(mut self, column: usize) -> Self {
        if let Some(cell) = self.cells.get_mut(column) {
            cell.clear();
        }
        self
    }

    pub fn height(&self) -> usize {
        usize::from(!self.cells.is_empty()) + self.lines.len()
    }

    pub fn text(&self) -> String {
        self.cells
            .iter()
            .chain(&self.lines)
            .map(|cell| cell.iter().map(|span| &*span.content).collect::<String>() + " ")
            .collect()
    }
}

pub(super) fn cell(content: impl AsRef<str>, style: Style) -> Cell {
    vec![span(content, style)]
}

pub(super) fn width(cell: &[Span]) -> usize {
    cell.iter().map(|span| text::width(&span.content)).sum()
}

pub(super) fn cut(cell: Cell, columns: usize) -> Cell {
    if width(&cell) <= columns {
        return cell;
    }
    let mut kept = Vec::new();
    let mut room = columns;
    for span in cell {
        let wanted = text::width(&span.content);
        if wanted >= room {
            // The extra space makes even a span that just fits end in an ellipsis, since more was to follow.
            kept.push(Span::styled(text::cut(&format!("{} ", span.content), room).into_owned(), span.style));
            break;
        }
        room -= wanted;
        kept.push(span);
    }
    kept
}

/// Wraps a cell to at most `most` lines, and cuts the last one.
pub(super) fn wrapped(mut cell: Cell, columns: usize, most: usize) -> Vec<Cell> {
    let mut lines = Vec::new();
    while lines.len() + 1 < most && width(&cell) > columns {
        let whole: String = cell.iter().map(|span| &*span.content).collect();
        let mut left = wrap(&whole, columns)[0].len();
        let split = |span: Span<'static>| {
            let (head, tail) = span.content.split_at(left.min(span.content.len()));
            let tail = if left > 0 { tail.trim_start() } else { tail };
            left -= head.len();
            (Span::styled(head.to_owned(), span.style), Span::styled(tail.to_owned(), span.style))
        };
        let (line, rest) = cell.into_iter().map(split).unzip();
        lines.push(line);
        cell = rest;
    }
    lines.push(cut(cell, columns));
    lines
}

/// Cuts or pads a cell to exactly `columns`.
pub(super) fn padded(cell: Cell, columns: usize) -> Cell {
    let mut cell = cut(cell, columns);
    cell.push(Span::raw(" ".repeat(columns.saturating_sub(width(&cell)))));
    cell
}

/// Joins as many parts as fit whole, in their order. Those of the highest rank are left out first.
pub(super) fn fit_parts(mut parts: Vec<(u8, Cell)>, gap: &str, columns: usize) -> Cell {
    parts.retain(|(_, part)| width(part) > 0);
    let used = |parts: &[(u8, Cell)]| parts.iter().map(|(_, part)| width(part) + text::width(gap)).sum::<usize>();
    while used(&parts) > columns + text::width(gap) {
        let last = (0..parts.len()).max_by_key(|&index| parts[index].0).unwrap_or_default();
        parts.remove(last);
    }
    parts.into_iter().map(|(_, part)| part).collect::<Vec<_>>().join(&span(gap, PLAIN))
}

/// Returns the lines of each row. Numbers are aligned right.
pub(super) fn lay_out(columns: &[Column], rows: Vec<TableRow>, available: usize) -> Vec<Vec<Line<'static>>> {
    let widest =
        |index: usize| rows.iter().filter_map(|row| row.cells.get(index)).map(|cell| width(cell)).max().unwrap_or(0);
    let mut widths = allot(columns, &(0..columns.len()).map(widest).collect::<Vec<_>>(), available, 1);
    let used = widths.iter().filter(|&&width| width > 0).map(|width| width + 1).sum::<usize>().saturating_sub(1);
    if let Some(last_text) =
        (0..columns.len()).rfind(|&index| matches!(columns[index].fit, Fit::Text(_)) && widths[index] > 0)
    {
        widths[last_text] += available.saturating_sub(used);
    }
    let join = |cells: Vec<Cell>| {
        let mut placed = Vec::<(Cell, Fit, usize)>::new();
        for ((cell, column), &room) in cells.into_iter().zip(columns).zip(&widths).filter(|(_, room)| **room > 0) {
            // A text cell extends into the space that the next cell does not need.
            let unused = if column.fit == Fit::Number || width(&cell) == 0 { room - width(&cell).min(room) } else { 0 };
            match placed.last_mut() {
                Some((_, Fit::Text(_), before)) if unused == room => *before += room + 1,
                Some((_, Fit::Text(_), before)) => {
                    *before += unused;
                    placed.push((cell, column.fit, room - unused));
                }
                _ => placed.push((cell, column.fit, room)),
            }
        }
        let padded = placed.into_iter().map(|(cell, fit, room)| {
            let mut cell = cut(cell, room);
            let padding = Span::raw(" ".repeat(room.saturating_sub(width(&cell))));
            cell.insert(if fit == Fit::Number { 0 } else { cell.len() }, padding);
            cell
        });
        Line::from(padded.collect::<Vec<_>>().join(&Span::raw(" ")))
    };
    let lines_of = |row: TableRow| {
        let first = Some(row.cells).filter(|cells| !cells.is_empty()).map(join);
        first.into_iter().chain(row.lines.into_iter().map(|line| Line::from(cut(line, available)))).collect()
    };
    rows.into_iter().map(lines_of).collect()
}

/// The first row to show: `top` if that keeps `selected` in view and leaves no room unused.
pub(super) fn scroll(
    top: usize,
    selected: usize,
    count: usize,
    room: usize,
    height_of: impl Fn(usize) -> usize,
) -> usize {
    let highest_showing = |last: usize| {
        let mut used = 0;
        (0..=last)
            .rev()
            .take_while(|&index| {
                used += height_of(index);
                used <= room
            })
            .last()
            .unwrap_or(last)
    };
    if count == 0 { 0 } else { top.min(highest_showing(count - 1)).max(highest_showing(selected)).min(selected) }
}
