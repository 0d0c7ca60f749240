//! Scans the newest pieces first, and gives out a hit as soon as no piece that is left can hold a newer one.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::hit::Hit;
use super::pieces::Piece;
use super::query::Query;
use crate::app::history::workers;
use crate::transcript::{Attribution, Entry, Reader, TranscriptFile};

/// The first batch is small, so that results come at once. Later ones grow, so that the cores wait less for each other.
const FIRST_BATCH_BYTES: u64 = 16 << 20;
const LARGEST_BATCH_BYTES: u64 = 128 << 20;
/// With more hits than this in a batch or waiting, the text is common. Batches then stay small, and pieces are dated.
const MANY_HITS: usize = 100;
/// A fork marks only the replies that it copies. One is looked for within this many lines.
const LINES_TO_REPLY: usize = 200;

pub(crate) struct Search {
    pub query: Query,
    /// Both lists have the newest last.
    pieces: Vec<Piece>,
    waiting: Vec<Hit>,
    batch_bytes: u64,
    largest_batch_bytes: u64,
    pub warnings: BTreeSet<String>,
}

impl Search {
    pub fn new(query: Query, files: impl IntoIterator<Item = TranscriptFile>) -> Self {
        let mut pieces = Piece::all_of(files, &query);
        pieces.retain(|piece| piece.latest >= query.period.start);
        pieces.sort_by_key(|piece| piece.latest);
        let (batch_bytes, largest_batch_bytes) = (FIRST_BATCH_BYTES, LARGEST_BATCH_BYTES);
        Self { query, pieces, waiting: Vec::new(), batch_bytes, largest_batch_bytes, warnings: BTreeSet::new() }
    }

    /// Keeps each call of `next_hits` short, for a caller that others wait for.
    pub fn in_short_steps(self) -> Self {
        Self { largest_batch_bytes: FIRST_BATCH_BYTES, ..self }
    }

    pub fn is_finished(&self) -> bool {
        self.pieces.is_empty() && self.waiting.is_empty()
    }

    /// Scans one batch, and returns the hits whose turn has come, newest first. There may be none yet.
    pub fn next_hits(&mut self) -> Vec<Hit> {
        let mut bytes = 0;
        let has_room = |piece: &&Piece| {
            bytes += piece.bytes();
            bytes - piece.bytes() < self.batch_bytes
        };
        let count = self.pieces.iter().rev().take_while(has_room).count();
        let mut batch = self.pieces.split_off(self.pieces.len() - count);
        batch.sort_by_key(|piece| Reverse(piece.bytes()));
        for scanned in workers::map(batch, |piece| piece.scan(&self.query)) {
            self.waiting.extend(scanned.hits);
            self.warnings.extend(scanned.warnings);
        }
        self.waiting.sort_by_key(|hit| hit.time);
        let is_common = self.waiting.len() > MANY_HITS;
        self.batch_bytes =
            if is_common { FIRST_BATCH_BYTES } else { self.largest_batch_bytes.min(self.batch_bytes * 2) };
        if is_common {
            self.date_pieces_in_the_way();
        }
        let latest_left = self.pieces.last().map(|piece| piece.latest);
        let due = self.waiting.split_off(self.waiting.partition_point(|hit| Some(hit.time) <= latest_left));
        without_copies(due)
    }

    fn date_pieces_in_the_way(&mut self) {
        let Some(oldest) = self.waiting.first().map(|hit| hit.time) else { return };
        let in_the_way = self.pieces.iter_mut().filter(|piece| !piece.is_dated && piece.latest >= oldest);
        workers::map(in_the_way.collect(), Piece::date);
        self.pieces.retain(|piece| piece.latest >= self.query.period.start);
        self.pieces.sort_by_key(|piece| piece.latest);
    }
}

/// Keeps each message once, in the session that it was first written in, and puts the newest first.
fn without_copies(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.sort_unstable_by_key(|hit| (hit.time, hit.key));
    let groups = hits.chunk_by(|one, other| (one.time, one.key) == (other.time, other.key));
    let original = |copies: &[Hit]| {
        let is_in_several_files = copies.iter().any(|hit| hit.file.path != copies[0].file.path);
        let rank =
            |hit: &Hit| (is_in_several_files && is_in_copied_part(hit), hit.file.born, hit.saved_output.is_some());
        copies.iter().min_by_key(|hit| (rank(hit), &hit.file.path, hit.line.start)).cloned()
    };
    let mut hits: Vec<Hit> = groups.filter_map(original).collect();
    hits.sort_by(|a, b| {
        (b.time, &b.file.path, b.line.start, b.position).cmp(&(a.time, &a.file.path, a.line.start, a.position))
    });
    hits
}

fn is_in_copied_part(hit: &Hit) -> bool {
    let Ok(mut reader) = Reader::open_span(hit.file.path(), hit.line.start..u64::MAX) else { return false };
    let mut attribution = Attribution::new(&hit.file);
    for _ in 0..LINES_TO_REPLY {
        let Ok(Some(Entry::Line(line))) = reader.next_entry() else { break };
        let origin = line.origin(&mut attribution);
        if origin.is_forked_copy || line.message_id().is_some() {
            return origin.is_forked_copy || origin.is_background_session;
        }
    }
    false
}
