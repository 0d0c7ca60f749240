//! Where each thread's time went. Only the line that ends a stretch tells what it was spent on.

use std::sync::Arc;

use foldhash::HashMap;

use super::event::{Event, EventKind};
use crate::app::live::call_summary::{asks_the_user, launches_agent};
use crate::app::live::status::SILENT_WORK;
use crate::system::time::{Millis, SECOND};

/// Far more than a screen has columns. Past it, neighbours are drawn as one, and only the totals stay exact.
const MAX_STRETCHES: usize = 2048;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Spent {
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
pub(crate) struct Stretch {
    pub start: Millis,
    pub end: Millis,
    pub spent: Spent,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Track {
    /// In order, each from the end of the one before.
    pub stretches: Vec<Stretch>,
    /// By `Spent`.
    pub totals: [Millis; 6],
    pub calls: u64,
    pub until: Option<Millis>,
    /// What the last line began.
    pub ongoing: Spent,
}

/// By agent id, with `None` for the main thread.
pub(crate) type Timeline = HashMap<Option<String>, Arc<Track>>;

impl Track {
    pub(super) fn observe(&mut self, event: &Event) {
        let gap = self.until.map_or(0, |until| event.time - until);
        // A client that was killed in the middle of a turn leaves a long silence.
        let ongoing = if gap > SILENT_WORK { Spent::Idle } else { self.ongoing };
        let (ended, begun) = match &event.kind {
            EventKind::Prompt => (Spent::Idle, Spent::Model),
            EventKind::Request => (ongoing, Spent::Model),
            EventKind::Thinking | EventKind::Retry => (Spent::Model, Spent::Model),
            EventKind::Reply | EventKind::Error => (Spent::Model, Spent::Idle),
            EventKind::ToolCall { tool, .. } => (Spent::Model, Spent::on(tool)),
            EventKind::Permitted { .. } if gap >= SECOND => (Spent::Waiting, self.ongoing),
            EventKind::ToolResult { tool, .. } => (tool.as_deref().map_or(Spent::Tools, Spent::on), Spent::Model),
            EventKind::TaskEnd { .. } if ongoing == Spent::Idle && gap <= SILENT_WORK => (Spent::Agents, Spent::Model),
            EventKind::Interruption | EventKind::TurnEnd => (ongoing, Spent::Idle),
            _ => (ongoing, ongoing),
        };
        self.ongoing = begun;
        self.calls += u64::from(matches!(event.kind, EventKind::ToolCall { .. }));
        self.extend_to(event.time, ended);
        if let EventKind::Hook { duration_ms: Some(length @ 1..), .. } = event.kind {
            self.overwrite(event.time.saturating_sub(length), event.time);
        }
        if self.stretches.len() > MAX_STRETCHES {
            self.stretches = self.stretches.chunks(2).filter_map(joined).collect();
        }
    }

    pub fn extend_to(&mut self, end: Millis, spent: Spent) {
        let start = *self.until.get_or_insert(end);
        if end <= start {
            return;
        }
        self.until = Some(end);
        self.totals[spent as usize] += end - start;
        match self.stretches.last_mut() {
            Some(last) if last.spent == spent => last.end = end,
            _ => self.stretches.push(Stretch { start, end, spent }),
        }
    }

    /// A hook's run is recorded after the time that it took was counted as something else.
    fn overwrite(&mut self, start: Millis, end: Millis) {
        let touched = self.stretches.split_off(self.stretches.partition_point(|stretch| stretch.end <= start));
        self.until = touched.first().map(|first| first.start).or(self.until);
        for old in touched {
            self.totals[old.spent as usize] -= old.end - old.start;
            self.extend_to(start.min(old.end), old.spent);
            self.extend_to(end.min(old.end), Spent::Hooks);
            self.extend_to(old.end, old.spent);
        }
    }
}

impl Spent {
    pub fn on(tool: &str) -> Self {
        match tool.as_bytes() {
            tool if launches_agent(tool) => Spent::Agents,
            tool if asks_the_user(tool) => Spent::Waiting,
            _ => Spent::Tools,
        }
    }
}

fn joined(neighbours: &[Stretch]) -> Option<Stretch> {
    let longest = neighbours.iter().max_by_key(|stretch| stretch.end - stretch.start)?;
    Some(Stretch { start: neighbours.first()?.start, end: neighbours.last()?.end, ..*longest })
}
