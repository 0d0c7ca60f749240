//! The pieces that a context holds, and how a request's tokens are shared between the new ones.

use std::ops::Range;

use smallvec::SmallVec;

use super::parts::PartId;
use super::shares::apportion;

/// Until a request shows otherwise, a token is taken to be four bytes. This only matters beside a piece of unknown size.
const ASSUMED_SAMPLE: Sample = Sample { tokens: 250.0, bytes: 1000.0 };
/// Code and JSON, which make up most of a reply, take this many times as many tokens for each byte as prose does.
const DENSITY_OF_REPLIES: f64 = 1.3;

/// Most requests add only a few pieces.
type FewOf<T> = SmallVec<[T; 8]>;

/// What decides a piece's share of its request, and in which order pieces leave a context that shrinks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Measure {
    Text,
    ToolResult,
    /// The model wrote it, so its tokens are among the output of a request.
    Output,
    Thinking,
    /// An image, or whatever the transcript has lost. It gets the tokens that nothing else accounts for.
    Unknown,
    /// A rewind took it out.
    Dropped,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub part: PartId,
    pub measure: Measure,
    pub bytes: u32,
    /// This is 0 until a request has carried the piece.
    pub tokens: u64,
}

/// A part gained or lost tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub part: PartId,
    pub tokens: i64,
}

/// The output count of the reply that a request is the first to carry.
#[derive(Clone, Copy)]
pub(super) struct StatedOutput {
    pub tokens: u64,
    pub thinking: Option<u64>,
}

#[derive(Clone, Copy)]
struct Sample {
    tokens: f64,
    bytes: f64,
}

pub(super) struct Contents {
    /// The system prompt and the tools, and those of them that no request has carried yet.
    prefix: Vec<Piece>,
    new_prefix: Vec<Piece>,
    pub messages: Vec<Piece>,
    /// How many of `messages` a request has carried.
    carried: usize,
    /// For each round of `release`, how many of `messages` have nothing left to give.
    released: [usize; 3],
    /// The sum of the tokens of all pieces, and of all changes.
    pub total: u64,
    pub changes: Vec<Change>,
    sample: Sample,
}

impl Piece {
    pub fn new(part: PartId, measure: Measure, bytes: u64) -> Self {
        Self { part, measure, bytes: bytes.try_into().unwrap_or(u32::MAX), tokens: 0 }
    }

    pub fn unknown() -> Self {
        Self::new(PartId::UNKNOWN, Measure::Unknown, 0)
    }
}

impl Default for Contents {
    fn default() -> Self {
        Self {
            prefix: Vec::new(),
            // An older transcript never says what comes before the conversation.
            new_prefix: vec![Piece::unknown()],
            messages: Vec::new(),
            carried: 0,
            released: [0; 3],
            total: 0,
            changes: Vec::new(),
            sample: ASSUMED_SAMPLE,
        }
    }
}

impl Contents {
    /// Starts with another thread's context.
    pub fn inherit(&mut self, parts: impl Iterator<Item = (PartId, u64)>) {
        self.new_prefix.clear();
        for (part, tokens) in parts {
            self.prefix.push(Piece { tokens, ..Piece::new(part, Measure::Text, 0) });
            self.record(part, tokens as i64);
        }
    }

    pub fn tokens_per_byte(&self) -> f64 {
        (self.sample.tokens / self.sample.bytes).clamp(0.15, 0.6)
    }

    fn record(&mut self, part: PartId, tokens: i64) {
        if tokens != 0 {
            self.total = self.total.saturating_add_signed(tokens);
            self.changes.push(Change { part, tokens });
        }
    }

    /// A piece that is in both the old and the new prefix keeps its tokens.
    pub fn replace_prefix(&mut self, pieces: &[Piece]) {
        let mut old = std::mem::take(&mut self.prefix);
        self.new_prefix.clear();
        for piece in pieces {
            match old.iter().position(|old| (old.part, old.bytes) == (piece.part, piece.bytes)) {
                Some(index) => self.prefix.push(old.swap_remove(index)),
                None => self.new_prefix.push(*piece),
            }
        }
        for piece in old {
            self.record(piece.part, -(piece.tokens as i64));
        }
    }

