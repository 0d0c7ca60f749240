//! Finds the end of a JSON string, many bytes at a time.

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
