//! Finds the end and the decoded length of a JSON string, many bytes at a time.

use wide::u8x16;

/// The offset just past the closing quote of the string whose content starts at `start`.
#[inline(always)]
pub(super) fn end_of_string(bytes: &[u8], start: usize) -> Option<usize> {
    // Keys and ids are short and have no escapes.
    let Some(ahead) = bytes.get(start..start + 48) else { return end_of_long_string(bytes, start) };
    for (index, lane) in ahead.as_chunks().0.iter().enumerate() {
        let (quotes, backslashes) = in_lane(lane);
        // One less than `quotes` has the bits below the first quote, or all bits if there is none.
        if backslashes & quotes.wrapping_sub(1) != 0 {
            break;
        }
        if quotes != 0 {
            return Some(start + 16 * index + quotes.trailing_zeros() as usize + 1);
        }
    }
    end_of_long_string(bytes, start)
}

#[inline(never)]
fn end_of_long_string(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut first_is_escaped = 0;
    for block in bytes[at..].as_chunks().0 {
        let (quotes, backslashes) = in_block(block);
        let closing = quotes & !escaped_bytes(backslashes, &mut first_is_escaped);
        if closing != 0 {
            return Some(at + closing.trailing_zeros() as usize + 1);
        }
        at += 64;
    }
    at += first_is_escaped as usize;
    loop {
        let byte = *bytes.get(at)?;
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' {
            return Some(at);
        }
    }
}

/// The length in bytes that the content of a string has once it is decoded.
pub(super) fn decoded_length(content: &[u8]) -> usize {
    let (blocks, rest) = content.as_chunks::<64>();
    let mut last_block = [0; 64];
    last_block[..rest.len()].copy_from_slice(rest);
    let (mut saved, mut first_is_escaped) = (0, 0);
    for (index, block) in blocks.iter().chain([&last_block]).enumerate() {
        let mut escaped = escaped_bytes(in_block(block).1, &mut first_is_escaped);
        while escaped != 0 {
            saved += saved_by_escape(&content[content.len().min(64 * index + escaped.trailing_zeros() as usize)..]);
            escaped &= escaped - 1;
        }
    }
    content.len() - saved
}

/// How many bytes shorter an escape becomes. `text` starts after its backslash.
fn saved_by_escape(text: &[u8]) -> usize {
    let [b'u', digits @ ..] = text.get(..5).unwrap_or_default() else { return 1 };
    match str::from_utf8(digits).ok().and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
        Some(..0x80) => 5,
        // A pair of surrogates takes four bytes.
        Some(0x80..0x800 | 0xd800..0xe000) => 4,
        Some(_) => 3,
        None => 1,
    }
}

#[inline(always)]
fn in_block(block: &[u8; 64]) -> (u64, u64) {
    let (mut quotes, mut backslashes) = (0, 0);
    for (index, lane) in block.as_chunks().0.iter().enumerate() {
        let found = in_lane(lane);
        quotes |= found.0 << (16 * index);
        backslashes |= found.1 << (16 * index);
    }
    (quotes, backslashes)
}

/// A bit for each quote and for each backslash, lowest first.
#[inline(always)]
fn in_lane(lane: &[u8; 16]) -> (u64, u64) {
    let lane = u8x16::from_array(*lane);
    let bits = |byte| u64::from(lane.simd_eq(u8x16::splat(byte)).to_bitmask());
    (bits(b'"'), bits(b'\\'))
}

/// A bit for each byte that a backslash escapes. `first_is_escaped` carries the state from block to block.
///
/// In a run of backslashes, every other one escapes. Adding a run's first bit to the run clears it, which
/// sorts the runs into those that start on an even position and those that start on an odd one.
#[inline(always)]
fn escaped_bytes(backslashes: u64, first_is_escaped: &mut u64) -> u64 {
    const EVEN: u64 = 0x5555_5555_5555_5555;
    let runs = backslashes & !*first_is_escaped;
    let starts = runs & !(runs << 1);
    let even_runs = runs & !runs.wrapping_add(starts & EVEN);
    let escaping = (even_runs & EVEN) | (runs & !even_runs & !EVEN);
    let escaped = (escaping << 1) | *first_is_escaped;
    *first_is_escaped = escaping >> 63;
    escaped
}
