//! Moves the selection between the rows of a page that lead somewhere, and scrolls the text between them.

use super::keymap::Motion;
use super::state::OpenPage;
use super::target::Target;

/// The line of each such row on its page, and where it leads.
pub(super) type Links = Vec<(usize, Target)>;

impl OpenPage {
    /// The index of the selected link: the chosen one if it is in view, or else the nearest one that is.
    pub(super) fn selected_link(&self, links: &Links, height: usize) -> Option<usize> {
        let first = links.partition_point(|(line, _)| *line < self.top);
        let end = links.partition_point(|(line, _)| *line < self.top.saturating_add(height));
        (first < end).then(|| self.link.clamp(first, end - 1))
    }

    /// `top` may end up beyond the page, since drawing clamps it.
    pub(super) fn move_by(&mut self, motion: Motion, links: &Links, height: usize) {
        let selected = self.selected_link(links, height);
        self.link = selected.unwrap_or(self.link);
        let line_of = |index: Option<usize>| Some(links.get(index?)?.0);
        let leap = height.max(2) - 1;
        match motion {
            Motion::Up => match line_of(selected.and_then(|index| index.checked_sub(1))) {
                Some(line) => (self.link, self.top) = (self.link - 1, self.top.min(line)),
                None => self.top = self.top.saturating_sub(1),
            },
            Motion::Down => match line_of(selected.map(|index| index + 1)) {
                Some(line) => (self.link, self.top) = (self.link + 1, self.top.max((line + 1).saturating_sub(height))),
                None => self.top = self.top.saturating_add(1),
            },
            Motion::PageUp => (self.link, self.top) = (self.link.saturating_sub(leap), self.top.saturating_sub(leap)),
            Motion::PageDown => (self.link, self.top) = (self.link.saturating_add(leap), self.top.saturating_add(leap)),
            Motion::First => (self.link, self.top) = (0, 0),
            Motion::Last => (self.link, self.top) = (usize::MAX, usize::MAX),
        }
    }
}
