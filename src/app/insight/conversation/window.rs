//! The reader's request. Only the items around the cursor are kept, so a file of any size opens at once.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::item::{Detail, Item, ItemReader};
use super::source::ThreadFile;
use crate::app::insight::request::{PageRequest, RequestSources, StepResult};
use crate::app::insight::sections::{Section, read_in_full};
use crate::app::live::{FeedEntry, FeedKind};
use crate::text::secret::KnownSecrets;
use crate::transcript::{ReadError, TranscriptFile};

/// A step starts with a short read, and doubles it while too few items come. The last figure ends the step.
const READ_BYTES: [u64; 5] = [256 << 10, 512 << 10, 1 << 20, 2 << 20, 4 << 20];
/// At least this many lines of text are kept on each side of the cursor, and the rest is dropped at six times as many.
const LINES_AROUND: usize = 400;
const BYTES_PER_LINE: usize = 400;

#[derive(Clone, PartialEq)]
pub(crate) struct ConversationRequest {
    pub source: ThreadFile,
    /// The cursor's offset in the file. `u64::MAX` follows the end.
    pub around: u64,
    /// The offsets of the items whose whole text is wanted.
    pub unfolded: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Conversation {
    /// A call holds its result.
    pub items: Vec<Item>,
    /// The part of the file that they come from.
    pub span: Range<u64>,
    pub has_later: bool,
    pub file_size: u64,
    pub warning: Option<String>,
}

#[derive(Default)]
pub(crate) struct Window {
    path: PathBuf,
    items: VecDeque<Item>,
    span: Range<u64>,
    /// The file's size when its end was last reached. What is left beyond `span` then is an unfinished line.
    size_at_end: Option<u64>,
    unfolded: HashMap<u64, (FeedEntry, Arc<[Section]>)>,
    warning: Option<String>,
}

impl PageRequest for ConversationRequest {
    /// `None` if the thread has no transcript.
    type Response = Option<Conversation>;
    type Saved = Window;

    fn step(&self, window: &mut Window, sources: RequestSources) -> StepResult<Self::Response> {
        let Some(file) = self.source.file(sources.tracker) else { return StepResult::Complete(None) };
        let (around, secrets) = (self.around.min(file.size), sources.tracker.secrets());
        let is_near = (window.span.start..=window.span.end + READ_BYTES[2]).contains(&around);
        if window.path != file.path() || file.size < window.span.end || !is_near {
            *window = Window { path: file.path.to_path_buf(), span: around..around, ..Window::default() };
        }
        let agent = self.source.thread.agent.as_deref();
        let reader = ItemReader { file: &file, agent, detail: Detail::Folded, secrets };
        let is_filled = window.fill(&reader, around).unwrap_or_else(|error| {
            window.warning = Some(error.to_string());
            true
        });
        window.trim(around);
        let conversation = Some(window.conversation(&file, &self.unfolded, secrets));
        if is_filled { StepResult::Complete(conversation) } else { StepResult::Partial(conversation) }
    }

    fn continues(&self, earlier: &Self) -> bool {
        self.source == earlier.source
    }
}

/// The fewest lines that an item takes on any screen. A result takes none, since it joins its call.
fn lines_of(item: &Item) -> usize {
    let bytes: usize = item.sections.iter().flat_map(|sections| sections.iter()).map(|it| it.text.len()).sum();
    usize::from(!matches!(item.entry.kind, FeedKind::ToolResult { .. })) + bytes / BYTES_PER_LINE
}

impl Window {
    fn has_later(&self, file: &TranscriptFile) -> bool {
        self.span.end < file.size && self.size_at_end != Some(file.size)
    }

    /// How many items are before the cursor.
    fn split(&self, around: u64) -> usize {
        self.items.partition_point(|item| item.entry.place.offset < around)
    }

