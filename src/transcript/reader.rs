//! Reads the records that follow a cursor.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::arch::all::packedpair::HeuristicFrequencyRank;
use memchr::memmem::{Finder, FinderBuilder};

use super::cursor::Cursor;
use super::error::ReadError;
use super::line::Line;
use super::record::{Record, SessionMembers};
use super::shorten::shortened;
use super::splitter::{NextLine, Splitter};
use crate::system::disk;
use crate::text::json::{Malformed, Walker};

/// The longest line that a [`Reader`] buffers unless told otherwise: 8 MiB.
pub const DEFAULT_MAX_LINE_BYTES: usize = 8 << 20;

/// What a [`Reader`] found next.
#[derive(Debug)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "nearly every entry is a line, and a box would allocate for each")]
pub enum Entry<'a> {
    /// A complete record. If one line holds two records, they are returned separately.
    Line(Line<'a>),
    /// The byte range of a line that is longer than the limit, and was skipped.
    Oversize(Range<u64>),
    /// The byte range of text that is not a record, such as a line that was only partly written.
    Damaged(Range<u64>),
}

enum Advance {
    Line,
    Oversize(Range<u64>),
    Damaged(Range<u64>),
}

/// Reads a transcript lazily, from a [`Cursor`] to where the file ended when it was opened.
///
/// ```no_run
/// use cch_top::transcript::{Cursor, Entry, Reader};
///
/// let mut reader = Reader::open("session.jsonl", &Cursor::default())?;
/// while let Some(entry) = reader.next_entry()? {
///     if let Entry::Line(line) = entry {
///         println!("{:?} at {:?}", line.kind(), line.range());
///     }
/// }
/// let saved = serde_json::to_string(&reader.cursor()?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Reader {
    path: PathBuf,
    lines: Splitter,
    /// What is left of the current line.
    rest: Range<u64>,
    /// Where the next line starts, unless the current one is unfinished.
    after_line: Option<u64>,
    /// Everything before this offset has been returned to the caller.
    consumed: u64,
    restarted: bool,
    wants_replies_only: bool,
    session_members: SessionMembers,
}

impl Reader {
    /// Opens `path` at `cursor`, or at its start if the file is no longer the one that the cursor was taken from.
    pub fn open(path: impl AsRef<Path>, cursor: &Cursor) -> Result<Self, ReadError> {
        let path = path.as_ref();
        let (file, length) = disk::open(path).map_err(|cause| ReadError::new(path, cause))?;
        let fits = cursor.fits(&file);
        let start = if fits { cursor.offset } else { 0 };
        Ok(Self { restarted: !fits, ..Self::over(path, file, start..length) })
    }

    /// Reads only the bytes in `span`, which has to start where a line does.
    pub fn open_span(path: &Path, span: Range<u64>) -> Result<Self, ReadError> {
        let (file, length) = disk::open(path).map_err(|cause| ReadError::new(path, cause))?;
        Ok(Self::over(path, file, span.start..span.end.min(length)))
    }

    fn over(path: &Path, file: File, span: Range<u64>) -> Self {
        let start = span.start;
        let lines = Splitter::new(file, span, DEFAULT_MAX_LINE_BYTES);
        Self {
            path: path.to_owned(),
            lines,
            rest: start..start,
            after_line: None,
            consumed: start,
            restarted: false,
            wants_replies_only: false,
            session_members: SessionMembers::default(),
        }
    }

    /// Sets the cap above which a line comes back as [`Entry::Oversize`].
    #[must_use]
    pub fn with_max_line_bytes(mut self, bytes: usize) -> Self {
        self.lines.max_line = bytes;
        self
    }

    /// Stops at this offset, if the file goes on beyond it. A line that the offset cuts is left for a later reader.
    #[must_use]
    pub fn with_end(mut self, offset: u64) -> Self {
        self.lines.limit = self.lines.limit.min(offset.max(self.consumed));
        self
    }

    /// From now on, passes over most lines that hold no reply, without checking what is inside them. That is enough to
    /// count cost, and much faster.
    pub fn want_replies_only(&mut self) {
        self.wants_replies_only = true;
    }

