//! Where each pane goes. Wide screens have two columns of boxes; narrow ones stack the panes under plain rules.

use ratatui::layout::Rect;

use super::pane::Pane;

const MIN_WIDTH_FOR_TWO_COLUMNS: u16 = 96;
const MIN_WIDTH_FOR_THREE_COLUMNS: u16 = 150;
/// Below this, the five boxes of the usual layout would be mostly border.
const MIN_HEIGHT_FOR_BOXES: u16 = 16;
/// Below this height, the shrunk panes cannot each have a line, so they share one.
const MIN_HEIGHT_FOR_ALL_PANES: u16 = 14;

/// The columns and lines that a pane or a page may fill.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    /// For callers that only ask which rows there are, since that does not depend on the size.
    pub const ANY: Self = Self { width: 200, height: usize::MAX };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Border {
    Box,
    /// A title on a horizontal line. If the pane has no room for rows, it is only that line.
    Rule,
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    pub panes: Vec<(Pane, Rect, Border)>,
    /// The line that names the panes for which there is no room.
    pub tabs: Option<Rect>,
}

impl Border {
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

/// `wanted` says how many lines a pane could fill at a given width. `session_lines` is how many the running sessions
/// need.
pub(super) fn arrange(
    area: Rect,
    focus: Pane,
    is_zoomed: bool,
    session_lines: u16,
    wanted: impl Fn(Pane, u16) -> u16,
) -> Layout {
    use Pane::{Cost, Hooks, Inventory, Live, Sessions};

    let border = if area.width >= MIN_WIDTH_FOR_TWO_COLUMNS && area.height >= MIN_HEIGHT_FOR_BOXES {
        Border::Box
    } else {
        Border::Rule
    };
    let mut layout = Layout::default();
    let mut stack = |panes: &[Pane], x: u16, width: u16, height: u16| {
        let column = Rect { x: area.x + x, width, height, ..area };
        let heights =
            share_rows(panes, focus, height, border, session_lines, |pane| wanted(pane, border.inner(column).width));
        let mut y = area.y;
        for (&pane, height) in panes.iter().zip(heights).filter(|(_, height)| *height > 0) {
            layout.panes.push((pane, Rect { y, height, ..column }, border));
            y += height;
        }
    };
    let gap = u16::from(border == Border::Rule) * 2;
    let side = (area.width / 5 * 2).min(64);
    if is_zoomed {
        stack(&[focus], 0, area.width, area.height);
    } else if area.width >= MIN_WIDTH_FOR_THREE_COLUMNS && border == Border::Rule {
        let left = area.width / 8 * 3;
        let side = area.width / 4;
        stack(&[Sessions], 0, left - gap, area.height);
        stack(&[Live], left, area.width - left - side - gap, area.height);
        stack(&[Cost, Hooks, Inventory], area.width - side, side, area.height);
    } else if area.width >= MIN_WIDTH_FOR_TWO_COLUMNS {
        stack(&[Sessions, Live], 0, area.width - side - gap, area.height);
        stack(&[Cost, Hooks, Inventory], area.width - side, side, area.height);
    } else if area.height >= MIN_HEIGHT_FOR_ALL_PANES {
        stack(&Pane::ALL, 0, area.width, area.height);
    } else {
        let has_tabs = area.height >= 6;
        let shown: &[Pane] = if focus == Sessions && has_tabs { &[Sessions, Live] } else { &[focus] };
        stack(shown, 0, area.width, area.height - u16::from(has_tabs));
        layout.tabs = has_tabs.then(|| Rect { y: area.bottom() - 1, height: 1, ..area });
    }
    layout
}

/// Returns the height of each pane, including its border.
fn share_rows(
    panes: &[Pane],
    focus: Pane,
    height: u16,
    border: Border,
    session_lines: u16,
    wanted: impl Fn(Pane) -> u16,
) -> Vec<u16> {
    let mut order: Vec<usize> = (0..panes.len()).collect();
    order.sort_by_key(|&index| (panes[index] != focus, panes[index].precedence()));
    let wanted: Vec<u16> =
        panes.iter().map(|&pane| wanted(pane).max((pane == focus).into()).saturating_add(border.rows())).collect();
    let mut heights = vec![0; panes.len()];
    let mut left = height;
    let mut grow = |index: usize, to: u16| {
        let more = to.saturating_sub(heights[index]).min(left);
        heights[index] += more;
        left -= more;
    };
    let is_main = |index: usize| panes[index] == focus || matches!(panes[index], Pane::Sessions | Pane::Live);

    for &index in order.iter() {
        grow(index, border.rows() + u16::from(border == Border::Box));
    }
    let rows = height.saturating_sub(border.rows() * panes.len() as u16);
    if let Some(index) = panes.iter().position(|&pane| pane == Pane::Sessions) {
        let kept_for_focus = if focus == Pane::Sessions { 0 } else { 2 };
        grow(index, wanted[index].min(border.rows() + session_lines.min(rows.saturating_sub(kept_for_focus))));
    }
    // Each round gives every pane a larger share, in order, until the rows run out.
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
            grow(index, wanted[index].min(border.rows() + share));
        }
    }
    // The feed gets the remaining rows. Without a feed, each pane first grows to the height that it wants.
    let feed = panes.iter().position(|&pane| pane == Pane::Live);
    if feed.is_none() {
        for &index in &order {
            grow(index, wanted[index]);
        }
    }
    grow(feed.or(panes.iter().position(|&pane| pane == Pane::Cost)).unwrap_or(0), height);
    heights
}
