//! The definition of a page that is opened by a key of its own.

use super::page::Page;
use crate::app::insight::request::AnyRequest;
use crate::app::tui::keymap::{Binding, KeyAction};
use crate::app::tui::view::View;

pub(super) struct KeyedPage {
    /// The name identifies the page, and is its label in the footer.
    pub name: &'static str,
    pub keys: &'static [&'static str],
    /// Its line in the help and in the manual.
    pub help: &'static str,
    /// When the footer is short of room, the highest rank is left out first.
    pub footer_rank: u8,
    /// Returns the request for the data that the page needs beyond the snapshot. It is called before each frame.
    pub request: fn(View) -> Option<AnyRequest>,
    /// Writes the page. `View::response` gives the response to its request.
    pub write: fn(&mut Page, View),
}

impl KeyedPage {
    pub fn binding(&self) -> Binding {
        let hint = Some((self.name, self.footer_rank));
        Binding { keys: self.keys, action: KeyAction::OpenPage(self.name), help: self.help, hint }
    }
}
