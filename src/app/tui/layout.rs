//! Where each pane goes. Wide screens have two columns of boxes; narrow ones stack the panes under plain rules.

use ratatui::layout::Rect;

use super::panes::Pane;

const TWO_COLUMNS_FROM: u16 = 96;
const THREE_COLUMNS_FROM: u16 = 150;
/// Below this, the five boxes of the usual layout would be mostly border.
const BOXES_FROM: u16 = 16;
/// Below this, a line for each shrunk pane is too dear, and they share one.
const OWN_LINES_FROM: u16 = 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Chrome {
    Box,
    /// A title on a rule. With nothing under it, the pane is shrunk to that line.
    Rule,
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    pub panes: Vec<(Pane, Rect, Chrome)>,
    /// The line that names the panes which have no place.
    pub tabs: Option<Rect>,
}

impl Chrome {
    pub fn inner(self, area: Rect) -> Rect {
        match self {
            Self::Box => area.inner(ratatui::layout::Margin::new(1, 1)),
            Self::Rule => Rect { y: area.y + area.height.min(1), height: area.height.saturating_sub(1), ..area },
        }
    }

    fn rows(self) -> u16 {
        if self == Self::Box { 2 } else { 1 }
    }
}

/// `wanted` gives the rows that a pane could fill at a width.
pub(super) fn arrange(area: Rect, focus: Pane, is_zoomed: bool, wanted: impl Fn(Pane, u16) -> u16) -> Layout {
    use Pane::{Cost, Hooks, Inventory, Live, Sessions};

    let chrome = if area.width >= TWO_COLUMNS_FROM && area.height >= BOXES_FROM { Chrome::Box } else { Chrome::Rule };
    let mut layout = Layout::default();
    let mut stack = |panes: &[Pane], x: u16, width: u16, height: u16| {
        let column = Rect { x: area.x + x, width, height, ..area };
        let heights = share_rows(panes, focus, height, chrome, |pane| wanted(pane, chrome.inner(column).width));
        let mut y = area.y;
        for (&pane, height) in panes.iter().zip(heights).filter(|(_, height)| *height > 0) {
            layout.panes.push((pane, Rect { y, height, ..column }, chrome));
            y += height;
        }
    };
    let gap = u16::from(chrome == Chrome::Rule) * 2;
    let side = (area.width / 5 * 2).min(64);
    if is_zoomed {
        stack(&[focus], 0, area.width, area.height);
    } else if area.width >= THREE_COLUMNS_FROM && chrome == Chrome::Rule {
        let (left, side) = (area.width / 8 * 3, area.width / 4);
        stack(&[Sessions], 0, left - gap, area.height);
        stack(&[Live], left, area.width - left - side - gap, area.height);
        stack(&[Cost, Hooks, Inventory], area.width - side, side, area.height);
    } else if area.width >= TWO_COLUMNS_FROM {
        stack(&[Sessions, Live], 0, area.width - side - gap, area.height);
        stack(&[Cost, Hooks, Inventory], area.width - side, side, area.height);
    } else if area.height >= OWN_LINES_FROM {
        stack(&Pane::ALL, 0, area.width, area.height);
    } else {
        let has_tabs = area.height >= 6;
        let shown: &[Pane] = if focus == Sessions && has_tabs { &[Sessions, Live] } else { &[focus] };
        stack(shown, 0, area.width, area.height - u16::from(has_tabs));
        layout.tabs = has_tabs.then(|| Rect { y: area.bottom() - 1, height: 1, ..area });
    }
    layout
}

/// The height of each pane, its chrome included.
fn share_rows(panes: &[Pane], focus: Pane, height: u16, chrome: Chrome, wanted: impl Fn(Pane) -> u16) -> Vec<u16> {
    let mut order: Vec<usize> = (0..panes.len()).collect();
    order.sort_by_key(|&index| (panes[index] != focus, panes[index].precedence()));
    let wanted: Vec<u16> = panes.iter().map(|&pane| wanted(pane).max(1).saturating_add(chrome.rows())).collect();
    let (mut heights, mut left) = (vec![0; panes.len()], height);
    let mut grow = |index: usize, to: u16| {
        let more = to.saturating_sub(heights[index]).min(left);
        (heights[index], left) = (heights[index] + more, left - more);
    };
    let is_main = |index: usize| panes[index] == focus || matches!(panes[index], Pane::Sessions | Pane::Live);

    order.iter().for_each(|&index| grow(index, chrome.rows() + u16::from(chrome == Chrome::Box)));
    // Each round gives every pane a larger share, in order, until the rows run out.
    let rows = height.saturating_sub(chrome.rows() * panes.len() as u16);
    for (focused, main, other) in [(rows / 3, rows / 4, 0), (rows / 2, rows / 3, 2), (rows * 3 / 4, rows / 3, rows / 6)]
    {
        for &index in &order {
            let share = if panes[index] == focus {
                focused
            } else if is_main(index) {
                main
            } else {
                other
            };
            grow(index, wanted[index].min(chrome.rows() + share));
        }
    }
    // The feed takes what is left, or else the pane that has most to show.
    let feed = panes.iter().position(|&pane| pane == Pane::Live);
    order.iter().filter(|_| feed.is_none()).for_each(|&index| grow(index, wanted[index]));
    grow(feed.or(panes.iter().position(|&pane| pane == Pane::Hooks)).unwrap_or(0), height);
    heights
}