    /// Whether reading restarted from the beginning because the cursor no longer matched the file. Lines that were read
    /// before may then be returned again.
    pub fn restarted(&self) -> bool {
        self.restarted
    }

    /// The next entry. A last line that is still being written is not returned until it is a whole record or has a line
    /// end.
    pub fn next_entry(&mut self) -> Result<Option<Entry<'_>>, ReadError> {
        let mut line = Line::blank();
        Ok(self.advance(&mut line)?.map(|found| match found {
            Advance::Line => Entry::Line(line),
            Advance::Oversize(range) => Entry::Oversize(range),
            Advance::Damaged(range) => Entry::Damaged(range),
        }))
    }

    /// Passes over lines without parsing them, up to the first that is of interest.
    ///
    /// `find` is given the raw bytes of many whole lines at once, and returns an offset within the first line that it
    /// wants. Oversize lines, and a last line without a line end, are never passed over.
    pub fn skip_to_line_with(&mut self, find: impl FnMut(&[u8]) -> Option<usize>) -> Result<(), ReadError> {
        // A line can hold a second record.
        if padding(self.lines.bytes(&self.rest)) == self.lines.bytes(&self.rest).len() {
            let was_whole = self.after_line.take().is_some() || self.consumed == self.lines.position();
            self.lines.skip_to_line_with(find).map_err(|cause| ReadError::new(&self.path, cause))?;
            let position = self.lines.position();
            self.rest = position..position;
            self.consumed = if was_whole { position } else { self.consumed };
        }
        Ok(())
    }

    /// Hands every line to `take`, and returns how many were skipped. Unlike `next_entry`, it never moves a `Line`,
    /// which is large. An oversize line that may hold usage is handed over in a shortened form.
    pub(crate) fn for_each_line(&mut self, mut take: impl FnMut(&Line)) -> Result<u64, ReadError> {
        let mut skipped = 0;
        loop {
            let mut line = Line::blank();
            match self.advance(&mut line)? {
                Some(Advance::Line) => take(&line),
                Some(Advance::Oversize(range)) => {
                    drop(line);
                    skipped += u64::from(!self.take_shortened(range, &mut take)?);
                }
                Some(Advance::Damaged(_)) => skipped += 1,
                None => return Ok(skipped),
            }
        }
    }

    /// Returns whether the line was handed to `take`.
    #[cold]
    fn take_shortened(&self, range: Range<u64>, take: &mut dyn FnMut(&Line)) -> Result<bool, ReadError> {
        let start = range.start;
        let copy = shortened(&self.lines.file, range).map_err(|cause| ReadError::new(&self.path, cause))?;
        let record = copy.as_ref().and_then(|copy| Record::parse(&copy[padding(copy)..]).ok());
        Ok(record.filter(Record::may_hold_usage).map(|record| take(&Line { record, start })).is_some())
    }

    fn advance<'a>(&'a mut self, line: &mut Line<'a>) -> Result<Option<Advance>, ReadError> {
        loop {
            self.rest.start += padding(self.lines.bytes(&self.rest)) as u64;
            if !self.rest.is_empty() {
                break;
            }
            self.consumed = self.after_line.take().unwrap_or(self.consumed);
            let split = self.lines.next_line().map_err(|cause| ReadError::new(&self.path, cause))?;
            let position = self.lines.position();
            self.rest = position..position;
            match split {
                NextLine::Whole(line) if self.wants_replies_only && holds_no_reply(self.lines.bytes(&line)) => {
                    self.after_line = Some(position);
                }
                NextLine::Whole(line) => (self.rest, self.after_line) = (line, Some(position)),
                NextLine::Unfinished(line) => self.rest = line,
                NextLine::Oversize(line) => {
                    self.consumed = position;
                    return Ok(Some(Advance::Oversize(line)));
                }
                NextLine::End => return Ok(None),
            }
        }

        let (bytes, start) = (self.lines.bytes(&self.rest), self.rest.start);
        line.start = start;
        // The quick ways of reading a key or a string look ahead, so the last ones of a line need bytes after them.
        let parsed = line.record.fill(self.lines.padded_bytes(&self.rest), Some(&mut self.session_members));
        let parsed = parsed.and_then(|()| if line.bytes().len() <= bytes.len() { Ok(()) } else { Err(Malformed) });
        let length = match &parsed {
            Ok(()) => line.bytes().len(),
            Err(_) if self.after_line.is_none() => return Ok(None),
            Err(_) => damage_length(bytes),
        };
        self.rest.start += length as u64;
        self.consumed = self.after_line.filter(|_| self.rest.is_empty()).unwrap_or(self.rest.start);
        Ok(Some(if parsed.is_ok() { Advance::Line } else { Advance::Damaged(start..self.rest.start) }))
    }

    /// The cursor after the last entry that was returned.
    pub fn cursor(&self) -> Result<Cursor, ReadError> {
        Cursor::at(&self.lines.file, self.consumed).map_err(|cause| ReadError::new(&self.path, cause))
    }

    /// The bytes that this reader has yet to go through.
    pub fn remaining(&self) -> Range<u64> {
        self.consumed..self.lines.limit.max(self.consumed)
    }

    /// The bytes of the lines that start within `span`. Adjacent spans give adjacent ranges.
    pub fn lines_starting_in(path: &Path, span: &Range<u64>) -> Result<Range<u64>, ReadError> {
        let line_start = |offset: u64| match offset {
            0 | u64::MAX => Ok(offset),
            _ => Self::line_start_after(path, offset - 1).map(|start| start.unwrap_or(u64::MAX)),
        };
        Ok(line_start(span.start)?..line_start(span.end)?)
    }

    /// The start of the first line that begins after `offset`, if one does.
    pub fn line_start_after(path: &Path, offset: u64) -> Result<Option<u64>, ReadError> {
        let mut lines = Self::open_span(path, offset..u64::MAX)?.with_max_line_bytes(0).lines;
        let split = lines.next_line().map_err(|cause| ReadError::new(path, cause))?;
        Ok(matches!(split, NextLine::Whole(_) | NextLine::Oversize(_)).then(|| lines.position()))
    }
}

