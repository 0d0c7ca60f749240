//! Turns offsets into lines and columns, in time and memory that depend neither on how many lines there are nor how long.

const BLOCK_BYTES: usize = 1024;

/// All counted from 0.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub line: usize,
    /// In characters.
    pub column: usize,
    pub line_start: usize,
    pub offset: usize,
}

impl Position {
    /// Where `bytes` end, if they start here.
    pub fn after(self, bytes: &[u8]) -> Self {
        let characters = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let offset = self.offset + bytes.len();
        match memchr::memrchr(b'\n', bytes) {
            None => Self { column: self.column + characters(bytes), offset, ..self },
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count(),
                column: characters(&bytes[last + 1..]),
                line_start: self.offset + last + 1,
                offset,
            },
        }
    }
}

/// The position at which each block of a text starts, and the one at which the text ends.
pub(super) struct Lines(Vec<Position>);

impl Lines {
    pub fn of(text: &str) -> Self {
        let mut positions = vec![Position::default()];
        for (index, block) in text.as_bytes().chunks(BLOCK_BYTES).enumerate() {
            positions.push(positions[index].after(block));
        }
        Self(positions)
    }

    pub fn position(&self, text: &str, offset: usize) -> Position {
        let block = self.0[offset / BLOCK_BYTES];
        block.after(&text.as_bytes()[block.offset..offset])
    }

    /// The offset at which a line starts.
    pub fn start(&self, text: &str, line: usize) -> Option<usize> {
        let Some(before) = self.0[..self.0.partition_point(|block| block.line < line)].last() else { return Some(0) };
        let end = memchr::memchr_iter(b'\n', &text.as_bytes()[before.offset..]).nth(line - before.line - 1)?;
        Some(before.offset + end + 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(16))]
        #[test]
        fn every_position_is_what_counting_gives(text in "(\n|é|日本{300}|a{500}){0,12}") {
            let (lines, mut line, mut column, mut start) = (Lines::of(&text), 0, 0, 0);
            for (offset, character) in text.char_indices().chain([(text.len(), ' ')]) {
                let found = lines.position(&text, offset);
                prop_assert_eq!((found.line, found.column, found.line_start), (line, column, start));
                prop_assert_eq!(lines.start(&text, line), Some(start));
                (line, column, start) = if character == '\n' { (line + 1, 0, offset + 1) } else { (line, column + 1, start) };
            }
            prop_assert_eq!(lines.start(&text, line + 1), None);
        }
    }
}
