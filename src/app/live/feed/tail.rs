//! Follows one file, and turns its new lines into entries of the feed.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::causal_order::HeldLines;
use super::entry::FeedEntry;
use super::extract::EntryExtractor;
use crate::system::time::Millis;
use crate::text::secret::KnownSecrets;
use crate::transcript::{Attribution, Cursor, Entry, ReadError, Reader, TranscriptFile};

/// This many entries are remembered, so that a file which is read again does not show them twice.
const REMEMBERED: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct TailLimits {
    /// Reading starts at most this many bytes before the end of a file.
    pub backlog_bytes: u64,
    /// How much of a file is read in one turn, so that a busy one does not starve the others.
    pub turn_bytes: u64,
    pub text_columns: usize,
    /// Lines that are further than this from the end of a file get no text, which is most of the work of reading them.
    pub text_bytes: u64,
}

impl TailLimits {
    pub const ON_SCREEN: Self =
        Self { backlog_bytes: 2 << 20, turn_bytes: 128 << 10, text_columns: 240, text_bytes: u64::MAX };
}

pub(super) struct Tail {
    pub file: TranscriptFile,
    cursor: Option<Cursor>,
    attribution: Attribution,
    cwd: String,
    seen: SeenEntries,
    pub held: HeldLines,
    /// The file may hold lines that have not been read.
    pub is_due: bool,
    pub skipped_lines: u64,
}

impl Tail {
    pub fn new(file: TranscriptFile) -> Self {
        Self {
            cursor: None,
            attribution: Attribution::new(&file),
            cwd: String::new(),
            seen: SeenEntries::default(),
            held: HeldLines::default(),
            is_due: true,
            skipped_lines: 0,
            file,
        }
    }

    pub fn skip_to(&mut self, offset: u64) {
        self.cursor = Reader::open_span(self.file.path(), offset..offset).and_then(|reader| reader.cursor()).ok();
    }

    pub fn read(&mut self, limits: TailLimits, secrets: &KnownSecrets) -> Result<Vec<FeedEntry>, ReadError> {
        self.is_due = false;
        let mut reader = Reader::open(self.file.path(), &self.cursor.unwrap_or_default())?;
        if self.cursor.is_none() || reader.restarted() {
            reader = self.enter(reader, limits.backlog_bytes)?;
        }
        let (path, turn_end) =
            (Arc::<Path>::from(self.file.path()), reader.remaining().start.saturating_add(limits.turn_bytes));
        let text_start = reader.remaining().end.saturating_sub(limits.text_bytes);
        let mut fresh = Vec::new();
        while !self.is_due
            && let Some(entry) = reader.next_entry()?
        {
            let Entry::Line(line) = entry else {
                self.skipped_lines += 1;
                continue;
            };
            if !line.cwd().as_written().is_empty() {
                self.cwd.replace_range(.., &line.cwd().decode());
            }
            let origin = line.origin(&mut self.attribution);
            let columns = if line.range().end < text_start { 0 } else { limits.text_columns };
            let extractor = EntryExtractor { path: &path, cwd: &self.cwd, columns, secrets };
            let entries = extractor.entries(&line, &origin);
            let due = self.held.pass(entries, |call_id| self.seen.ids.contains(&xxh3_64(call_id.as_bytes())));
            fresh.extend(due.into_iter().filter(|entry| self.seen.admits(entry.id, entry.time)));
            self.is_due = line.range().end >= turn_end;
        }
        self.cursor = Some(reader.cursor()?);
        if !self.is_due {
            let overdue = self.held.release_before(jiff::Timestamp::now().as_millisecond());
            fresh.extend(overdue.into_iter().filter(|entry| self.seen.admits(entry.id, entry.time)));
        }
        Ok(fresh)
    }

    fn enter(&mut self, from_start: Reader, backlog: u64) -> Result<Reader, ReadError> {
        self.seen.start_again();
        let Some(offset) = from_start.remaining().end.checked_sub(backlog) else { return Ok(from_start) };
        match Reader::line_start_after(self.file.path(), offset)? {
            Some(start) => Reader::open_span(self.file.path(), start..u64::MAX),
            None => Ok(from_start),
        }
    }
}

#[derive(Default)]
struct SeenEntries {
    ids: HashSet<u64>,
    order: VecDeque<(u64, Millis)>,
    newest_forgotten: Option<Millis>,
    /// When a file is read again, entries up to this time are skipped. They were shown before, although their ids may
    /// no longer be remembered.
    shown_until: Option<Millis>,
}

impl SeenEntries {
    fn admits(&mut self, id: u64, time: Millis) -> bool {
        if Some(time) <= self.shown_until || !self.ids.insert(id) {
            return false;
        }
        self.order.push_back((id, time));
        if self.order.len() > REMEMBERED
            && let Some((oldest, time)) = self.order.pop_front()
        {
            self.ids.remove(&oldest);
            self.newest_forgotten = self.newest_forgotten.max(Some(time));
        }
        true
    }

    fn start_again(&mut self) {
        self.shown_until = self.newest_forgotten;
    }
}