    /// Keeps only these ranges of `messages`, which must be in order and must not overlap.
    pub fn compact(&mut self, kept: &[Range<usize>]) {
        let (old, carried) = (std::mem::take(&mut self.messages), std::mem::take(&mut self.carried));
        for (index, piece) in old.into_iter().enumerate() {
            if kept.get(kept.partition_point(|range| range.end <= index)).is_some_and(|range| range.contains(&index)) {
                self.messages.push(piece);
                self.carried += usize::from(index < carried);
            } else {
                self.record(piece.part, -(piece.tokens as i64));
            }
        }
        self.released = [0; 3];
    }

    /// Drops a range of `messages`, if a request of this size is nearer to lacking them than to having them. Returns
    /// whether it did.
    pub fn rewind(&mut self, range: Range<usize>, request_tokens: u64) -> bool {
        let estimate =
            |pieces: &[Piece]| pieces.iter().map(|it| f64::from(it.bytes)).sum::<f64>() * self.tokens_per_byte();
        let new = self.carried.clamp(range.start, range.end)..range.end;
        let dropped = self.messages[range.clone()].iter().map(|piece| piece.tokens as f64).sum::<f64>()
            + estimate(&self.messages[new]);
        let with_all = self.total as f64 + estimate(&self.messages[self.carried..]) + estimate(&self.new_prefix);
        if request_tokens as f64 >= with_all - dropped / 2.0 {
            return false;
        }
        for index in range {
            let Piece { part, tokens, .. } = self.messages[index];
            self.messages[index] = Piece::new(part, Measure::Dropped, 0);
            self.record(part, -(tokens as i64));
        }
        true
    }

    /// Gives tokens to the new pieces before `end`, so that all pieces together have exactly `request_tokens`.
    pub fn settle(&mut self, request_tokens: u64, end: usize, output: Option<StatedOutput>) {
        let mut new: FewOf<Piece> = self.new_prefix.iter().chain(&self.messages[self.carried..end]).copied().collect();
        let (mut wanted, stated) = self.estimates(&new, output);
        let is_stated = |piece: &Piece| stated > 0.0 && matches!(piece.measure, Measure::Output | Measure::Thinking);
        let bytes: f64 = new.iter().filter(|piece| !is_stated(piece)).map(|piece| f64::from(piece.bytes)).sum();
        let estimated = bytes * self.tokens_per_byte();
        let needed = (stated + estimated) as u64;

        let is_tight = |contents: &Self| (request_tokens as f64 - contents.total as f64) < stated + estimated / 2.0;
        if is_tight(self) {
            // Older models are not sent their thinking of earlier turns.
            self.release(0, request_tokens.saturating_sub(needed));
        }
        if self.total > request_tokens {
            self.release(1, request_tokens.saturating_sub(needed));
            self.release(2, request_tokens);
            self.shrink_prefix(request_tokens);
        }
        let room = request_tokens - self.total;
        let spare = room as f64 - stated - estimated;
        let unknown = new.iter().filter(|piece| piece.measure == Measure::Unknown).count() as f64;
        let is_tight = is_tight(self);
        let thinking: f64 = new.iter().zip(&wanted).filter(|it| it.0.measure == Measure::Thinking).map(|it| it.1).sum();
        for (piece, wanted) in new.iter().zip(&mut wanted) {
            *wanted = match piece.measure {
                Measure::Thinking if is_tight && thinking > 0.0 => *wanted * (1.0 + spare / thinking),
                Measure::Unknown => spare / unknown,
                _ if is_tight || is_stated(piece) || (unknown > 0.0 && spare > 0.0) => *wanted,
                _ => f64::from(piece.bytes) / bytes.max(1.0) * (room as f64 - stated),
            };
        }
        if !is_tight && unknown == 0.0 && bytes > 0.0 {
            self.sample =
                Sample { tokens: self.sample.tokens + room as f64 - stated, bytes: self.sample.bytes + bytes };
        }
        // Growth that no new line accounts for stays with the prefix, since nothing says when it leaves again.
        let is_unaccounted = (unknown == 0.0 && bytes == 0.0) || wanted.iter().all(|&tokens| tokens <= 0.0);
        wanted.push(if is_unaccounted { spare } else { 0.0 });
        new.push(Piece::unknown());
        for (piece, tokens) in new.iter_mut().zip(apportion(room.into(), &wanted)) {
            piece.tokens = tokens as u64;
            self.record(piece.part, tokens as i64);
        }
        self.keep_settled(&new, end);
    }

