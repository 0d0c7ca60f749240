//! Where each thread's time went. Only the line that ends a stretch tells what it was spent on.

use std::sync::Arc;

use foldhash::HashMap;

use super::event::{FeedEntry, FeedKind};
use crate::app::live::call_summary::{asks_the_user, launches_agent};
use crate::app::live::status::SILENT_WORK;
use crate::system::time::{Millis, SECOND};

/// Far more than a screen has columns. Past it, neighbours are drawn as one, and only the totals stay exact.
const MAX_STRETCHES: usize = 2048;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Activity {
    Model,
    Tools,
    Hooks,
    /// For a permission or an answer.
    Waiting,
    /// For its own subagents.
    Agents,
    #[default]
    Idle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TimeSpan {
    pub start: Millis,
    pub end: Millis,
    pub spent: Activity,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ThreadTimeline {
    /// In order, each from the end of the one before.
    pub spans: Vec<TimeSpan>,
    /// By `Activity`.
    pub totals: [Millis; 6],
    pub calls: u64,
    pub until: Option<Millis>,
    /// What the last line began.
    pub ongoing: Activity,
}

/// By agent id, with `None` for the main thread.
pub(crate) type Timeline = HashMap<Option<String>, Arc<ThreadTimeline>>;

impl ThreadTimeline {
    pub fn observe(&mut self, event: &FeedEntry) {
        let gap = self.until.map_or(0, |until| event.time - until);
        // A client that was killed in the middle of a turn leaves a long silence.
        let ongoing = if gap > SILENT_WORK { Activity::Idle } else { self.ongoing };
        let (ended, begun) = match &event.kind {
            FeedKind::Prompt => (Activity::Idle, Activity::Model),
            FeedKind::Request => (ongoing, Activity::Model),
            FeedKind::Thinking | FeedKind::Retry => (Activity::Model, Activity::Model),
            FeedKind::Reply | FeedKind::Error => (Activity::Model, Activity::Idle),
            FeedKind::ToolCall { tool, .. } => (Activity::Model, Activity::on(tool)),
            FeedKind::Permitted { .. } if gap >= SECOND => (Activity::Waiting, self.ongoing),
            FeedKind::ToolResult { tool, .. } => {
                (tool.as_deref().map_or(Activity::Tools, Activity::on), Activity::Model)
            }
            FeedKind::TaskEnd { .. } if ongoing == Activity::Idle && gap <= SILENT_WORK => {
                (Activity::Agents, Activity::Model)
            }
            FeedKind::Interruption | FeedKind::TurnEnd => (ongoing, Activity::Idle),
            _ => (ongoing, ongoing),
        };
        self.ongoing = begun;
        self.calls += u64::from(matches!(event.kind, FeedKind::ToolCall { .. }));
        self.extend_to(event.time, ended);
        if let FeedKind::Hook { duration_ms: Some(length @ 1..), .. } = event.kind {
            self.overwrite(event.time.saturating_sub(length), event.time);
        }
        if self.spans.len() > MAX_STRETCHES {
            self.spans = self.spans.chunks(2).filter_map(joined).collect();
        }
    }

    pub fn extend_to(&mut self, end: Millis, spent: Activity) {
        let start = *self.until.get_or_insert(end);
        if end <= start {
            return;
        }
        self.until = Some(end);
        self.totals[spent as usize] += end - start;
        match self.spans.last_mut() {
            Some(last) if last.spent == spent => last.end = end,
            _ => self.spans.push(TimeSpan { start, end, spent }),
        }
    }

    /// A hook's run is recorded after the time that it took was counted as something else.
    fn overwrite(&mut self, start: Millis, end: Millis) {
        let touched = self.spans.split_off(self.spans.partition_point(|stretch| stretch.end <= start));
        self.until = touched.first().map(|first| first.start).or(self.until);
        for old in touched {
            self.totals[old.spent as usize] -= old.end - old.start;
            self.extend_to(start.min(old.end), old.spent);
            self.extend_to(end.min(old.end), Activity::Hooks);
            self.extend_to(old.end, old.spent);
        }
    }
}

impl Activity {
    pub fn on(tool: &str) -> Self {
        match tool.as_bytes() {
            tool if launches_agent(tool) => Activity::Agents,
            tool if asks_the_user(tool) => Activity::Waiting,
            _ => Activity::Tools,
        }
    }
}

fn joined(neighbours: &[TimeSpan]) -> Option<TimeSpan> {
    let longest = neighbours.iter().max_by_key(|stretch| stretch.end - stretch.start)?;
    Some(TimeSpan { start: neighbours.first()?.start, end: neighbours.last()?.end, ..*longest })
}
