//! The reader: one thread's whole conversation, around a cursor.

mod item_lines;

pub(in crate::app::tui) use item_lines::agent_on_line;
use item_lines::lines_of;

use super::page::Page;
use crate::app::insight::conversation::{Conversation, Item};
use crate::app::insight::search::Direction;
use crate::app::tui::layout::Size;
use crate::app::tui::prose::{Measure, has_match};
use crate::app::tui::reading::{Place, Reading};
use crate::app::tui::table::{Cell, cell};
use crate::app::tui::theme::{ACCENT, DOUBTFUL, FAINT};
use crate::app::tui::view::View;

/// Longer lines are hard to follow with the eye.
const WIDEST_TEXT: usize = 120;

pub(in crate::app::tui) struct ReaderLine<'a> {
    pub item: &'a Item,
    /// Its place among the item's lines.
    pub index: usize,
    pub content: Cell,
}

/// The lines from a page before the cursor to a page after it. The rest of the conversation is not laid out.
pub(in crate::app::tui) struct Surroundings<'a> {
    pub conversation: &'a Conversation,
    pub lines: Vec<ReaderLine<'a>>,
    /// Indices in `lines`.
    pub cursor: usize,
    pub top: usize,
}

impl<'a> Surroundings<'a> {
    /// `None` until the part of the file that holds the cursor has been read, and if there is nothing to show.
    pub fn of(view: View<'a>, reading: &Reading, size: Size) -> Option<Self> {
        let conversation = view.response(&reading.request())?.as_ref()?;
        let (items, current) = (&conversation.items, item_at(conversation, reading.place)?);
        let measure = Measure { columns: size.width.min(WIDEST_TEXT), pattern: reading.pattern.as_ref() }.narrowed(1);
        let lines_at = |position: usize| {
            let item = &items[position];
            let mut lines = lines_of(view, item, measure);
            // Folded lines follow each other closely.
            let is_short = |item: &Item| item.sections.is_none();
            lines
                .extend(items.get(position + 1).filter(|next| !is_short(item) || !is_short(next)).map(|_| Cell::new()));
            Vec::from_iter(lines.into_iter().enumerate().map(|(index, content)| ReaderLine { item, index, content }))
        };
        let own = lines_at(current);
        let is_match = |line: &ReaderLine| has_match(&line.content);
        let line = match reading.place {
            Place::Start => None,
            Place::End => Some(usize::MAX),
            Place::Line { line, .. } => Some(line),
            Place::Match { direction: Direction::Later, .. } => own.iter().position(is_match),
            Place::Match { direction: Direction::Earlier, .. } => own.iter().rposition(is_match),
        };
        let line = line.unwrap_or(0).min(own.len().checked_sub(1)?);

        let a_page_of = |positions: &mut dyn Iterator<Item = usize>| {
            let (mut blocks, mut count) = (Vec::new(), 0);
            while let Some(lines) = positions.next().filter(|_| count <= 2 * size.height).map(lines_at) {
                count += lines.len();
                blocks.push(lines);
            }
            blocks
        };
        let mut lines: Vec<ReaderLine> = a_page_of(&mut (0..current).rev()).into_iter().rev().flatten().collect();
        let cursor = lines.len() + line;
        lines.extend(own.into_iter().chain(a_page_of(&mut (current + 1..items.len())).into_iter().flatten()));
        let row = reading.row.min(size.height.saturating_sub(1));
        let top = cursor.saturating_sub(row).min(lines.len().saturating_sub(size.height));
        Some(Self { conversation, lines, cursor, top })
    }

    pub fn item(&self) -> &'a Item {
        self.lines[self.cursor].item
    }
}

fn item_at(conversation: &Conversation, place: Place) -> Option<usize> {
    let Conversation { items, span, has_later, .. } = conversation;
    let (offset, id) = match place {
        Place::Start => (0, None),
        Place::End => return items.len().checked_sub(1),
        Place::Line { offset, id, .. } => (offset, Some(id)),
        Place::Match { offset, .. } => (offset, None),
    };
    if offset < span.start || (offset >= span.end && *has_later) {
        return None;
    }
    let is_on_line = |item: &Item| item.offsets().any(|it| it == offset);
    (items.iter().position(|item| is_on_line(item) && Some(item.entry.id) == id))
        .or_else(|| items.iter().position(is_on_line))
        .or_else(|| items.iter().position(|item| item.entry.place.offset > offset))
        .or(items.len().checked_sub(1))
}

pub(super) fn write(page: &mut Page, view: View, reading: &Reading) {
    let thread = &reading.source.thread;
    let session = view.live().session(&thread.session);
    let subject = match (session, thread.agent.as_deref()) {
        (Some(session), None) => session.title.clone(),
        (Some(session), agent) => Some(format!("agent {}", session.thread_label(agent))),
        (None, _) => None,
    };
    let parts = ["Read".to_owned()].into_iter().chain(session.map(|it| it.project_name())).chain(subject);
    page.title = parts.collect::<Vec<_>>().join(" · ");

    let Some(around) = Surroundings::of(view, reading, Size { width: page.columns, height: page.height }) else {
        let why = match view.response(&reading.request()) {
            Some(None) if view.live().progress.has_begun => {
                "It has no transcript. Only its cost and its title are kept."
            }
            Some(Some(all)) if all.span.start == 0 && !all.has_later => {
                all.warning.as_deref().unwrap_or("No prompt yet.")
            }
            _ => "Reading…",
        };
        return page.text(why, FAINT);
    };
    let share = around.item().entry.place.offset * 100 / around.conversation.file_size.max(1);
    page.note = match reading.place {
        _ if reading.seek.is_some() => cell("searching…", ACCENT),
        Place::End => cell("end", FAINT),
        _ => cell(format!("{share}%"), FAINT),
    };
    if around.conversation.warning.is_some() {
        page.note.splice(..0, cell("▲ lines skipped  ", DOUBTFUL));
    }
    for (index, line) in around.lines.into_iter().enumerate().skip(around.top).take(page.height) {
        page.line([cell(if index == around.cursor { "▌" } else { " " }, ACCENT), line.content].concat());
    }
}
