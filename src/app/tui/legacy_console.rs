//! Draws through the Windows console API, for a console that prints escape sequences as text.
//!
//! Wine's console prints them as text although it claims to support them, so crossterm's own detection is wrong there.

use std::io::{self, Write};

use crossterm::Command;
use crossterm::cursor::{self, MoveTo};
use crossterm::style::{Color, ResetColor, SetBackgroundColor, SetForegroundColor};
use crossterm::terminal::{Clear, ClearType};
use ratatui::backend::IntoCrossterm;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::Modifier;

use super::plain_text::text_of;

#[derive(Default)]
pub(super) struct LegacyConsole {
    shown: Buffer,
}

impl LegacyConsole {
    /// Returns `None` if the console obeys escape sequences. The test is to print one, and see that the cursor has not
    /// moved.
    pub fn detect() -> io::Result<Option<Self>> {
        crossterm::execute!(io::stdout(), cursor::MoveToColumn(0), ResetColor)?;
        Ok((cursor::position()?.0 > 0).then(Self::default))
    }

    /// The next frame is drawn whole.
    pub fn clear(&mut self) -> io::Result<()> {
        self.shown = Buffer::default();
        ResetColor.execute_winapi()?;
        Clear(ClearType::All).execute_winapi()
    }

    pub fn give_back(&mut self) -> io::Result<()> {
        self.clear()?;
        cursor::Show.execute_winapi()
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        let (width, height) = crossterm::terminal::size()?;
        // The last column is left empty. Writing to it would wrap the line, and on the bottom row would scroll the
        // screen.
        let mut frame = Buffer::empty(Rect::new(0, 0, width.saturating_sub(1).max(1), height));
        paint(&mut frame);
        if self.shown.area != frame.area {
            self.clear()?;
            cursor::Hide.execute_winapi()?;
        }
        let length = usize::from(frame.area.width);
        for (index, row) in frame.content.chunks(length).enumerate() {
            if self.shown.content.chunks(length).nth(index) != Some(row) {
                MoveTo(0, index as u16).execute_winapi()?;
                print_row(row)?;
            }
        }
        self.shown = frame;
        Ok(())
    }
}

fn print_row(row: &[Cell]) -> io::Result<()> {
    for run in row.chunk_by(|left, right| colours(left) == colours(right)) {
        let (foreground, background) = colours(&run[0]);
        SetForegroundColor(foreground).execute_winapi()?;
        SetBackgroundColor(background).execute_winapi()?;
        io::stdout().write_all(text_of(run).as_bytes())?;
        io::stdout().flush()?;
    }
    Ok(())
}

/// The console has colours, and no other styles.
fn colours(cell: &Cell) -> (Color, Color) {
    match cell.modifier {
        modifier if modifier.contains(Modifier::REVERSED) => (Color::Black, Color::Grey),
        modifier if modifier.contains(Modifier::DIM) => (Color::DarkGrey, Color::Reset),
        _ => (cell.fg.into_crossterm(), Color::Reset),
    }
}