    /// `new` has the new prefix, then the new messages, and last what was unaccounted for.
    fn keep_settled(&mut self, new: &[Piece], end: usize) {
        let (prefix, rest) = new.split_at(self.new_prefix.len());
        let (messages, unaccounted) = rest.split_at(end - self.carried);
        self.prefix.extend(prefix);
        self.messages[self.carried..end].copy_from_slice(messages);
        for extra in unaccounted.iter().filter(|piece| piece.tokens > 0) {
            match self.prefix.iter_mut().find(|piece| piece.part == PartId::UNKNOWN) {
                Some(unknown) => unknown.tokens += extra.tokens,
                None => self.prefix.push(*extra),
            }
        }
        self.new_prefix.clear();
        self.carried = end;
    }

    /// The likely tokens of each piece, and how many of them the reply's output count states.
    fn estimates(&self, pieces: &[Piece], output: Option<StatedOutput>) -> (FewOf<f64>, f64) {
        let ratio = self.tokens_per_byte();
        // A thinking block is often empty, and must still have a weight.
        let weight = |piece: &Piece| f64::from(piece.bytes.max(1));
        let sum_of = |measure| pieces.iter().filter(|piece| piece.measure == measure).map(weight).sum::<f64>();
        let (visible, hidden) = (sum_of(Measure::Output), sum_of(Measure::Thinking));
        let output = output.filter(|output| output.tokens > 0 && visible + hidden > 0.0);
        let stated = output.map_or(0.0, |output| output.tokens as f64);
        let thinking = match output.and_then(|output| output.thinking) {
            _ if hidden == 0.0 => 0.0,
            _ if visible == 0.0 => stated,
            Some(tokens) => stated.min(tokens as f64),
            None => (stated * hidden / (hidden + visible)).max(stated - visible * ratio * DENSITY_OF_REPLIES),
        };
        let estimate = |piece: &Piece| match piece.measure {
            Measure::Thinking if output.is_some() => thinking * weight(piece) / hidden,
            Measure::Output if output.is_some() => (stated - thinking) * weight(piece) / visible,
            _ => f64::from(piece.bytes) * ratio,
        };
        (pieces.iter().map(estimate).collect(), stated)
    }

    /// Takes tokens from the oldest messages until `most` are left. Round 0 takes from thinking, round 1 from tool
    /// results, and round 2 from anything.
    fn release(&mut self, round: usize, most: u64) {
        while self.total > most && self.released[round] < self.carried {
            let piece = &mut self.messages[self.released[round]];
            let gives = [piece.measure == Measure::Thinking, piece.measure == Measure::ToolResult, true][round];
            let taken = if gives { piece.tokens.min(self.total - most) } else { 0 };
            piece.tokens -= taken;
            self.released[round] += usize::from(!gives || piece.tokens == 0);
            let part = piece.part;
            self.record(part, -(taken as i64));
        }
    }

    fn shrink_prefix(&mut self, most: u64) {
        if self.total <= most {
            return;
        }
        let weights: Vec<f64> = self.prefix.iter().map(|piece| piece.tokens as f64).collect();
        for (index, tokens) in apportion(most.into(), &weights).enumerate() {
            let before = std::mem::replace(&mut self.prefix[index].tokens, tokens as u64);
            self.record(self.prefix[index].part, tokens as i64 - before as i64);
        }
    }
}
