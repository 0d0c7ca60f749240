//! The interface: five panes, drawn from the observer's snapshots.

mod alerts;
mod bars;
mod clipboard;
mod draw;
mod effect;
mod input;
mod keymap;
mod layout;
#[cfg(windows)]
mod legacy_console;
mod page_links;
mod pages;
mod pane;
mod panes;
mod plain_text;
mod programs;
mod prose;
mod reader_keys;
mod reading;
mod requests;
mod run;
mod search_keys;
mod selection;
mod signals;
mod state;
mod symbols;
mod table;
mod target;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod typed_line;
mod view;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
pub(crate) use run::run;
pub(crate) use signals::{SignalMeaning, Signals};
use state::UiState;
pub(crate) use theme::Theme;
use view::FrameInput;

use crate::app::observer::{self, ObserverInputs};
use crate::system::time::Millis;

/// Each binding's keys, and what they do.
pub(crate) fn keys() -> impl Iterator<Item = (String, &'static str)> {
    pages::BINDINGS.iter().map(|binding| (binding.keys.join(" "), binding.help))
}

/// Reads everything once, and returns one frame as lines of text.
pub(crate) fn frame_once(
    inputs: ObserverInputs,
    session: Option<String>,
    now: Millis,
    (width, height): (u16, u16),
    theme: Theme,
) -> Vec<String> {
    let zone = inputs.zone.clone();
    let home = inputs.places.home().to_owned();
    let mut ui = UiState::starting_on(session);
    let snapshot = observer::look_once(inputs, now, |snapshot| {
        requests::update(&mut ui, FrameInput { snapshot, now, zone: &zone, home: &home })
    });
    let mut screen = Buffer::empty(Rect::new(0, 0, width, height));
    draw::draw(&mut screen, FrameInput { snapshot: &snapshot, now, zone: &zone, home: &home }, &mut ui, theme);
    plain_text::lines_of(&screen)
}
