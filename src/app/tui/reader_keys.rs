//! What the keys do in the reader.

use crossterm::event::{KeyCode, KeyEvent};

use super::effect::KeyOutcome;
use super::keymap::{KeyAction, Landmark, Motion};
use super::pages::reader::{ReaderLine, Surroundings, agent_on_line};
use super::prose::has_match;
use super::reading::{Place, Reading};
use super::state::UiState;
use super::typed_line::edit_line;
use super::view::{FrameInput, View};
use crate::app::insight::conversation::ThreadFile;
use crate::app::insight::search::{Direction, Pattern, Query, SeekRequest, Syntax, TextKind};
use crate::transcript::Thread;

fn place_of(line: &ReaderLine) -> Place {
    Place::Line { offset: line.item.entry.place.offset, id: line.item.entry.id, line: line.index }
}

impl UiState {
    /// Changes the reader's state, going by what is around its cursor. Returns `None` if that is not known yet.
    fn update_reading<T>(
        &mut self,
        frame: FrameInput,
        change: impl FnOnce(&mut Reading, &Surroundings) -> T,
    ) -> Option<T> {
        let mut reading = self.reading()?.clone();
        let around = Surroundings::of(View { frame, ui: self }, &reading, self.page_size())?;
        // The cursor stays where it is on the screen, unless the change moves it.
        reading.row = around.cursor - around.top;
        let outcome = change(&mut reading, &around);
        *self.reading_mut()? = reading;
        Some(outcome)
    }

    /// Returns `None` if the reader is not in view, or the action means there what it means elsewhere.
    pub(super) fn perform_in_reader(&mut self, action: KeyAction, frame: FrameInput) -> Option<KeyOutcome> {
        let reading = self.reading_mut()?;
        match action {
            KeyAction::Search => reading.typed = Some(String::new()),
            KeyAction::Read => drop(self.pages.pop()),
            KeyAction::Pause => self.move_in_reader(Motion::PageDown, frame),
            KeyAction::Follow => self.move_in_reader(Motion::Last, frame),
            KeyAction::Open => return Some(self.open_item(frame).map(|()| None)),
            KeyAction::Seek(landmark, direction) => return Some(self.seek(landmark, direction, frame).map(|()| None)),
            _ => return None,
        }
        Some(Ok(None))
    }

    /// Returns `None` unless the key is part of what is typed after `/`.
    pub(super) fn type_in_reader(&mut self, key: KeyEvent, frame: FrameInput) -> Option<KeyOutcome> {
        if !matches!(key.code, KeyCode::Enter | KeyCode::Esc) {
            return self.edit_in_reader(|typed| edit_line(typed, key))?.then_some(Ok(None));
        }
        let reading = self.reading_mut().filter(|reading| reading.typed.is_some())?;
        (reading.typed, reading.last_match, reading.seek) = (None, None, None);
        if key.code == KeyCode::Esc {
            reading.pattern = None;
            return Some(Ok(None));
        }
        let direction = if reading.place == Place::End { Direction::Earlier } else { Direction::Later };
        Some(self.seek(Landmark::Match, direction, frame).map(|()| None))
    }

    /// Changes what is being typed into the reader's search. Returns `None` if nothing is.
    pub(super) fn edit_in_reader<T>(&mut self, edit: impl FnOnce(&mut String) -> T) -> Option<T> {
        let reading = self.reading_mut()?;
        let typed = reading.typed.as_mut()?;
        let outcome = edit(typed);
        reading.pattern = Pattern::new(typed, Syntax::Phrase).ok().filter(|_| !typed.is_empty());
        Some(outcome)
    }

    pub(super) fn move_in_reader(&mut self, motion: Motion, frame: FrameInput) {
        let leap = self.page_rows.max(3) as isize - 2;
        let Some(reading) = self.reading_mut() else { return };
        (reading.seek, reading.last_match) = (None, None);
        let (lines, rows) = match motion {
            Motion::First => return reading.place = Place::Start,
            Motion::Last => return reading.place = Place::End,
            Motion::Up => (-1, -1),
            Motion::Down => (1, 1),
            Motion::PageUp => (-leap, 0),
            Motion::PageDown => (leap, 0),
        };
        self.update_reading(frame, |reading, around| {
            let last = around.lines.len() - 1;
            let cursor = around.cursor.saturating_add_signed(lines).min(last);
            let is_at_end = lines > 0 && cursor == last && !around.conversation.has_later;
            reading.place = if is_at_end { Place::End } else { place_of(&around.lines[cursor]) };
            reading.row = reading.row.saturating_add_signed(rows);
        });
    }

