//! Where each thread's time went. It adds up the thread's phases, and the runs of its hooks.

use std::sync::Arc;

use foldhash::HashMap;

use crate::app::live::{FeedEntry, FeedKind, SILENT_WORK};
use crate::system::time::{Millis, SECOND};
use crate::transcript::{Permission, Phase, ToolName};

/// This is far more spans than a screen has columns. Beyond it, neighbouring spans are joined in pairs, and only the
/// totals stay exact.
const MAX_SPANS: usize = 2048;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Activity {
    Model,
    Tools,
    Hooks,
    /// The thread waited for a permission or an answer from the user.
    Waiting,
    /// The thread waited for its own subagents.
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
    /// The spans are in order of time, and each starts where the previous one ends.
    pub spans: Vec<TimeSpan>,
    /// The total time of each `Activity`, indexed by its discriminant.
    pub totals: [Millis; 6],
    pub calls: u64,
    pub until: Option<Millis>,
    /// The activity that began with the last line.
    pub ongoing: Activity,
}

/// By agent id, with `None` for the main thread.
pub(crate) type Timeline = HashMap<Option<String>, Arc<ThreadTimeline>>;

impl ThreadTimeline {
    pub fn observe(&mut self, event: &FeedEntry) {
        let gap = self.until.map_or(0, |until| event.time - until);
        // A long silence counts as idle, since Claude Code may have been killed in the middle of a turn.
        let ongoing = if gap > SILENT_WORK { Activity::Idle } else { self.ongoing };
        // Lines can be missing or late. So if the entry itself shows which activity has just ended, that takes
        // precedence over the phase.
        let ended = match &event.kind {
            FeedKind::Prompt | FeedKind::Message { .. } => Activity::Idle,
            FeedKind::Thinking | FeedKind::Retry | FeedKind::Reply | FeedKind::Error | FeedKind::ToolCall { .. } => {
                Activity::Model
            }
            FeedKind::Permitted { .. } if gap >= SECOND => Activity::Waiting,
            FeedKind::ToolResult { tool, .. } => tool.as_deref().map_or(Activity::Tools, Activity::on),
            FeedKind::TaskEnd { .. } if ongoing == Activity::Idle && gap <= SILENT_WORK => Activity::Agents,
            _ => ongoing,
        };
        self.ongoing = event.phase.map_or(ongoing, Activity::from);
        self.calls += u64::from(matches!(event.kind, FeedKind::ToolCall { .. }));
        self.extend_to(event.time, ended);
        match &event.kind {
            FeedKind::Progress { calls } => self.calls += *calls as u64,
            // Only the result says what the call waited for before it started.
            FeedKind::ToolResult { times, permission, .. } => {
                let start = event.time - times.duration.unwrap_or_default();
                let in_hooks = times.in_hooks.filter(|&wait| wait >= SECOND / 2).map(|wait| (wait, Activity::Hooks));
                let judged = times.waited.zip(times.queued).filter(|_| *permission == Permission::Judged);
                let judged = judged.map(|(waited, queued)| (waited - queued, Activity::Model));
                let for_user = times.for_user.map(|wait| (wait, Activity::Waiting));
                if let Some((wait, spent)) = for_user.or(in_hooks).or(judged) {
                    self.overwrite(start - wait, start, spent);
                }
            }
            _ => {}
        }
        if let FeedKind::Hook { run, .. } = &event.kind
            && let Some(length @ 1..) = run.duration
        {
            self.overwrite(event.time.saturating_sub(length.into()), event.time, Activity::Hooks);
        }
        if self.spans.len() > MAX_SPANS {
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

    /// Reassigns the time from `start` to `end` to another activity. A hook's run or a wait is recorded only when it
    /// ends, and by then its time has been counted as something else.
    fn overwrite(&mut self, start: Millis, end: Millis, spent: Activity) {
        let touched = self.spans.split_off(self.spans.partition_point(|span| span.end <= start));
        self.until = touched.first().map(|first| first.start).or(self.until);
        for old in touched {
            self.totals[old.spent as usize] -= old.end - old.start;
            self.extend_to(start.min(old.end), old.spent);
            self.extend_to(end.min(old.end), spent);
            self.extend_to(old.end, old.spent);
        }
    }
}

impl Activity {
    pub fn on(tool: &str) -> Self {
        Phase::during_call(ToolName::new(tool)).into()
    }
}

impl From<Phase> for Activity {
    fn from(phase: Phase) -> Self {
        match phase {
            Phase::Thinking => Self::Model,
            Phase::Calling => Self::Tools,
            Phase::Delegating => Self::Agents,
            Phase::Asking => Self::Waiting,
            Phase::Spoke | Phase::Done | Phase::Failed | Phase::Interrupted => Self::Idle,
        }
    }
}

fn joined(neighbours: &[TimeSpan]) -> Option<TimeSpan> {
    let longest = neighbours.iter().max_by_key(|span| span.end - span.start)?;
    Some(TimeSpan { start: neighbours.first()?.start, end: neighbours.last()?.end, ..*longest })
}
