//! Edits the one line of text that a search is typed into.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The line is compiled to a regex after each key. The start of a longer passage is enough to find it.
const MAX_CHARACTERS: usize = 200;

/// Applies a key to a line that is being typed. Returns whether it was a key for that.
pub(super) fn edit_line(line: &mut String, key: KeyEvent) -> bool {
    // On Windows, AltGr arrives as Ctrl and Alt together.
    let is_control = key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
    match key.code {
        KeyCode::Char(letter) if !is_control => append(line, [letter]),
        KeyCode::Char('u') => line.clear(),
        KeyCode::Char('w') => line.truncate(line.trim_end().rfind(' ').map_or(0, |space| space + 1)),
        KeyCode::Backspace | KeyCode::Char('h') => drop(line.pop()),
        _ => return false,
    }
    true
}

/// Adds pasted text. Each run of white space in it, line breaks included, becomes one space.
pub(super) fn paste_into(line: &mut String, text: &str) {
    let starts_word = !line.is_empty() && text.starts_with(char::is_whitespace);
    let spaced = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
    append(line, spaced.skip(usize::from(!starts_word)).filter(|character| !character.is_control()));
}

fn append(line: &mut String, characters: impl IntoIterator<Item = char>) {
    let room = MAX_CHARACTERS.saturating_sub(line.chars().count());
    line.extend(characters.into_iter().take(room));
}
