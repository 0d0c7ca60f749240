//! The interface: five panes, drawn from the observer's snapshots.

mod bars;
mod clipboard;
mod draw;
mod input;
mod keymap;
mod layout;
#[cfg(windows)]
mod legacy_console;
mod marks;
mod news;
mod outside;
mod pages;
mod panes;
mod run;
mod selection;
mod signals;
mod state;
mod table;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod view;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
pub(crate) use run::run;
pub(crate) use signals::{Signalled, Signals};
use state::Ui;
pub(crate) use theme::Theme;
use view::Scene;

use crate::app::observer::{self, Inputs};
use crate::system::time::Millis;

/// Each binding's keys, and what they do.
pub(crate) fn keys() -> impl Iterator<Item = (String, &'static str)> {
    keymap::BINDINGS.iter().map(|binding| (binding.keys.join(" "), binding.help))
}

/// One finished frame, as lines of text.
pub(crate) fn frame_once(inputs: Inputs, now: Millis, (width, height): (u16, u16), theme: Theme) -> Vec<String> {
    let (zone, home, mut ui) = (inputs.zone.clone(), inputs.places.home().to_owned(), Ui::default());
    let snapshot = observer::look_once(inputs, now, |snapshot| ui.settle(&snapshot.live));
    let mut screen = Buffer::empty(Rect::new(0, 0, width, height));
    draw::draw(&mut screen, Scene { snapshot: &snapshot, now, zone: &zone, home: &home }, &mut ui, theme);
    lines_of(&screen)
}

fn lines_of(screen: &Buffer) -> Vec<String> {
    let rows = screen.content.chunks(usize::from(screen.area.width).max(1));
    rows.map(|row| text_of(row).trim_end().to_owned()).collect()
}

fn text_of(cells: &[ratatui::buffer::Cell]) -> String {
    let (mut text, mut column) = (String::new(), 0);
    // A wide character covers the cell after it.
    while let Some(cell) = cells.get(column) {
        text += cell.symbol();
        column += crate::text::width(cell.symbol()).max(1);
    }
    text
}
