//! Cuts a file into lines, in a buffer that never outgrows the longest line allowed.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::ops::Range;

/// The size of one read. It is small enough that the bytes are still in the processor's cache when they are parsed.
const READ_BYTES: usize = 128 * 1024;

/// A buffer that has grown beyond this is freed, and not kept for the next file.
const LARGEST_SPARE_BYTES: usize = 3 * READ_BYTES;

thread_local! {
    /// Most transcripts are small, so a fresh buffer for each would be a good part of the work of reading them.
    static SPARE_BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub(super) enum NextLine {
    Whole(Range<u64>),
    /// The last bytes of the file, which no separator follows yet.
    Unfinished(Range<u64>),
    Oversize(Range<u64>),
    End,
}

pub(super) struct Splitter {
    pub file: File,
    pub max_line: usize,
    /// `buffer[..filled]` holds the file from `base` on.
    buffer: Vec<u8>,
    filled: usize,
    base: u64,
    /// Where the next line starts.
    next: u64,
    /// The offset at which reading stops.
    pub limit: u64,
}

impl Splitter {
    pub fn new(file: File, span: Range<u64>, max_line: usize) -> Self {
        Self {
            file,
            max_line,
            buffer: SPARE_BUFFER.try_with(Cell::take).unwrap_or_default(),
            filled: 0,
            base: span.start,
            next: span.start,
            limit: span.end,
        }
    }

    /// Bytes of the line that was returned last.
    pub fn bytes(&self, range: &Range<u64>) -> &[u8] {
        &self.buffer[(range.start - self.base) as usize..(range.end - self.base) as usize]
    }

    /// Like `bytes`, followed by the next line or by stale bytes. The caller must reject a parse that reaches those.
    pub fn padded_bytes(&self, range: &Range<u64>) -> &[u8] {
        &self.buffer[(range.start - self.base) as usize..self.buffer.len().min((range.end - self.base) as usize + 64)]
    }

    /// Where the next line starts.
    pub fn position(&self) -> u64 {
        self.next
    }

    /// A NUL separates lines too: a crash can leave a run of them, with a good record right beside it.
    pub fn next_line(&mut self) -> io::Result<NextLine> {
        let start = self.next;
        let mut searched = start;
        loop {
            let end = self.base + self.filled as u64;
            if let Some(found) = memchr::memchr2(b'\n', 0, self.bytes(&(searched..end))) {
                let line = start..searched + found as u64;
                let run = self.bytes(&(line.end..end)).iter().take_while(|byte| matches!(byte, b'\n' | 0)).count();
                self.next = line.end + run as u64;
                let fits = line.end - line.start <= self.max_line as u64;
                return Ok(if fits { NextLine::Whole(line) } else { NextLine::Oversize(line) });
            }
            searched = end;
            let fits = end - start <= self.max_line as u64;
            if self.refill(if fits { start } else { end })? == 0 {
                // Whatever is unfinished is read again from its start, by the next reader.
                (self.next, self.limit) = (end, end);
                return Ok(if fits && start < end { NextLine::Unfinished(start..end) } else { NextLine::End });
            }
        }
    }

    /// Moves on to the first line in which `find` returns an offset. It also stops at an oversize or unfinished line.
    pub fn skip_to_line_with(&mut self, mut find: impl FnMut(&[u8]) -> Option<usize>) -> io::Result<()> {
        let after_separator = |bytes: &[u8]| memchr::memrchr2(b'\n', 0, bytes).map(|found| found as u64 + 1);
        let mut searched = self.next;
        loop {
            let end = self.base + self.filled as u64;
            if let Some(length) = after_separator(self.bytes(&(searched..end))) {
                let whole_lines = self.bytes(&(self.next..searched + length));
                if let Some(found) = find(whole_lines) {
                    self.next += after_separator(&whole_lines[..found.min(whole_lines.len() - 1)]).unwrap_or(0);
                    return Ok(());
                }
                self.next = searched + length;
            }
            searched = end;
            if end - self.next > self.max_line as u64 || self.refill(self.next)? == 0 {
                return Ok(());
            }
        }
    }

    /// Drops what lies before `keep_from`, and reads on.
    fn refill(&mut self, keep_from: u64) -> io::Result<usize> {
        let dropped = (keep_from - self.base) as usize;
        if dropped > 0 {
            self.buffer.copy_within(dropped..self.filled, 0);
        }
        (self.base, self.filled) = (keep_from, self.filled - dropped);
        let from = self.base + self.filled as u64;
        let wanted = self.limit.saturating_sub(from).min(READ_BYTES as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        if self.buffer.len() < self.filled + wanted {
            self.buffer.resize(self.filled + wanted, 0);
        }
        let read = read_at(&self.file, &mut self.buffer[self.filled..self.filled + wanted], from)?;
        self.filled += read;
        Ok(read)
    }
}

impl Drop for Splitter {
    fn drop(&mut self) {
        if self.buffer.capacity() <= LARGEST_SPARE_BYTES {
            // This fails only while the thread is ending.
            let _ = SPARE_BUFFER.try_with(|spare| spare.set(std::mem::take(&mut self.buffer)));
        }
    }
}

pub(super) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
}