/// Whether a line looks whole, and no part of it, damaged or not, is a reply. A short line costs little to check in full.
fn holds_no_reply(line: &[u8]) -> bool {
    static ROLE: LazyLock<Finder> =
        LazyLock::new(|| FinderBuilder::new().build_forward_with_ranker(EndOfRole, "ant\""));
    line.len() > 512 && line.starts_with(b"{\"") && line.ends_with(b"}") && ROLE.find(line).is_none()
}

/// Has the search for the end of `"assistant"` look at its last two bytes first. Text within a string never has them,
/// since a quote there follows a backslash.
struct EndOfRole;

impl HeuristicFrequencyRank for EndOfRole {
    fn rank(&self, byte: u8) -> u8 {
        if matches!(byte, b't' | b'"') { 0 } else { u8::MAX }
    }
}

/// The length of the white space and byte order marks before a record.
fn padding(bytes: &[u8]) -> usize {
    let mut rest = bytes.trim_ascii_start();
    while let Some(after) = rest.strip_prefix("\u{feff}".as_bytes()) {
        rest = after.trim_ascii_start();
    }
    bytes.len() - rest.len()
}

/// How many bytes to skip in a line that does not parse. After a partly written record, Claude Code appends the next
/// record to the same line, so the rest of the line may still be valid.
fn damage_length(line: &[u8]) -> usize {
    // Deep nesting could make each attempt walk most of the line.
    let mut budget = 4 * line.len() + (1 << 20);
    for start in memchr::memmem::find_iter(line, b"{\"").filter(|&start| start > 0) {
        let mut walker = Walker::new(&line[start..]);
        let stands_alone = walker.skip_container().is_ok() && matches!(walker.peek(), 0 | b'{');
        // An object nested in the partial record can end just where that record was cut off. Unlike a real record, it
        // has no session id or uuid.
        let is_record = |record: Record| record.session_id.is_present() || record.uuid.is_present();
        if stands_alone && Record::parse(&line[start..]).is_ok_and(is_record) {
            return start;
        }
        let Some(left) = budget.checked_sub(walker.position()) else { break };
        budget = left;
    }
    line.len()
}
