//! Finds the end and the decoded length of a JSON string, many bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

/// The key that `bytes` start with, and what follows its colon. This gives up on a key that is long or unusual.
#[inline(always)]
pub(super) fn split_plain_key(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let ahead @ [b'"', ..] = bytes.first_chunk::<36>()? else { return None };
    let last = first_quote::<2>(&ahead[1..])?;
    (ahead[last] != b'\\' && ahead[last + 2] == b':').then(|| (&ahead[1..last + 1], &bytes[last + 3..]))
}

/// The string that `bytes` start with, and what follows it. This gives up on a string that is long or holds a quote.
#[inline(always)]
pub(super) fn split_plain_string(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let ahead @ [b'"', ..] = bytes.first_chunk::<51>()? else { return None };
    let last = first_quote::<3>(&ahead[1..])?;
    (ahead[last] != b'\\').then(|| bytes.split_at(last + 2))
}

/// The offset of the first quote within the first `LANES` times 16 bytes.
#[inline(always)]
fn first_quote<const LANES: usize>(bytes: &[u8]) -> Option<usize> {
    let lanes = &bytes.as_chunks().0[..LANES];
    let mut quotes = 0;
    for (index, lane) in lanes.iter().enumerate() {
        quotes |= quotes_in(lane) << (16 * index);
    }
    (quotes != 0).then(|| quotes.trailing_zeros() as usize)
}

/// A bit for each quote, lowest first. It uses the instructions that every processor has, so it can be inlined.
#[inline]
fn quotes_in(lane: &[u8; 16]) -> u64 {
    dispatch!(Level::baseline(), simd => u8x16::from_slice(simd, lane).simd_eq(b'"').to_bitmask())
}

/// The length of the string that `bytes` start with, both quotes included.
#[inline(never)]
pub(super) fn string_length(bytes: &[u8]) -> Option<usize> {
    if bytes.starts_with(b"\"\"") {
        return Some(2);
    }
    dispatch!(Level::new(), simd => end_block_by_block(simd, bytes, 2))
}

#[inline(always)]
fn end_block_by_block<S: Simd>(simd: S, bytes: &[u8], mut at: usize) -> Option<usize> {
    while let Some(window) = bytes.get(at - 2..at + 64) {
        let two_before = u8x64::from_slice(simd, &window[..64]);
        let one_before = u8x64::from_slice(simd, &window[1..65]);
        let block = u8x64::from_slice(simd, &window[2..]);
        // A quote after a single backslash is escaped for certain. After several, they have to be counted.
        let candidates = block.simd_eq(b'"') & (!one_before.simd_eq(b'\\') | two_before.simd_eq(b'\\'));
        if !candidates.any_true() {
            at += 64;
            continue;
        }
        let quote = at + candidates.to_bitmask().trailing_zeros() as usize;
        if !is_escaped(bytes, quote) {
            return Some(quote + 1);
        }
        at = quote + 1;
    }
    end_byte_by_byte(bytes, at)
}

#[inline(always)]
fn end_byte_by_byte(bytes: &[u8], start: usize) -> Option<usize> {
    (start..bytes.len()).find(|&at| bytes[at] == b'"' && !is_escaped(bytes, at)).map(|quote| quote + 1)
}

#[inline(always)]
fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

/// The length in bytes that the content of a string has once it is decoded.
pub(super) fn decoded_length(content: &[u8]) -> usize {
    content.len() - dispatch!(Level::new(), simd => saved_by_escapes(simd, content))
}

#[inline(always)]
fn saved_by_escapes<S: Simd>(simd: S, content: &[u8]) -> usize {
    let (blocks, rest) = content.as_chunks::<64>();
    let mut last_block = [0; 64];
    last_block[..rest.len()].copy_from_slice(rest);
    let (mut saved, mut first_is_escaped) = (0, 0);
    for index in 0..=blocks.len() {
        let block = u8x64::from_slice(simd, blocks.get(index).unwrap_or(&last_block));
        let mut escaped = escaped_bytes(block.simd_eq(b'\\').to_bitmask(), &mut first_is_escaped);
        // Every escape saves its backslash, and only `\u` saves more.
        saved += escaped.count_ones() as usize;
        escaped &= block.simd_eq(b'u').to_bitmask();
        while escaped != 0 {
            saved += saved_by_digits(&content[64 * index + escaped.trailing_zeros() as usize + 1..]);
            escaped &= escaped - 1;
        }
    }
    saved
}

/// How many bytes shorter a `\u` and its digits become, apart from the backslash. `text` starts at the digits.
fn saved_by_digits(text: &[u8]) -> usize {
    let digits = text.get(..4).and_then(|digits| str::from_utf8(digits).ok());
    match digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
        Some(..0x80) => 4,
        // A pair of surrogates takes four bytes.
        Some(0x80..0x800 | 0xd800..0xe000) => 3,
        Some(_) => 2,
        None => 0,
    }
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
