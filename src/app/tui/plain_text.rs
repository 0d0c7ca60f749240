//! Turns a drawn screen into text.

use ratatui::buffer::{Buffer, Cell};

pub(super) fn lines_of(screen: &Buffer) -> Vec<String> {
    let rows = screen.content.chunks(usize::from(screen.area.width).max(1));
    rows.map(|row| text_of(row).trim_end().to_owned()).collect()
}

pub(super) fn text_of(cells: &[Cell]) -> String {
    let mut text = String::new();
    let mut column = 0;
    // A wide character covers the cell after it.
    while let Some(cell) = cells.get(column) {
        text += cell.symbol();
        column += crate::text::width(cell.symbol()).max(1);
    }
    text
}
