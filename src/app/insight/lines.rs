//! Goes through the lines in any part of a transcript, without reading what comes before it.

use std::ops::Range;

use crate::transcript::{Attribution, Entry, Line, LineOrigin, ReadError, Reader, TranscriptFile};

/// A prompt with several pasted images is one line. This is as much as two cores can hold within 64 MB.
pub(super) const MAX_LINE_BYTES: usize = 24 << 20;

pub(super) struct Visited {
    /// The offsets of the lines that are damaged or too long.
    pub unreadable: Vec<u64>,
    /// Where reading stopped. It is before the end of the span if the file ends there, or has an unfinished line.
    pub end: u64,
}

/// Visits the lines that start within `span`.
pub(super) fn for_each_line(
    file: &TranscriptFile,
    span: &Range<u64>,
    take: impl FnMut(&Line, LineOrigin),
) -> Result<Visited, ReadError> {
    for_each_candidate(file, span, |_| Some(0), take)
}

/// Like `for_each_line`, but it may pass over the lines in whose raw bytes `find` finds nothing.
pub(super) fn for_each_candidate(
    file: &TranscriptFile,
    span: &Range<u64>,
    find: impl Fn(&[u8]) -> Option<usize>,
    mut take: impl FnMut(&Line, LineOrigin),
) -> Result<Visited, ReadError> {
    let mut span = Reader::lines_starting_in(file.path(), span)?;
    let open = |span| Ok::<_, ReadError>(Reader::open_span(file.path(), span)?.with_max_line_bytes(MAX_LINE_BYTES));
    let (mut reader, mut attribution) = (open(span.clone())?, Attribution::new(file));
    let (mut unreadable, mut can_skip) = (Vec::new(), true);
    loop {
        if can_skip {
            reader.skip_to_line_with(&find)?;
        }
        let mut start_again_for = None;
        match reader.next_entry()? {
            None => break,
            Some(Entry::Line(line)) => {
                let origin = line.origin(&mut attribution);
                if can_skip && attribution.lacks_earlier_lines {
                    start_again_for = Some(origin.offset);
                } else if origin.offset >= span.start {
                    take(&line, origin);
                }
            }
            Some(Entry::Oversize(range) | Entry::Damaged(range)) => {
                unreadable.extend((range.start >= span.start).then_some(range.start));
            }
        }
        // Only all the lines before it tell which subagent of Claude Code 1.0 wrote a line.
        if let Some(offset) = start_again_for {
            (reader, attribution) = (open(0..span.end)?, Attribution::new(file));
            (span.start, can_skip) = (offset, false);
        }
    }
    Ok(Visited { unreadable, end: reader.remaining().start })
}

pub(super) fn describe_unreadable(file: &TranscriptFile, lines: usize) -> String {
    let (path, lines, cap) = (file.path().display(), crate::text::count(lines, "line"), MAX_LINE_BYTES >> 20);
    format!("{path}: skipped {lines}, damaged or over {cap} MiB")
}
