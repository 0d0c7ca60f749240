//! Fits a Markdown table to the page, without cutting any of its text.

use super::wrapping::Measure;
use crate::app::tui::table::{Cell, cell, padded, width};
use crate::app::tui::theme::{FAINT, span};

const GUTTER: &str = " │ ";
const GUTTER_COLUMNS: usize = 3;
/// Text that is wrapped to fewer columns than this is hard to read.
const NARROWEST_WRAPPED: usize = 12;

/// The first row has the titles.
pub(super) fn lay_out(rows: &[Vec<Cell>], measure: Measure) -> Vec<Cell> {
    let Some((titles, body)) = rows.split_first() else { return Vec::new() };
    let widest = |index: usize| rows.iter().filter_map(|row| row.get(index)).map(|it| width(it)).max().unwrap_or(0);
    let natural: Vec<usize> = (0..titles.len()).map(widest).collect();
    let gutters = GUTTER_COLUMNS * titles.len().saturating_sub(1);
    let fits = |cap: &usize| natural.iter().map(|wanted| wanted.min(cap)).sum::<usize>() + gutters <= measure.columns;
    match (NARROWEST_WRAPPED..=measure.columns).rev().find(fits) {
        Some(cap) => as_grid(rows, &Vec::from_iter(natural.iter().map(|&wanted| wanted.min(cap))), measure),
        None if body.is_empty() => titles.iter().flat_map(|title| measure.wrap(title)).collect(),
        None => body.iter().map(|row| as_record(titles, row, measure)).collect::<Vec<_>>().join(&Cell::new()),
    }
}

fn as_grid(rows: &[Vec<Cell>], widths: &[usize], measure: Measure) -> Vec<Cell> {
    let mut lines = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let wrapped = row.iter().zip(widths).map(|(content, &columns)| Measure { columns, ..measure }.wrap(content));
        let wrapped: Vec<Vec<Cell>> = wrapped.collect();
        for line in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
            let part =
                |(lines, &columns): (&Vec<Cell>, &usize)| padded(lines.get(line).cloned().unwrap_or_default(), columns);
            lines.push(wrapped.iter().zip(widths).map(part).collect::<Vec<_>>().join(&span(GUTTER, FAINT)));
        }
        if index == 0 {
            lines.push(cell(widths.iter().map(|&columns| "─".repeat(columns)).collect::<Vec<_>>().join("─┼─"), FAINT));
        }
    }
    lines
}

fn as_record(titles: &[Cell], row: &[Cell], measure: Measure) -> Vec<Cell> {
    let field =
        |(title, value): (&Cell, &Cell)| measure.wrap(&[title.clone(), cell(": ", FAINT), value.clone()].concat());
    titles.iter().zip(row).flat_map(field).collect()
}
