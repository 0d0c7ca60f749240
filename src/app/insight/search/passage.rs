//! The text around a hit, read again and masked.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::hit::Hit;
use super::pattern::Pattern;
use super::query::Query;
use crate::app::insight::lines::MAX_LINE_BYTES;
use crate::app::insight::saved_output::SavedOutput;
use crate::text::secret::{KnownSecrets, MASK};
use crate::text::{self, sanitise};
use crate::transcript::{Entry, Reader};

/// Masking has to see the name that comes before a secret, and the opening line of a private key, however long.
const BYTES_BEFORE: usize = 4 << 10;
const LONGEST_KEY: usize = 64 << 10;
const BYTES_AFTER: usize = 2 << 10;
/// Only this much on each side is kept, since the ends of a window were masked without what is next to them.
const BYTES_KEPT: usize = 600;

#[derive(Clone, Debug, Default)]
pub(crate) struct Passage {
    /// Sanitised and masked.
    pub text: String,
    /// Where the match is. If it was part of a secret, this is a mask.
    pub matched: Range<usize>,
}

impl Passage {
    /// `None` if the file has changed since the hit was found.
    pub fn of(hit: &Hit, query: &Query, secrets: &KnownSecrets) -> Option<Self> {
        if let Some((path, offset)) = hit.saved_output.as_deref() {
            let range = offset.saturating_sub(LONGEST_KEY as u64)..offset + 2 * BYTES_AFTER as u64;
            let bytes = SavedOutput::open(path).and_then(|output| output.read(range)).ok()?;
            return Some(Self::around(&String::from_utf8_lossy(&bytes), &query.pattern, secrets));
        }
        let mut reader = Reader::open_span(hit.file.path(), hit.line.clone()).ok()?.with_max_line_bytes(MAX_LINE_BYTES);
        let Entry::Line(line) = reader.next_entry().ok()?? else { return None };
        let events = line.events();
        let (_, text) = query.matching_text(events.get(hit.position as usize)?)?;
        Some(Self::around(&text, &query.pattern, secrets))
    }

    pub fn around(whole: &str, pattern: &Pattern, secrets: &KnownSecrets) -> Self {
        let start = pattern.find(whole).map_or(0, |found| found.start);
        let [far, near] =
            [LONGEST_KEY, BYTES_BEFORE].map(|bytes| whole.floor_char_boundary(start.saturating_sub(bytes)));
        let key_start = whole[far..start].rfind("----BEGIN ").map(|offset| far + offset);
        let window =
            key_start.map_or(near, |key_start| key_start.min(near))..whole.floor_char_boundary(start + BYTES_AFTER);
        let lead = start - window.start;
        let text = secrets.mask(&sanitise(&whole[window.clone()])).into_owned();
        let hidden = || {
            let nearest = text.match_indices(MASK).min_by_key(|(offset, _)| offset.abs_diff(lead));
            nearest.map(|(offset, _)| offset..offset + MASK.len())
        };
        // Sanitising turns a tab into a space, so the pattern may no longer match.
        let near = text.floor_char_boundary(lead);
        let matched = pattern.find(&text).or_else(hidden).unwrap_or(near..near);
        let start = text.floor_char_boundary(matched.start.saturating_sub(BYTES_KEPT));
        let end = text.floor_char_boundary(matched.end.min(matched.start + BYTES_KEPT) + BYTES_KEPT);
        let [before, after] = [start > 0, end < text.len()].map(|is_cut| if is_cut { "…" } else { "" });
        let moved = |offset: usize| offset.min(end) - start + before.len();
        Self {
            text: format!("{before}{}{after}", &text[start..end]),
            matched: moved(matched.start)..moved(matched.end),
        }
    }

    /// One line of at most `columns` that shows the match: what is before it, the match, and what is after it.
    pub fn excerpt(&self, columns: usize) -> [String; 3] {
        let Range { start, end } = self.matched;
        let [before, matched, after] = [&self.text[..start], &self.text[start..end], &self.text[end..]].map(folded);
        let (before, after) = (before.trim_start(), after.trim_end());
        let matched = text::cut(&matched, columns).into_owned();
        let room = columns - text::width(&matched);
        let before = cut_start(before, (room / 3).max(room.saturating_sub(text::width(after))));
        let after = text::cut(after, room - text::width(&before)).into_owned();
        [before, matched, after]
    }
}

/// Makes each run of white space one space.
fn folded(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for letter in text.chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter }) {
        if letter != ' ' || !line.ends_with(' ') {
            line.push(letter);
        }
    }
    line
}

fn cut_start(text: &str, columns: usize) -> String {
    let (mut used, mut kept) = (0, text.len());
    for (start, grapheme) in text.grapheme_indices(true).rev() {
        used += text::width(grapheme);
        if used > columns {
            return if columns == 0 { String::new() } else { format!("…{}", &text[kept..]) };
        }
        kept = if used < columns { start } else { kept };
    }
    text.to_owned()
}
