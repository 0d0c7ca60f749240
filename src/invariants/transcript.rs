//! Invariants of the parsers that read transcripts.

use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use crate::cost::{Ledger, Prices};
use crate::text::json::Json;
use crate::transcript::{Cursor, Entry, Reader};

/// The walker reads whatever serde_json accepts, and reads it the same.
pub fn json(bytes: &[u8]) {
    match (Json::parse(bytes), serde_json::from_slice(bytes)) {
        (walked, Ok(value)) => assert_same(walked.expect("valid JSON is refused"), &value),
        (Some(walked), Err(_)) => drop((walked.text(), walked.counter(), walked.items(), walked.members())),
        (None, Err(_)) => {}
    }
}

fn assert_same(walked: Json, value: &Value) {
    assert_eq!(walked.is_present(), !value.is_null());
    assert_eq!(walked.is_true(), *value == true);
    assert_eq!(walked.number(), value.as_f64());
    assert_eq!(walked.text().as_deref(), value.as_str().filter(|text| !text.is_empty()));

    let (items, expected) = (walked.items(), value.as_array().map_or(&[][..], Vec::as_slice));
    assert_eq!(items.len(), expected.len());
    for (item, expected) in items.into_iter().zip(expected) {
        assert_same(item, expected);
    }

    let members = std::collections::HashMap::<_, _>::from_iter(walked.members());
    assert_eq!(members.len(), value.as_object().map_or(0, |members| members.len()));
    for (key, member) in members {
        assert_same(member, &value[&*key]);
    }
}

#[derive(Debug, PartialEq)]
enum EntryKind {
    Record,
    Damaged,
    Oversize,
}

/// A reader accounts for every byte of every finished line, and a restart changes nothing. It overwrites `scratch`.
pub fn lines(scratch: &Path, bytes: &[u8], max_line_bytes: usize) {
    std::fs::write(scratch, bytes).unwrap();
    let whole = read(scratch, &mut Cursor::default(), max_line_bytes, usize::MAX);

    let mut pieces = whole.iter().peekable();
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', 0, bytes) {
        let own: Vec<_> = std::iter::from_fn(|| pieces.next_if(|(_, range)| range.end <= end)).collect();
        if end - start > max_line_bytes {
            assert_eq!(own, [&(EntryKind::Oversize, start..end)]);
        } else if let Ok(Value::Object(_)) = serde_json::from_slice(&bytes[start..end]) {
            assert!(matches!(own[..], [(EntryKind::Record, _)]), "a valid line is read as {own:?}");
        }
        for (_, range) in own {
            assert!(is_padding(&bytes[start..range.start]) && !range.is_empty());
            start = range.end;
        }
        assert!(is_padding(&bytes[start..end]), "bytes from {start} are lost");
        start = end + 1;
    }
    assert!(pieces.all(|(piece, _)| *piece == EntryKind::Record), "an unfinished line is given up");

    let mut cursor = Cursor::default();
    let mut resumed = read(scratch, &mut cursor, max_line_bytes, whole.len() / 2);
    resumed.extend(read(scratch, &mut cursor, max_line_bytes, usize::MAX));
    assert_eq!(resumed, whole);

    let mut ledger = Ledger::default();
    let prices = Prices::default();
    ledger.read(scratch).unwrap();
    let once = ledger.total(&prices);
    ledger.read(scratch).unwrap();
    assert_eq!(once, ledger.total(&prices));
}

fn read(path: &Path, cursor: &mut Cursor, max_line_bytes: usize, max_entries: usize) -> Vec<(EntryKind, Range<usize>)> {
    let mut reader = Reader::open(path, cursor).unwrap().with_max_line_bytes(max_line_bytes);
    let next = || {
        let (piece, range) = match reader.next_entry().unwrap()? {
            Entry::Line(line) => (EntryKind::Record, line.range()),
            Entry::Damaged(range) => (EntryKind::Damaged, range),
            Entry::Oversize(range) => (EntryKind::Oversize, range),
        };
        Some((piece, range.start as usize..range.end as usize))
    };
    let pieces = std::iter::from_fn(next).take(max_entries).collect();
    *cursor = reader.cursor().unwrap();
    pieces
}

fn is_padding(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| text.chars().all(|c| c.is_ascii_whitespace() || c == '\u{feff}'))
}
