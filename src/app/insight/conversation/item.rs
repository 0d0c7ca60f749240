//! Reads the messages and calls of a thread from any part of its file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::app::insight::lines::{describe_unreadable, for_each_line};
use crate::app::insight::sections::{Section, sections_in};
use crate::app::live::{EntryExtractor, FeedEntry, FeedKind};
use crate::text::secret::KnownSecrets;
use crate::transcript::{HookOutcome, ReadError, TranscriptEvent, TranscriptFile};

const SUMMARY_COLUMNS: usize = 240;

#[derive(Clone)]
pub(crate) struct Item {
    pub entry: FeedEntry,
    /// Whether the user typed it, as a prompt or as a command.
    pub is_prompt: bool,
    /// Its whole text. It is `None` for an item that is folded.
    pub sections: Option<Arc<[Section]>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// Calls, results, thinking and hook runs have only their one line.
    Folded,
    Full,
}

pub(crate) struct ItemReader<'a> {
    pub file: &'a TranscriptFile,
    pub agent: Option<&'a str>,
    pub detail: Detail,
    pub secrets: &'a KnownSecrets,
}

pub(crate) struct ItemsRead {
    pub items: Vec<Item>,
    /// Where reading stopped. It is before the end of the span if the file ends there, or has an unfinished line.
    pub end: u64,
    pub warning: Option<String>,
}

impl Item {
    pub fn can_fold(&self) -> bool {
        use FeedKind::{Hook, TaskEnd, Thinking, ToolCall, ToolResult};
        matches!(self.entry.kind, ToolCall { .. } | ToolResult { .. } | Thinking | Hook { .. } | TaskEnd { .. })
    }

    /// The offset of its line, and of its result's line.
    pub fn offsets(&self) -> impl Iterator<Item = u64> + use<> {
        let result = match &self.entry.kind {
            FeedKind::ToolCall { result: Some(result), .. } => Some(result.place.offset),
            _ => None,
        };
        [self.entry.place.offset].into_iter().chain(result)
    }
}

impl ItemReader<'_> {
    /// The items of the lines that start within `span`.
    pub fn read(&self, span: &Range<u64>) -> Result<ItemsRead, ReadError> {
        let (path, mut items) = (Arc::<Path>::from(self.file.path()), Vec::new());
        let visited = for_each_line(self.file, span, |line, origin| {
            if origin.thread.agent.as_deref() != self.agent {
                return;
            }
            let cwd = line.cwd();
            let extractor =
                EntryExtractor { path: &path, cwd: &cwd.decode(), columns: SUMMARY_COLUMNS, secrets: self.secrets };
            extractor.visit_entries(line, &origin, |entry, event| items.extend(self.item(entry, event)));
        })?;
        let skipped = visited.unreadable.len();
        Ok(ItemsRead {
            items,
            end: visited.end,
            warning: (skipped > 0).then(|| describe_unreadable(self.file, skipped)),
        })
    }

    fn item(&self, entry: &FeedEntry, event: &TranscriptEvent) -> Option<Item> {
        let is_noise = match &entry.kind {
            FeedKind::Hook { run, .. } => run.outcome == HookOutcome::Succeeded && entry.text.is_empty(),
            FeedKind::Retry => true,
            // The line that says that a call has started repeats the call.
            _ => !entry.is_shown() || matches!(event, TranscriptEvent::CallStarted(_)),
        };
        if is_noise {
            return None;
        }
        let is_prompt = matches!(event, TranscriptEvent::Prompt(_) | TranscriptEvent::Command(_));
        let mut item = Item { entry: entry.clone(), is_prompt, sections: None };
        if self.detail == Detail::Full || !item.can_fold() {
            item.sections = Some(sections_in(entry, event, self.secrets).into());
        }
        Some(item)
    }
}
