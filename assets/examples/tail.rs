//! `tail TRANSCRIPT CURSOR_FILE` prints the lines that are new since it last ran.

use std::fs;

use cch_top::transcript::{Cursor, Entry, Reader};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (transcript, saved) =
        std::env::args().nth(1).zip(std::env::args().nth(2)).ok_or("give a transcript and a cursor's file")?;
    let cursor = if fs::exists(&saved)? { serde_json::from_slice(&fs::read(&saved)?)? } else { Cursor::default() };
    let mut reader = Reader::open(transcript, &cursor)?;
    while let Some(entry) = reader.next_entry()? {
        match entry {
            Entry::Line(line) => println!("{:?} {:?}", line.range(), line.kind().unwrap_or_default()),
            skipped => eprintln!("{skipped:?}"),
        }
    }
    Ok(fs::write(saved, serde_json::to_vec(&reader.cursor()?)?)?)
}
