//! Colours by meaning, and the one place where text from files becomes something to draw.
//!
//! Only the terminal's own 16 colours are used, on its own background, so that dark and light themes both work.
//! A colour always comes with a glyph or a word.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

use crate::text;

pub(super) const PLAIN: Style = Style::new();
pub(super) const FAINT: Style = Style::new().add_modifier(Modifier::DIM);
pub(super) const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub(super) const GOOD: Style = Style::new().fg(Color::Green);
pub(super) const BAD: Style = Style::new().fg(Color::Red);
pub(super) const DOUBTFUL: Style = Style::new().fg(Color::Yellow);
pub(super) const NEEDS_YOU: Style = STRONG.fg(Color::Magenta);
pub(super) const ACCENT: Style = Style::new().fg(Color::Cyan);
pub(super) const FOCUS: Style = STRONG.fg(Color::Cyan);
pub(super) const MATCH: Style = STRONG.fg(Color::Yellow).add_modifier(Modifier::UNDERLINED);
pub(super) const SELECTED: Style = Style::new().add_modifier(Modifier::REVERSED);

/// Makes a span of sanitised text. ratatui alone would drop only the ESC of an escape sequence, and keep bidi
/// overrides.
pub(super) fn span(content: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(text::sanitise(content.as_ref()).replace('\n', " "), style)
}

/// What the terminal can show.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Theme {
    pub is_colourless: bool,
    pub is_ascii: bool,
}

impl Theme {
    /// Adapts a drawn frame to the terminal. This is the last step of drawing, so that no pane has to handle these
    /// modes.
    pub(super) fn apply(self, screen: &mut Buffer) {
        for cell in &mut screen.content {
            if self.is_colourless {
                cell.set_fg(Color::Reset);
            }
            if self.is_ascii && !cell.symbol().is_ascii() {
                cell.set_char(cell.symbol().chars().next().map_or('?', in_ascii));
            }
        }
    }
}

fn in_ascii(glyph: char) -> char {
    match glyph {
        '─' | '–' | '—' | '·' | '▁' | '▂' => '-',
        '│' | '├' | '▏' | '▎' | '▍' | '▌' => '|',
        '┌' | '┐' | '┘' | '┼' | '✔' => '+',
        '└' => '`',
        '█' | '▋' | '▊' | '▉' | '▆' | '▇' => '#',
        '━' | '▃' | '▄' | '▅' | '■' => '=',
        '◆' => '!',
        '●' | '•' => '*',
        '○' => 'o',
        '★' => '@',
        '▒' => '%',
        '✖' | '×' => 'x',
        '→' | '▸' | '›' | '↳' | '↻' => '>',
        '←' | '≤' => '<',
        '↑' | '▲' => '^',
        '↓' | '▾' => 'v',
        '…' | '░' => '.',
        _ => '?',
    }
}
