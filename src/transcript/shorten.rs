//! Makes a short copy of a line that is too long to hold, so that its usage can still be read.
//!
//! Long strings are cut, and a large list or object becomes `null`. Ids and token counts are neither.

use std::fs::File;
use std::io;
use std::ops::Range;

use super::splitter::read_at;

const READ_BYTES: usize = 64 << 10;
const MAX_STRING_BYTES: usize = 4096;
/// When the copy grows past this, the innermost list or object that makes up half of it is dropped.
const MAX_COPY_BYTES: usize = 1 << 20;

/// Returns `None` if the line cannot be shortened enough.
pub(super) fn shortened(file: &File, line: Range<u64>) -> io::Result<Option<Vec<u8>>> {
    let mut shortener = Shortener::default();
    let mut buffer = vec![0; READ_BYTES];
    let mut offset = line.start;
    while offset < line.end {
        let wanted = (line.end - offset).min(READ_BYTES as u64) as usize;
        let read = read_at(file, &mut buffer[..wanted], offset)?;
        if read == 0 || shortener.add(&buffer[..read]).is_none() {
            return Ok(None);
        }
        offset += read as u64;
    }
    Ok(Some(shortener.copy))
}

#[derive(Default)]
struct Shortener {
    copy: Vec<u8>,
    /// Where each open list and object starts in `copy`, outermost first.
    open: Vec<usize>,
    /// How many brackets must close before the value that is being dropped has ended.
    dropped_depth: usize,
    /// Where the open string starts in `copy`.
    string_start: Option<usize>,
    is_string_cut: bool,
    follows_backslash: bool,
}

impl Shortener {
    fn add(&mut self, mut bytes: &[u8]) -> Option<()> {
        while let Some((&byte, rest)) = bytes.split_first() {
            bytes = rest;
            let Some(start) = self.string_start else {
                self.add_outside_string(byte)?;
                continue;
            };
            let is_escaped = std::mem::take(&mut self.follows_backslash);
            self.follows_backslash = byte == b'\\' && !is_escaped;
            let ends_string = byte == b'"' && !is_escaped;
            self.is_string_cut |= !is_escaped && self.copy.len().saturating_sub(start) > MAX_STRING_BYTES;
            if ends_string {
                self.string_start = None;
            }
            if self.dropped_depth == 0 && (ends_string || !self.is_string_cut) {
                self.copy.push(byte);
            } else if !ends_string && !self.follows_backslash {
                bytes = &bytes[memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len())..];
            }
        }
        Some(())
    }

    fn add_outside_string(&mut self, byte: u8) -> Option<()> {
        if self.copy.len() > MAX_COPY_BYTES {
            // The record itself, at index 0, cannot be dropped.
            let large = self.open.iter().rposition(|&start| start < MAX_COPY_BYTES / 2).filter(|&index| index > 0)?;
            self.dropped_depth = self.open.len() - large;
            self.copy.truncate(self.open[large]);
            self.copy.extend_from_slice(b"null");
            self.open.truncate(large);
        }
        let is_kept = self.dropped_depth == 0;
        match byte {
            b'"' => (self.string_start, self.is_string_cut) = (Some(self.copy.len()), false),
            b'{' | b'[' if is_kept => self.open.push(self.copy.len()),
            b'{' | b'[' => self.dropped_depth += 1,
            b'}' | b']' if is_kept => drop(self.open.pop()),
            b'}' | b']' => self.dropped_depth -= 1,
            _ => {}
        }
        if is_kept && !byte.is_ascii_whitespace() {
            self.copy.push(byte);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn shorten(value: &Value, piece: usize) -> Value {
        let mut shortener = Shortener::default();
        for bytes in value.to_string().as_bytes().chunks(piece) {
            shortener.add(bytes).unwrap();
        }
        assert!(shortener.copy.len() <= MAX_COPY_BYTES);
        serde_json::from_slice(&shortener.copy).unwrap()
    }

    #[test]
    fn a_long_string_is_cut_between_its_escapes() {
        for (padding, piece) in [(0, 1), (1, 7), (2, 1000), (3, 4099)] {
            let text = "x".repeat(padding) + &"\\\"]}".repeat(5000);
            let short = shorten(&json!({"text": text, "after": ["a \" b", 7]}), piece);
            let kept = short["text"].as_str().unwrap();
            assert!(text.starts_with(kept) && kept.len() <= MAX_STRING_BYTES);
            assert_eq!(short["after"], json!(["a \" b", 7]));
        }
    }

    #[test]
    fn a_large_list_is_dropped_and_what_surrounds_it_stays() {
        let list = vec![json!({"a": ["]\"", 1]}); 200_000];
        let line =
            json!({"message": {"id": "m", "content": list, "usage": {"output_tokens": 7}}, "more": list, "n": 1});
        let expected =
            json!({"message": {"id": "m", "content": null, "usage": {"output_tokens": 7}}, "more": null, "n": 1});
        assert_eq!(shorten(&line, 1000), expected);
    }
}
