//! Follows one file, and turns its new lines into events.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::event::{FeedEntry, Place};
use super::narrator::narrate;
use crate::system::time::Millis;
use crate::text::secret::KnownSecrets;
use crate::transcript::{Attribution, Cursor, Entry, ReadError, Reader, TranscriptFile};

/// How many events are remembered, so that a file which is read again does not tell them twice.
const REMEMBERED: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct TailLimits {
    /// How far before its end a file is entered.
    pub backlog_bytes: u64,
    /// How much of a file is read in one turn, so that a busy one does not starve the others.
    pub turn_bytes: u64,
    pub text_columns: usize,
}

impl TailLimits {
    pub const ON_SCREEN: Self = Self { backlog_bytes: 2 << 20, turn_bytes: 128 << 10, text_columns: 240 };
}

pub(super) struct Tail {
    pub file: TranscriptFile,
    cursor: Option<Cursor>,
    attribution: Attribution,
    cwd: String,
    latest_time: Option<Millis>,
    seen: Seen,
    /// The file may hold lines that have not been read.
    pub is_due: bool,
    pub skipped_lines: u64,
}

impl Tail {
    pub fn new(file: TranscriptFile) -> Self {
        let attribution = Attribution::new(&file);
        let (cwd, seen) = Default::default();
        Self { file, cursor: None, attribution, cwd, latest_time: None, seen, is_due: true, skipped_lines: 0 }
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
        let mut events = Vec::new();
        while !self.is_due
            && let Some(entry) = reader.next_entry()?
        {
            let Entry::Line(line) = entry else {
                self.skipped_lines += 1;
                continue;
            };
            let thread = self.attribution.thread_of(&line.record);
            if let Some(cwd) = line.record.cwd.text().filter(|cwd| *cwd != self.cwd) {
                self.cwd = cwd.into_owned();
            }
            let time = line.record.time.or(self.latest_time).unwrap_or(self.file.modified);
            self.latest_time = self.latest_time.max(line.record.time);
            for told in narrate(&line, &self.cwd, limits.text_columns, secrets) {
                if self.seen.admits(told.id, time) {
                    let place = Place { path: path.clone(), offset: line.start, end: line.range().end };
                    events.push(FeedEntry {
                        id: told.id,
                        time,
                        thread: thread.clone(),
                        place,
                        text: told.text,
                        kind: told.kind,
                    });
                }
            }
            self.is_due = line.range().end >= turn_end;
        }
        self.cursor = Some(reader.cursor()?);
        Ok(events)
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
struct Seen {
    ids: HashSet<u64>,
    order: VecDeque<(u64, Millis)>,
    newest_forgotten: Option<Millis>,
    /// On a second reading, what is as old as a forgotten event has been told.
    told_until: Option<Millis>,
}

impl Seen {
    fn admits(&mut self, id: u64, time: Millis) -> bool {
        if Some(time) <= self.told_until || !self.ids.insert(id) {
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
        self.told_until = self.newest_forgotten;
    }
}
