//! Holds back a call's start or result that reached the disk before the call, and so before the prompt that led to it.

use super::entry::{FeedEntry, FeedKind};
use crate::system::time::{Millis, SECOND};

/// Claude Code writes its lines within a fraction of this. A call that is still missing by then is taken not to come.
const PATIENCE: Millis = 2 * SECOND;
/// This bounds the work for a transcript whose results never have calls.
const MAX_HELD: usize = 64;

/// The entries of each line that is held, with the id of the call that it waits for.
#[derive(Default)]
pub(super) struct HeldLines(Vec<(String, Vec<FeedEntry>)>);

impl HeldLines {
    /// Takes the entries of the next line, and returns those that are now due. `is_known` says whether a call has been
    /// shown.
    pub fn pass(&mut self, entries: Vec<FeedEntry>, is_known: impl Fn(&str) -> bool) -> Vec<FeedEntry> {
        let Some(time) = entries.first().map(|entry| entry.time) else { return entries };
        let mut due = self.release_before(if self.0.len() >= MAX_HELD { Millis::MAX } else { time });
        let awaited = entries.iter().find_map(|entry| match &entry.kind {
            FeedKind::Permitted { call_id } | FeedKind::ToolResult { call_id, .. } => Some(call_id),
            _ => None,
        });
        if let Some(call_id) = awaited.filter(|id| !id.is_empty() && !is_known(id)) {
            self.0.push((call_id.clone(), entries));
            return due;
        }
        for entry in entries {
            let is_its_call = |id: &String| matches!(&entry.kind, FeedKind::ToolCall { call_id, .. } if call_id == id);
            let waiting: Vec<_> = self.0.extract_if(.., |(id, _)| is_its_call(id)).collect();
            due.push(entry);
            due.extend(waiting.into_iter().flat_map(|(_, entries)| entries));
        }
        due
    }

    /// Gives up on the lines that have waited too long by this time.
    pub fn release_before(&mut self, time: Millis) -> Vec<FeedEntry> {
        let expired = self.0.extract_if(.., |(_, entries)| entries[0].time.abs_diff(time) > PATIENCE as u64);
        expired.flat_map(|(_, entries)| entries).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
