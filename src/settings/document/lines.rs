//! Turns offsets into lines and columns. It indexes blocks of a fixed size, so that neither many short lines nor one
//! huge line makes it slow or large.

const BLOCK_BYTES: usize = 1024;

/// A place in a text. Every field is counted from 0.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub line: usize,
    /// The column is counted in characters, not bytes.
    pub column: usize,
    pub line_start: usize,
    pub offset: usize,
}

impl Position {
    /// The position just after `bytes`, if they start at this position.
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
pub(super) struct LineIndex(Vec<Position>);

impl LineIndex {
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
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(16))]
        #[test]
        fn every_position_is_what_counting_gives(text in "(\n|é|日本{300}|a{500}){0,12}") {
            let (lines, mut line, mut column, mut start) = (LineIndex::of(&text), 0, 0, 0);
            for (offset, character) in text.char_indices().chain([(text.len(), ' ')]) {
                let found = lines.position(&text, offset);
                prop_assert_eq!((found.line, found.column, found.line_start), (line, column, start));
                column += 1;
                if character == '\n' {
                    line += 1;
                    column = 0;
                    start = offset + 1;
                }
            }
        }
    }
}
