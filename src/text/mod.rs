//! Makes text from files safe and short enough to show.

pub(crate) mod json;
pub(crate) mod model_name;
pub(crate) mod secret;
pub(crate) mod toml_text;
pub(crate) mod tool_name;
pub(crate) mod url;
pub(crate) mod wildcard;

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text::secret::KnownSecrets;

/// Removes escape sequences whole, and other characters that control a terminal or reorder text.
/// Line breaks stay, and a tab becomes a space.
pub fn sanitise(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_unsafe_to_show) {
        return Cow::Borrowed(text);
    }
    let mut clean = String::with_capacity(text.len());
    let mut rest = text.chars().peekable();
    while let Some(character) = rest.next() {
        match character {
            '\t' => clean.push(' '),
            '\x1b' => match rest.next_if(|next| !next.is_control()) {
                Some('[') => {
                    while rest.next_if(|&next| next != '\n').is_some_and(|next| !('@'..='~').contains(&next)) {}
                }
                // A string sequence ends at BEL or at the ESC of its terminator.
                Some(']' | 'P' | 'X' | '^' | '_') => while rest.next_if(|next| !next.is_control()).is_some() {},
                Some('(' | ')') => drop(rest.next_if(|next| !next.is_control())),
                _ => {}
            },
            _ if is_unsafe_to_show(character) => {}
            _ => clean.push(character),
        }
    }
    Cow::Owned(clean)
}

/// Whether the character could control a terminal or reorder the text around it.
pub fn is_unsafe_to_show(character: char) -> bool {
    let reorders =
        matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || character == '\u{feff}' || (character.is_control() && character != '\n')
}

/// JSON with U+FFFD for each lone surrogate. Claude Code can cut long text between the halves of a pair, and
/// serde_json refuses such a string.
pub fn repair_json(bytes: &[u8]) -> String {
    let json = &*String::from_utf8_lossy(bytes);
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find('\\') {
        repaired.push_str(&rest[..start]);
        rest = &rest[start..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
            (Some(0xd800..0xe000), _) => (6, Some("\u{fffd}")),
            _ => (rest.ceil_char_boundary(2), None),
        };
        repaired.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    repaired + rest
}

/// Sanitised text on one line, with runs of white space folded.
pub fn one_line(text: &str) -> String {
    sanitise(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The columns that sanitised text takes in a terminal.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Cuts text to `columns`, between graphemes, and marks the cut with an ellipsis.
pub fn cut(text: &str, columns: usize) -> Cow<'_, str> {
    if text.len() <= columns && text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut used = 0;
    let mut kept = 0;
    for (start, grapheme) in text.grapheme_indices(true) {
        used += width(grapheme);
        if used > columns {
            return if columns == 0 { Cow::Borrowed("") } else { Cow::Owned(format!("{}…", &text[..kept])) };
        }
        if used < columns {
            kept = start + grapheme.len();
        }
    }
    Cow::Borrowed(text)
}

/// One sanitised line of at most `columns`, with secrets masked. Always use this to quote input.
pub fn excerpt(text: &str, columns: usize) -> String {
    excerpt_without(&KnownSecrets::default(), text, columns)
}

/// An [`excerpt`] in which the secrets of the configuration are masked too.
pub fn excerpt_without(secrets: &KnownSecrets, text: &str, columns: usize) -> String {
    // Masking sees well past the cut, so that a secret which straddles it is still recognised.
    let start = text.trim_start();
    let start = &start[..start.floor_char_boundary(columns.saturating_mul(4).saturating_add(1024))];
    // Masking comes before the lines are joined, since a line break tells where a value ends.
    cut(&one_line(&secrets.mask(&sanitise(start))), columns).into_owned()
}

/// A number with its noun, such as `1 hook` or `2 hooks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Reads `400000`, `400k` or `1M`.
pub fn parse_token_count(text: &str) -> Option<u64> {
    let text = text.trim().to_lowercase();
    let (digits, unit) = match (text.strip_suffix('k'), text.strip_suffix('m')) {
        (Some(digits), _) => (digits, 1e3),
        (_, Some(digits)) => (digits, 1e6),
        _ => (text.as_str(), 1.0),
    };
    digits.parse::<f64>().ok().filter(|number| (0.0..1e9).contains(number)).map(|it| (it * unit).round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_are_removed_whole() {
        assert_eq!(sanitise("\x1b[1;31mred\x1b[0m \x1b]0;title\x07a\x1b]8;;http://x\x1b\\b\x1b(Bc"), "red abc");
    }

    #[test]
    fn an_unfinished_sequence_ends_with_its_line() {
        assert_eq!(sanitise("a\x1b]0;never ends\nb\x1b[12\nc\x1b"), "a\nb\nc");
    }

    #[test]
    fn controls_and_bidi_overrides_are_removed() {
        assert_eq!(sanitise("a\u{202e}b\0c\u{9b}d\re\tf"), "abcde f");
    }

    #[test]
    fn cutting_counts_columns_and_keeps_graphemes() {
        assert_eq!(cut("日本語です", 6), "日本…");
        assert_eq!(cut("e\u{301}e\u{301}e\u{301}", 2), "e\u{301}…");
        assert_eq!(cut("fits", 4), "fits");
        assert_eq!(cut("fits", 0), "");
    }
}