    fn open_item(&mut self, frame: FrameInput) -> Result<(), &'static str> {
        let view = View { frame, ui: self };
        let around = self.reading().and_then(|reading| Surroundings::of(view, reading, self.page_size()));
        let line = around.map(|around| (around.item(), around.lines[around.cursor].index));
        let (item, line) =
            line.filter(|(item, _)| item.can_fold()).ok_or("Move to a line that starts with ▸ or → first.")?;
        if let Some(agent) = agent_on_line(view, item, line) {
            let thread = Thread { session: item.entry.thread.session.clone(), agent: Some(agent.id.clone()) };
            self.read(Reading::new(ThreadFile { thread, path: None }, Place::Start));
            return Ok(());
        }
        self.update_reading(frame, |reading, around| {
            let (item, lines_above) = (around.item(), around.lines[around.cursor].index);
            reading.unfolded.retain(|offset| item.offsets().all(|own| own != *offset));
            reading.place = Place::Line { offset: item.entry.place.offset, id: item.entry.id, line: 0 };
            if item.sections.is_some() {
                reading.row = reading.row.saturating_sub(lines_above);
            } else {
                reading.unfolded.push(item.entry.place.offset);
                // What opens needs room below the cursor.
                reading.row = reading.row.min(around.lines.len().min(8) / 2);
            }
        });
        Ok(())
    }

    fn seek(&mut self, landmark: Landmark, direction: Direction, frame: FrameInput) -> Result<(), &'static str> {
        self.seeks += 1;
        let number = self.seeks;
        let Some(reading) = self.reading_mut() else { return Ok(()) };
        let query = match landmark {
            Landmark::Prompt => {
                Pattern::new("", Syntax::Literal).ok().map(|any| Query::of_any_time(any, [TextKind::Prompt]))
            }
            Landmark::Match => reading.pattern.clone().map(|it| Query::of_any_time(it, TextKind::ALL)),
        };
        let query = query.ok_or("Press / to say what to find.")?;
        if let Some(seek) = reading.seek.as_mut().filter(|seek| seek.query == query && seek.direction == direction) {
            seek.count += 1;
            return Ok(());
        }
        self.update_reading(frame, |reading, around| {
            let item = around.item();
            let is_own = |line: &&ReaderLine| line.item.entry.id == item.entry.id;
            let is_match = |line: &&ReaderLine| landmark == Landmark::Match && has_match(&line.content);
            let within_item = match direction {
                Direction::Later => around.lines[around.cursor + 1..].iter().take_while(is_own).find(is_match),
                Direction::Earlier => around.lines[..around.cursor].iter().rev().take_while(is_own).find(is_match),
            };
            if let Some(line) = within_item {
                return (reading.place, reading.seek) = (place_of(line), None);
            }
            // A folded item may hold a match that is not in view.
            let is_seen = item.sections.is_some() || landmark == Landmark::Prompt;
            let except = item.offsets().filter(|_| is_seen).collect();
            let offset = reading.last_match.filter(|_| landmark == Landmark::Match).unwrap_or(item.entry.place.offset);
            let from = if reading.place == Place::End { u64::MAX } else { offset };
            reading.seek =
                Some(SeekRequest { source: reading.source.clone(), query, direction, from, except, count: 1, number });
        });
        Ok(())
    }

    /// Moves the cursor once the observer has found what the reader was looking for.
    pub(super) fn finish_seek(&mut self, frame: FrameInput) {
        let Some(reading) = self.reading_mut() else { return };
        let answer = reading.seek.as_ref().and_then(|seek| frame.snapshot.live.responses.get(seek)?.as_ref());
        let Some((hit, seek)) = answer.and_then(|hit| Some((hit, reading.seek.take()?))) else { return };
        let is_prompt = seek.query.kinds == [TextKind::Prompt];
        match hit.as_ref().map(|hit| hit.line.start) {
            Some(offset) if is_prompt => {
                (reading.place, reading.row, reading.last_match) = (Place::Line { offset, id: 0, line: 0 }, 0, None);
            }
            Some(offset) => reading.go_to_match(offset, seek.direction),
            None => {
                let side = if seek.direction == Direction::Later { "later" } else { "earlier" };
                self.show_message(format!("No {side} {}.", if is_prompt { "prompt" } else { "match" }), frame.now);
            }
        }
    }
}
