//! Prepares text for a terminal, in the ways that only the program needs.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text::is_unsafe_to_show;

/// Serialised JSON, with the characters that `sanitise` would remove written as escapes.
pub(crate) fn escape_in_json(json: &str) -> Cow<'_, str> {
    if !json.chars().any(is_unsafe_to_show) {
        return Cow::Borrowed(json);
    }
    let escaped =
        |letter: char| if is_unsafe_to_show(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() };
    Cow::Owned(json.chars().map(escaped).collect())
}

/// Breaks sanitised text into lines of at most `columns`, after a space where there is one.
pub(crate) fn wrap(text: &str, columns: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    for paragraph in text.split('\n') {
        let mut start = 0;
        let mut used = 0;
        let mut after_space = None;
        for (index, grapheme) in paragraph.grapheme_indices(true) {
            while grapheme != " " && index > start && used + grapheme.width() > columns {
                let end = after_space.take().unwrap_or(index);
                lines.push(paragraph[start..end].trim_end());
                start = end;
                used = paragraph[end..index].width();
            }
            used += grapheme.width();
            if grapheme == " " && !paragraph[start..index].trim_start().is_empty() {
                after_space = Some(index + 1);
            }
        }
        lines.push(&paragraph[start..]);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_prefers_spaces_and_keeps_indents() {
        assert_eq!(
            wrap("one two three\n  abcdefghij 日本語です", 7),
            ["one two", "three", "  abcde", "fghij", "日本語", "です"]
        );
    }
}
