//! Draws one frame.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Widget};

use super::layout::{self, Chrome};
use super::panes::{Pane, Room, Rows};
use super::state::Ui;
use super::table::{self, Cell, cell, fit_parts};
use super::theme::{ACCENT, FAINT, FOCUS, PLAIN, SELECTED, STRONG, Theme, span};
use super::view::{Scene, View};
use super::{bars, pages};
use crate::text;

const FOOTER_FROM: u16 = 8;

/// It changes `ui` only to remember how far each list was scrolled, and what is where.
pub(super) fn draw(screen: &mut Buffer, scene: Scene, ui: &mut Ui, theme: Theme) {
    let whole = screen.area;
    if whole.is_empty() {
        return;
    }
    ui.regions.clear();
    let (view, columns) = (View { scene, ui }, usize::from(whole.width));
    put(screen, whole, 0, bars::header(view, columns));
    let footer = (whole.height >= FOOTER_FROM || ((ui.is_typing || ui.message.is_some()) && whole.height > 1))
        .then(|| bars::footer(view, columns));
    let body = Rect { y: whole.y + 1, height: whole.height - 1 - u16::from(footer.is_some()), ..whole };
    footer.into_iter().for_each(|footer| put(screen, whole, whole.height - 1, footer));

    if ui.pages.is_empty() {
        let wanted = |pane: Pane, width: u16| {
            pane.rows(view, Room { width: width.into(), height: usize::MAX }).wanted_height(body.height.into()) as u16
        };
        let layout = layout::arrange(body, ui.focus, ui.is_zoomed, wanted);
        if let Some(area) = layout.tabs {
            let hidden = Pane::ALL.into_iter().filter(|pane| layout.panes.iter().all(|(shown, ..)| shown != pane));
            put(
                screen,
                area,
                0,
                fit_parts(hidden.map(|pane| (pane.precedence(), cell(pane.title(), FAINT))).collect(), "  ", columns),
            );
        }
        layout.panes.into_iter().for_each(|(pane, area, chrome)| draw_pane(screen, scene, ui, pane, area, chrome));
    } else {
        draw_page(screen, scene, ui, body);
    }
    theme.apply(screen);
}

fn put(screen: &mut Buffer, area: Rect, row: u16, line: impl Into<Line<'static>>) {
    if row < area.height {
        screen.set_line(area.x, area.y + row, &line.into(), area.width);
    }
}

/// `title` is cut if it must be, and `note` is shown whole or not at all.
fn frame(screen: &mut Buffer, area: Rect, chrome: Chrome, is_focused: bool, title: Cell, note: Vec<(u8, Cell)>) {
    let borders = if chrome == Chrome::Box { Borders::ALL } else { Borders::TOP };
    Block::new().borders(borders).border_style(if is_focused { ACCENT } else { FAINT }).render(area, screen);
    let pad = |part: Cell| [cell(" ", PLAIN), part, cell(" ", PLAIN)].concat();
    let room = usize::from(area.width).saturating_sub(4);
    let title = pad(table::cut(title, room));
    let note = fit_parts(note, "  ", room.saturating_sub(table::width(&title) + 1));
    let mut write = |x: usize, part: Cell| {
        let place =
            Rect { x: area.x + x as u16, width: table::width(&part) as u16, height: 1, ..area }.intersection(area);
        place.positions().for_each(|position| screen[position].reset());
        put(screen, place, 0, part);
    };
    write(1, title);
    if !note.is_empty() {
        write(usize::from(area.width) - table::width(&note) - 3, pad(note));
    }
}

