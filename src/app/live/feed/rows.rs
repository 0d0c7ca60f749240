//! A session's latest events, with each tool call and its result as one row.

use std::collections::VecDeque;
use std::sync::Arc;

use super::entry::{FeedEntry, FeedKind};
use crate::system::time::MINUTE;

pub(crate) const MAX_ROWS: usize = 2000;

/// Cheap to clone, so that each snapshot has its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Feed {
    /// In order of time, as far as the clock can be trusted.
    pub rows: VecDeque<Arc<FeedEntry>>,
}

impl Feed {
    pub fn add(&mut self, event: Arc<FeedEntry>) {
        self.add_within(MAX_ROWS, event);
    }

    pub fn add_within(&mut self, max_rows: usize, event: Arc<FeedEntry>) {
        if let FeedKind::ToolResult { call_id: answered, .. } = &event.kind
            && let Some(row) = self.rows.iter_mut().rev().find(|row| is_call(row, answered))
            && let FeedKind::ToolCall { result, .. } = &mut Arc::make_mut(row).kind
        {
            *result = Some(event);
            return;
        }
        let position = self.rows.iter().rposition(|row| row.time <= event.time).map_or(0, |before| before + 1);
        // A thread's own lines are at most seconds out of order, unless the clock was set back.
        let is_set_back =
            self.rows.range(position..).any(|row| row.thread == event.thread && row.time - event.time > MINUTE);
        self.rows.insert(if is_set_back { self.rows.len() } else { position }, event);
        while self.rows.len() > max_rows {
            self.rows.pop_front();
        }
    }
}

fn is_call(row: &FeedEntry, wanted: &str) -> bool {
    matches!(&row.kind, FeedKind::ToolCall { call_id, .. } if call_id == wanted)
}
