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
    items.into_iter().zip(expected).for_each(|(item, expected)| assert_same(item, expected));

    let members = std::collections::HashMap::<_, _>::from_iter(walked.members());
    assert_eq!(members.len(), value.as_object().map_or(0, |members| members.len()));
    members.into_iter().for_each(|(key, member)| assert_same(member, &value[&*key]));
}

#[derive(Debug, PartialEq)]
enum Piece {
    Record,
    Damaged,
    Oversize,
}

/// A reader accounts for every byte of every finished line, and a restart changes nothing. It overwrites `scratch`.
pub fn lines(scratch: &Path, bytes: &[u8], cap: usize) {
    std::fs::write(scratch, bytes).unwrap();
    let whole = read(scratch, &mut Cursor::default(), cap, usize::MAX);

    let (mut pieces, mut start) = (whole.iter().peekable(), 0);
    for end in memchr::memchr2_iter(b'\n', 0, bytes) {
        let own: Vec<_> = std::iter::from_fn(|| pieces.next_if(|(_, range)| range.end <= end)).collect();
        if end - start > cap {
            assert_eq!(own, [&(Piece::Oversize, start..end)]);
        } else if let Ok(Value::Object(_)) = serde_json::from_slice(&bytes[start..end]) {
            assert!(matches!(own[..], [(Piece::Record, _)]), "a valid line is read as {own:?}");
        }
        for (_, range) in own {
            assert!(is_padding(&bytes[start..range.start]) && !range.is_empty());
            start = range.end;
        }
        assert!(is_padding(&bytes[start..end]), "bytes from {start} are lost");
        start = end + 1;
    }
    assert!(pieces.all(|(piece, _)| *piece == Piece::Record), "an unfinished line is given up");

    let mut cursor = Cursor::default();
    let mut resumed = read(scratch, &mut cursor, cap, whole.len() / 2);
    resumed.extend(read(scratch, &mut cursor, cap, usize::MAX));
    assert_eq!(resumed, whole);

    let (mut ledger, prices) = (Ledger::default(), Prices::default());
    let [once, twice] = [(); 2].map(|()| ledger.read(scratch).map(|_| ledger.total(&prices)).unwrap());
    assert_eq!(once, twice);
}

fn read(path: &Path, cursor: &mut Cursor, cap: usize, most: usize) -> Vec<(Piece, Range<usize>)> {
    let mut reader = Reader::open(path, cursor).unwrap().with_max_line_bytes(cap);
    let next = || {
        let (piece, range) = match reader.next_entry().unwrap()? {
            Entry::Line(line) => (Piece::Record, line.range()),
            Entry::Damaged(range) => (Piece::Damaged, range),
            Entry::Oversize(range) => (Piece::Oversize, range),
        };
        Some((piece, range.start as usize..range.end as usize))
    };
    let pieces = std::iter::from_fn(next).take(most).collect();
    *cursor = reader.cursor().unwrap();
    pieces
}

fn is_padding(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| text.chars().all(|c| c.is_ascii_whitespace() || c == '\u{feff}'))
}