fn draw_pane(screen: &mut Buffer, scene: Scene, ui: &mut Ui, pane: Pane, area: Rect, chrome: Chrome) {
    let (view, inner, is_focused) = (View { scene, ui }, chrome.inner(area), ui.focus == pane);
    let room = Room { width: inner.width.into(), height: inner.height.into() };
    let rows = pane.rows(view, room);
    let top = first_row(ui, pane, &rows, room.height);
    let mut used = 0;
    let shown = (top..rows.targets.len()).map(|index| rows.row(index)).take_while(|row| {
        used += row.height();
        used - row.height() < room.height
    });
    let shown = table::lay_out(rows.columns, shown.collect(), room.width);

    let mut title = cell(pane.title(), if is_focused { FOCUS } else { STRONG });
    title.extend(rows.subject.iter().map(|subject| span(format!(" · {subject}"), PLAIN)));
    let search = &ui.list(pane).search;
    title.extend((!search.is_empty()).then(|| span(format!(" /{search}"), ACCENT)));
    let below = rows.targets.len() - top - shown.len();
    let mut note = if room.height == 0 { pane.summary(view) } else { Vec::new() };
    let more = if pane == Pane::Live && view.window().is_some() { "+" } else { "" };
    note.extend((room.height > 0 && below > 0).then(|| (0, cell(format!("↓ {below}{more}"), FAINT))));
    frame(screen, area, chrome, is_focused, title, note);

    // The newest event is not marked: a bar that jumps with each line would only distract.
    let is_marked = is_focused && (pane != Pane::Live || ui.anchor.is_some());
    let (mut y, mut regions) = (0, vec![(area, pane, None)]);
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
        if index == rows.selected && is_marked {
            screen.set_style(first, SELECTED.fg(Color::Reset).remove_modifier(Modifier::DIM));
        }
    }
    if rows.targets.is_empty() {
        let why = if search.is_empty() { rows.why_empty.clone() } else { "Nothing matches.".to_owned() };
        (0..)
            .zip(text::wrap(&text::sanitise(&why), room.width))
            .for_each(|(y, line)| put(screen, inner, y, cell(line, FAINT)));
    }
    let top_target = rows.targets.get(top).filter(|_| pane == Pane::Live).cloned();
    drop(rows);
    ui.regions.extend(regions);
    (ui.list_mut(pane).top, ui.list_mut(pane).top_target) = (top, top_target);
    ui.page_rows = if is_focused { room.height } else { ui.page_rows };
}

fn first_row(ui: &Ui, pane: Pane, rows: &Rows, height: usize) -> usize {
    let list = ui.list(pane);
    let from = |top| table::scroll(top, rows.selected, rows.targets.len(), height, |index| rows.row(index).height());
    let held = list.top_target.as_ref().and_then(|held| rows.targets.iter().position(|target| target == held));
    // Those who need you, and what is broken, are at the top, and only the user scrolls them away.
    match pane {
        Pane::Sessions if list.selected.is_none() || from(0) == 0 => 0,
        Pane::Hooks if ui.focus != pane => 0,
        _ => from(held.unwrap_or(list.top)),
    }
}

fn draw_page(screen: &mut Buffer, scene: Scene, ui: &mut Ui, area: Rect) {
    let Some(open) = ui.pages.last() else { return };
    let chrome = if area.width >= 60 && area.height >= 12 { Chrome::Box } else { Chrome::Rule };
    let inner = chrome.inner(area).inner(ratatui::layout::Margin::new(u16::from(chrome == Chrome::Box), 0));
    let height = usize::from(inner.height);
    let page = pages::build(View { scene, ui }, open, Room { width: inner.width.into(), height });
    let top = open.top.min(page.lines.len().saturating_sub(height));
    let below = page.lines.len().saturating_sub(top + height);
    frame(
        screen,
        area,
        chrome,
        true,
        cell(&page.title, FOCUS),
        (below > 0).then(|| (0, cell(format!("↓ {below}"), FAINT))).into_iter().collect(),
    );
    (0..inner.height).zip(page.lines.into_iter().skip(top)).for_each(|(y, line)| put(screen, inner, y, line));
    ui.page_rows = height;
    ui.pages.last_mut().into_iter().for_each(|open| open.top = top);
}
