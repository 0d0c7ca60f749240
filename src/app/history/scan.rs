//! Reads one file from its checkpoint, on all cores if it is large.

use std::ops::Range;

use super::workers;
use crate::app::files::read_small;
use crate::app::history::batch::{Depth, Reading, ScanBatch, ScanOptions};
use crate::app::history::checkpoint::Checkpoint;
use crate::app::history::summary::SessionSummary;
use crate::transcript::files::FileKind;
use crate::transcript::{AgentMetadata, Cursor, ReadError, Reader, TranscriptFile};

/// The share of a large file that one core takes at a time.
const PIECE_BYTES: u64 = 8 << 20;

/// Reads about `budget` bytes at most. The new checkpoint has the file's stamp only if the end was reached.
pub(super) fn scan(
    file: &TranscriptFile,
    checkpoint: Checkpoint,
    budget: u64,
    options: ScanOptions,
) -> Result<(ScanBatch, Checkpoint), ReadError> {
    match (file.kind, options.depth) {
        (FileKind::AgentMeta, Depth::Spend) => {
            return Ok((ScanBatch::default(), Checkpoint { stamp: file.stamp, ..Checkpoint::default() }));
        }
        (FileKind::AgentMeta, _) => return scan_meta(file),
        _ => {}
    }
    // A file that changed without growing was touched or rewritten. The cursor's checksum covers only samples
    // of the file, so a small file is read again from its start.
    let may_be_rewritten = checkpoint.cursor.offset == file.size && file.size <= PIECE_BYTES;
    let checkpoint = if may_be_rewritten { Checkpoint::default() } else { checkpoint };
    let mut reader = Reader::open(file.path(), &checkpoint.cursor)?;
    let mut skipped_before = if reader.restarted() { 0 } else { checkpoint.skipped_lines };
    let unread = reader.remaining();
    let pieces = pieces(file, unread.clone(), budget)?;
    let mut is_finished = pieces.last().is_none_or(|last| last.end == unread.end);

    let (mut reading, mut cursor) = if pieces.len() == 1 && is_finished {
        read(file, &mut reader, options)?
    } else {
        read_pieces(file, &pieces, options)?
    };
    if reading.lacks_earlier_lines && options.may_skip_lines {
        return scan(file, checkpoint, budget, ScanOptions { may_skip_lines: false, ..options });
    }
    if reading.lacks_earlier_lines && (unread.start > 0 || pieces.len() > 1) {
        (reading, cursor) = read(file, &mut Reader::open(file.path(), &Cursor::default())?, options)?;
        skipped_before = 0;
        is_finished = true;
    }
    let stamp = if is_finished { file.stamp } else { 0 };
    Ok((reading.batch, Checkpoint { stamp, cursor, skipped_lines: skipped_before + reading.skipped_lines }))
}

fn read(file: &TranscriptFile, reader: &mut Reader, options: ScanOptions) -> Result<(Reading, Cursor), ReadError> {
    Ok((ScanBatch::read(file, reader, options)?, reader.cursor()?))
}

fn read_pieces(
    file: &TranscriptFile,
    pieces: &[Range<u64>],
    options: ScanOptions,
) -> Result<(Reading, Cursor), ReadError> {
    let read_piece = |piece: &Range<u64>| read(file, &mut Reader::open_span(file.path(), piece.clone())?, options);
    let readings = workers::map(pieces.iter().collect(), read_piece);
    let mut whole = Reading::default();
    let mut end = Cursor::default();
    for piece in readings {
        let (reading, cursor) = piece?;
        whole.batch.merge(reading.batch);
        whole.skipped_lines += reading.skipped_lines;
        whole.lacks_earlier_lines |= reading.lacks_earlier_lines;
        end = cursor;
    }
    Ok((whole, end))
}

/// Splits `unread` at line boundaries. If the budget runs out, the pieces stop before its end.
fn pieces(file: &TranscriptFile, unread: Range<u64>, budget: u64) -> Result<Vec<Range<u64>>, ReadError> {
    let mut pieces = Vec::new();
    let mut start = unread.start;
    loop {
        let is_last = unread.end - start < PIECE_BYTES * 3 / 2;
        let next = if is_last { None } else { Reader::line_start_after(file.path(), start + PIECE_BYTES)? };
        let end = next.map_or(unread.end, |next| next.min(unread.end));
        pieces.push(start..end);
        if end == unread.end || end - unread.start >= budget {
            return Ok(pieces);
        }
        start = end;
    }
}

fn scan_meta(file: &TranscriptFile) -> Result<(ScanBatch, Checkpoint), ReadError> {
    let bytes = read_small(file.path())?;
    let mut batch = ScanBatch::default();
    let meta = AgentMetadata::parse(&bytes);
    if let (Some(meta), Some(session), Some(agent)) = (meta.clone(), file.session_id(), file.agent_id()) {
        let mut summary = SessionSummary::in_file(file, session);
        summary.note_meta(agent, meta, file);
        batch.add_summaries([(session.to_owned(), summary)]);
    }
    Ok((batch, Checkpoint { stamp: file.stamp, cursor: Cursor::default(), skipped_lines: meta.is_none().into() }))
}
