//! Draws one frame.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Widget};

use super::layout::{self, Border, Size};
use super::pane::Pane;
use super::panes::{self, Rows};
use super::state::UiState;
use super::table::{self, Cell, cell, fit_parts};
use super::theme::{ACCENT, FAINT, FOCUS, PLAIN, SELECTED, STRONG, Theme, span};
use super::view::{FrameInput, View};
use super::{bars, pages};
use crate::app::display::terminal_text::wrap;
use crate::app::live::State;
use crate::text;

/// A screen with fewer lines than this has a footer only while there is a search or a message to show.
const MIN_HEIGHT_FOR_FOOTER: u16 = 8;

/// Draws one frame. `ui` is changed only to remember how far each list was scrolled, and where each row was drawn.
pub(super) fn draw(screen: &mut Buffer, frame: FrameInput, ui: &mut UiState, theme: Theme) {
    let whole = screen.area;
    if whole.is_empty() {
        return;
    }
    ui.regions.clear();
    let view = View { frame, ui };
    let columns = usize::from(whole.width);
    put(screen, whole, 0, bars::header(view, columns));
    let footer = (whole.height >= MIN_HEIGHT_FOR_FOOTER
        || ((ui.is_typing || ui.message.is_some()) && whole.height > 1))
        .then(|| bars::footer(view, columns));
    let body = Rect { y: whole.y + 1, height: whole.height - 1 - u16::from(footer.is_some()), ..whole };
    if let Some(footer) = footer {
        put(screen, whole, whole.height - 1, footer);
    }

    if ui.pages.is_empty() {
        let wanted = |pane: Pane, width: u16| {
            let rows = panes::rows(pane, view, Size { width: width.into(), height: usize::MAX });
            // Where the panes are stacked, an empty one gives up its room.
            let gives_way = width == whole.width && pane != ui.focus && panes::is_empty(pane, view);
            if gives_way { 0 } else { rows.wanted_height(body.height.into()) as u16 }
        };
        let running = view.live().changing.iter().filter(|session| session.state() != State::Ended);
        let session_lines: usize = running.map(|session| 1 + usize::from(session.state() == State::Waiting)).sum();
        let layout =
            layout::arrange(body, ui.focus, ui.is_zoomed, session_lines.min(body.height.into()) as u16, wanted);
        if let Some(area) = layout.tabs {
            let hidden = Pane::ALL.into_iter().filter(|pane| layout.panes.iter().all(|(shown, ..)| shown != pane));
            put(
                screen,
                area,
                0,
                fit_parts(hidden.map(|pane| (pane.precedence(), cell(pane.title(), FAINT))).collect(), "  ", columns),
            );
        }
        for (pane, area, border) in layout.panes {
            draw_pane(screen, frame, ui, pane, area, border);
        }
    } else {
        draw_page(screen, frame, ui, body);
    }
    theme.apply(screen);
}

fn put(screen: &mut Buffer, area: Rect, row: u16, line: impl Into<Line<'static>>) {
    if row < area.height {
        screen.set_line(area.x, area.y + row, &line.into(), area.width);
    }
}

fn highlight(screen: &mut Buffer, row: Rect) {
    screen.set_style(row, SELECTED.fg(Color::Reset).remove_modifier(Modifier::DIM));
}

/// `title` is cut if it must be, and `note` is shown whole or not at all.
fn draw_border(screen: &mut Buffer, area: Rect, border: Border, is_focused: bool, title: Cell, note: Vec<(u8, Cell)>) {
    let borders = if border == Border::Box { Borders::ALL } else { Borders::TOP };
    Block::new().borders(borders).border_style(if is_focused { ACCENT } else { FAINT }).render(area, screen);
    let pad = |part: Cell| [cell(" ", PLAIN), part, cell(" ", PLAIN)].concat();
    let room = usize::from(area.width).saturating_sub(4);
    let title = pad(table::cut(title, room));
    let note = fit_parts(note, "  ", room.saturating_sub(table::width(&title) + 1));
    let mut write = |x: usize, part: Cell| {
        let place =
            Rect { x: area.x + x as u16, width: table::width(&part) as u16, height: 1, ..area }.intersection(area);
        for position in place.positions() {
            screen[position].reset();
        }
        put(screen, place, 0, part);
    };
    write(1, title);
    if !note.is_empty() {
        write(usize::from(area.width) - table::width(&note) - 3, pad(note));
    }
}