    /// Returns whether both sides of the cursor now have enough.
    fn fill(&mut self, reader: &ItemReader, around: u64) -> Result<bool, ReadError> {
        for bytes in READ_BYTES {
            let split = self.split(around);
            // The item at the cursor does not count, since the cursor may be at its end.
            let lines_before: usize = self.items.range(..split).map(lines_of).sum();
            let lines_after: usize = self.items.range(split..).skip(1).map(lines_of).sum();
            let wants_earlier = lines_before < LINES_AROUND && self.span.start > 0;
            let wants_later = lines_after < LINES_AROUND && self.has_later(reader.file);
            if wants_later {
                let span = self.span.end..reader.file.size.min(self.span.end + bytes);
                self.span.end = span.end;
                let items = self.read(reader, &span)?;
                self.items.extend(items);
            }
            if wants_earlier {
                let span = self.span.start.saturating_sub(bytes)..self.span.start;
                self.span.start = span.start;
                let mut items = VecDeque::from(self.read(reader, &span)?);
                items.append(&mut self.items);
                self.items = items;
            }
            if !wants_earlier && !wants_later {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read(&mut self, reader: &ItemReader, span: &Range<u64>) -> Result<Vec<Item>, ReadError> {
        let read = reader.read(span)?;
        if read.end < span.end {
            (self.span.end, self.size_at_end) = (read.end, Some(reader.file.size));
        }
        self.warning = read.warning.or(self.warning.take());
        Ok(read.items)
    }

    /// Drops the lines that are far from the cursor.
    fn trim(&mut self, around: u64) {
        fn first_too_far<'a>(mut items: impl Iterator<Item = &'a Item>) -> Option<u64> {
            let mut lines = 0;
            let is_too_far = |item: &&Item| {
                lines += lines_of(item).max(1);
                lines - lines_of(item) > 6 * LINES_AROUND
            };
            items.find(is_too_far).map(|item| item.entry.place.offset)
        }
        let split = self.split(around);
        if let Some(offset) = first_too_far(self.items.range(..split).rev()) {
            self.span.start = offset;
        }
        if let Some(offset) = first_too_far(self.items.range(split..).skip(1)) {
            (self.span.end, self.size_at_end) = (offset, None);
        }
        self.items.retain(|item| self.span.contains(&item.entry.place.offset));
    }

    fn conversation(&mut self, file: &TranscriptFile, unfolded: &[u64], secrets: &KnownSecrets) -> Conversation {
        let (mut items, mut open_calls) = (Vec::<Item>::new(), HashMap::<&str, usize>::default());
        // Claude Code writes some lines again, with the same id.
        let mut seen = HashSet::default();
        for item in self.items.iter().filter(|item| seen.insert((item.entry.id, item.entry.time))) {
            match &item.entry.kind {
                FeedKind::ToolCall { call_id, .. } => drop(open_calls.insert(call_id, items.len())),
                FeedKind::ToolResult { call_id, .. } => {
                    let call = open_calls.remove(call_id.as_str()).map(|index| &mut items[index].entry.kind);
                    if let Some(FeedKind::ToolCall { result, .. }) = call {
                        *result = Some(Arc::new(item.entry.clone()));
                        continue;
                    }
                }
                _ => {}
            }
            items.push(item.clone());
        }
        let mut known = std::mem::take(&mut self.unfolded);
        for item in items.iter_mut().filter(|item| item.can_fold() && item.offsets().any(|it| unfolded.contains(&it))) {
            let sections = known.remove(&item.entry.id).filter(|(entry, _)| *entry == item.entry);
            let sections = sections.map_or_else(|| read_in_full(&item.entry, secrets).into(), |(_, sections)| sections);
            self.unfolded.insert(item.entry.id, (item.entry.clone(), Arc::clone(&sections)));
            item.sections = Some(sections);
        }
        let (span, has_later) = (self.span.clone(), self.has_later(file));
        Conversation { items, span, has_later, file_size: file.size, warning: self.warning.clone() }
    }
}