fn draw_pane(screen: &mut Buffer, frame: FrameInput, ui: &mut UiState, pane: Pane, area: Rect, border: Border) {
    let view = View { frame, ui };
    let inner = border.inner(area);
    let is_focused = ui.focus == pane;
    let size = Size { width: inner.width.into(), height: inner.height.into() };
    let rows = panes::rows(pane, view, size);
    let top = first_row(ui, pane, &rows, size.height);
    let mut used = 0;
    let shown = (top..rows.targets.len()).map(|index| rows.row(index)).take_while(|row| {
        used += row.height();
        used - row.height() < size.height
    });
    let shown = table::lay_out(rows.columns, shown.collect(), size.width);

    let mut title = cell(pane.full_title(), if is_focused { FOCUS } else { STRONG });
    title.extend(rows.subject.iter().map(|subject| span(format!(" · {subject}"), PLAIN)));
    let search = &ui.list(pane).search;
    if !search.is_empty() {
        title.push(span(format!(" /{search}"), ACCENT));
    }
    let below = rows.targets.len() - top - shown.len();
    let mut note = if size.height == 0 { panes::summary(pane, view) } else { Vec::new() };
    let more = if pane == Pane::Live && view.window().is_some() { "+" } else { "" };
    if size.height > 0 && below > 0 {
        note.push((0, cell(format!("↓ {below}{more}"), FAINT)));
    }
    draw_border(screen, area, border, is_focused, title, note);

    // The newest event is not highlighted, since a bar that jumps with each new line would distract.
    let is_highlighted = is_focused && (pane != Pane::Live || ui.anchor.is_some());
    let mut y = 0;
    let mut regions = vec![(area, pane, None)];
    for (index, lines) in (top..).zip(shown) {
        let first = Rect { y: inner.y + y, height: 1, ..inner };
        regions.push((
            Rect { height: lines.len() as u16, ..first }.intersection(inner),
            pane,
            Some(rows.targets[index].clone()),
        ));
        for line in lines {
            put(screen, inner, y, line);
            y += 1;
        }
        if index == rows.selected && is_highlighted {
            highlight(screen, first);
        }
    }
    if rows.targets.is_empty() {
        let why = match pane {
            _ if search.is_empty() => &rows.why_empty,
            Pane::Sessions => "Nothing matches here. Enter searches all that was said.",
            _ => "Nothing matches.",
        };
        for (y, line) in (0..).zip(wrap(&text::sanitise(why), size.width)) {
            put(screen, inner, y, cell(line, FAINT));
        }
    }
    let top_target = rows.targets.get(top).filter(|_| pane == Pane::Live).cloned();
    drop(rows);
    ui.regions.extend(regions);
    ui.list_mut(pane).top = top;
    ui.list_mut(pane).top_target = top_target;
    if is_focused {
        ui.page_rows = size.height;
    }
}

fn first_row(ui: &UiState, pane: Pane, rows: &Rows, height: usize) -> usize {
    let list = ui.list(pane);
    let from = |top| table::scroll(top, rows.selected, rows.targets.len(), height, |index| rows.row(index).height());
    let previous_top =
        list.top_target.as_ref().and_then(|previous_top| rows.targets.iter().position(|target| target == previous_top));
    // Waiting sessions and broken hooks are at the top, and stay in view unless the user scrolls away.
    match pane {
        Pane::Sessions if list.selected.is_none() || from(0) == 0 => 0,
        Pane::Hooks if ui.focus != pane => 0,
        _ => from(previous_top.unwrap_or(list.top)),
    }
}

fn draw_page(screen: &mut Buffer, frame: FrameInput, ui: &mut UiState, area: Rect) {
    let Some(open) = ui.pages.last() else { return };
    let border = if area.width >= 60 && area.height >= 12 { Border::Box } else { Border::Rule };
    let inner = border.inner(area).inner(ratatui::layout::Margin::new(u16::from(border == Border::Box), 0));
    let height = usize::from(inner.height);
    let page = pages::build(View { frame, ui }, open, Size { width: inner.width.into(), height });
    let top = open.top.min(page.lines.len().saturating_sub(height));
    let below = page.lines.len().saturating_sub(top + height);
    // A page's own note matters more than the end of its title.
    let note_columns = if page.note.is_empty() { 0 } else { table::width(&page.note) + 4 };
    draw_border(
        screen,
        area,
        border,
        true,
        table::cut(cell(&page.title, FOCUS), usize::from(area.width).saturating_sub(4 + note_columns)),
        vec![(0, if below > 0 { cell(format!("↓ {below}"), FAINT) } else { page.note })],
    );
    for (y, line) in (0..inner.height).zip(page.lines.into_iter().skip(top)) {
        put(screen, inner, y, line);
    }
    ui.page_rows = height;
    ui.page_columns = inner.width.into();
    if let Some(open) = ui.pages.last_mut() {
        open.top = top;
        let link = open.selected_link(&page.links, height).map(|link| page.links[link].0 - top);
        if let Some(line) = link.or(page.selected_line).filter(|&line| line < height) {
            highlight(screen, Rect { y: inner.y + line as u16, height: 1, ..inner });
        }
    }
}
