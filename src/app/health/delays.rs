//! Times the hooks that leave no record, from the gaps around the calls that they run for.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::Setup;
use crate::analysis::firing::Occurrence;
use crate::app::history::{FileIndex, SessionHistory, workers};
use crate::app::live::{CallClock, FailureStreaks};
use crate::app::time::DAY;
use crate::hook::catalogue::CATALOGUE;
use crate::lint::evidence::HookDelay;
use crate::system::time::Millis;
use crate::transcript::{Attribution, Cursor, Permission, ReadError, Reader, TranscriptEvent, TranscriptFile};

const WEEK: Millis = 7 * DAY;
const EVENTS: [&str; 2] = ["PreToolUse", "PostToolUse"];
/// Claude Code itself takes up to a tenth of a second between a call and its start.
const NOTICEABLE: Millis = 500;
/// The typical delay is the median of this many latest calls, so that a hook which was fixed soon stops being named.
const LATEST_CALLS: usize = 5;
/// Only the end of a larger file is read.
const MAX_BYTES: u64 = 256 << 20;
/// This bounds memory for a transcript whose calls never get results.
const MAX_OPEN_CALLS: usize = 128;

/// These are quick unless a hook holds them up. A Bash call has no recorded start only if it just reads.
const READING_TOOLS: [&str; 4] = ["Read", "Glob", "Grep", "Bash"];

/// The time that hooks of one event may have taken at one call.
struct Gap {
    /// `None` for the whole time of a call that has no recorded start.
    event: Option<&'static str>,
    tool: Arc<str>,
    time: Millis,
    length: Millis,
}

#[derive(Default)]
struct FileGaps {
    stamp: Option<u64>,
    cursor: Option<Cursor>,
    /// By call id.
    open: IndexMap<Vec<u8>, (Arc<str>, CallClock)>,
    gaps: Vec<Gap>,
}

/// The gaps in the last week's transcripts of one project. Only new lines are read on each call of `delays`.
#[derive(Default)]
pub(super) struct CallGaps(HashMap<PathBuf, FileGaps>);

impl CallGaps {
    pub(super) fn delays<'a>(
        &mut self,
        setup: &Setup,
        histories: impl Iterator<Item = &'a SessionHistory>,
        files: &FileIndex,
        now: Millis,
    ) -> Vec<HookDelay> {
        if !setup.hooks().iter().any(|hook| hook.is_active() && EVENTS.contains(&hook.event())) {
            return Vec::new();
        }
        let recent = histories.filter(|it| it.summary.last_at() > Some(now - WEEK));
        let here = recent.filter(|it| it.summary.cwd().is_some_and(|cwd| setup.places().is_project(cwd)));
        let sessions = here.filter_map(|it| it.sums.first().map(|sum| files.of(&sum.key.thread.session, None)));
        let paths = sessions.flatten().filter(|file| file.agent_id().is_none()).map(TranscriptFile::path);
        let mut jobs = Vec::new();
        let mut known = std::mem::take(&mut self.0);
        for file in paths.filter_map(|path| TranscriptFile::at(path).ok()) {
            let gaps = known.remove(file.path()).unwrap_or_default();
            if gaps.stamp == Some(file.stamp) {
                self.0.insert(file.path.to_path_buf(), gaps);
            } else {
                jobs.push((file, gaps));
            }
        }
        self.0.extend(workers::map(jobs, |(file, mut gaps)| {
            // The history scan reads the same files, and reports their errors.
            let _ = gaps.read(&file);
            (file.path.to_path_buf(), gaps)
        }));

        let mut gaps: Vec<&Gap> =
            self.0.values().flat_map(|file| &file.gaps).filter(|gap| gap.time > now - WEEK).collect();
        gaps.sort_by_key(|gap| (gap.event, &gap.tool, gap.time));
        // A fork repeats the calls of its original.
        gaps.dedup_by_key(|gap| (gap.event, gap.tool.clone(), gap.time));
        let is_measured = |tool: &str| gaps.iter().any(|gap| gap.event.is_some() && *gap.tool == *tool);
        let groups = gaps.chunk_by(|a, b| (a.event, &a.tool) == (b.event, &b.tool));
        let groups = groups.filter(|gaps| gaps[0].event.is_some() || !is_measured(&gaps[0].tool));
        groups.filter_map(|gaps| delay(gaps, setup)).collect()
    }
}

/// `gaps` must be those of one event and tool, in order of time.
fn delay(gaps: &[&Gap], setup: &Setup) -> Option<HookDelay> {
    let mut latest: Vec<Millis> = gaps.iter().rev().take(LATEST_CALLS).map(|gap| gap.length).collect();
    latest.sort_unstable();
    let typical = Some(latest[(latest.len() - 1) / 2]).filter(|&length| length >= NOTICEABLE)?;
    let tool = &gaps[0].tool;
    let event = gaps[0].event.or_else(|| {
        // Slow work varies from call to call, and a slow hook does not.
        let is_steady =
            latest.len() >= 3 && latest[0] >= 2 * NOTICEABLE && latest[latest.len() - 1] < latest[0] * 5 / 4;
        let mut with_hooks = EVENTS.into_iter().filter(|event| !due_hooks(event, tool, setup).is_empty());
        with_hooks.next().filter(|_| is_steady && with_hooks.next().is_none())
    })?;
    let hooks = due_hooks(event, tool, setup);
    let slow = gaps.iter().map(|gap| gap.length).filter(|&length| length >= NOTICEABLE);
    let slow = slow.map(|length| if gaps[0].event.is_some() { length } else { length.min(typical) });
    let (calls, total) = (slow.clone().count(), slow.sum());
    (!hooks.is_empty()).then(|| HookDelay { event, tool: tool.to_string(), hooks, typical, calls, total })
}

/// The indices of the hooks that a call of this tool may have to wait for.
fn due_hooks(event: &str, tool: &str, setup: &Setup) -> Vec<usize> {
    let Some(event) = CATALOGUE.event(event) else { return Vec::new() };
    let firings = Occurrence { event, value: Some(tool), tool_input: None }.firings(setup);
    let due = firings.into_iter().filter(|it| it.fires != Some(false) && !it.hook.handler().is_async());
    due.filter_map(|firing| setup.hooks().iter().position(|hook| std::ptr::eq(hook, firing.hook))).collect()
}

impl FileGaps {
    fn read(&mut self, file: &TranscriptFile) -> Result<(), ReadError> {
        self.stamp = Some(file.stamp);
        let mut reader = Reader::open(file.path(), &self.cursor.unwrap_or_default())?;
        if let Some(offset) = file.size.checked_sub(MAX_BYTES).filter(|&offset| offset > reader.remaining().start) {
            let start = Reader::line_start_after(file.path(), offset)?.unwrap_or(file.size);
            reader = Reader::open_span(file.path(), start..u64::MAX)?;
        }
        let mut attribution = Attribution::new(file);
        reader.for_each_line(|line| {
            let origin = line.origin(&mut attribution);
            line.for_each_event(&origin, |event| self.note(&event, origin.time));
        })?;
        self.cursor = Some(reader.cursor()?);
        Ok(())
    }

    fn note(&mut self, event: &TranscriptEvent, time: Millis) {
        match event {
            TranscriptEvent::ToolCall(call) | TranscriptEvent::CallStarted(call) => {
                self.open.drain(..self.open.len().saturating_sub(MAX_OPEN_CALLS));
                let tool = || crate::text::cut(&crate::text::one_line(call.name().as_str()), 200).into();
                let (_, clock) =
                    self.open.entry(call.id.as_written().to_vec()).or_insert_with(|| (tool(), CallClock::new(time)));
                if matches!(event, TranscriptEvent::CallStarted(_)) {
                    clock.started_at = Some(time);
                }
            }
            TranscriptEvent::ToolResult(result) => {
                let Some((tool, clock)) = self.open.shift_remove(result.call_id.as_written()) else { return };
                for (_, other) in self.open.values_mut() {
                    other.note_other_result(time);
                }
                let times = clock.finish(time, result.permission, false);
                // An edit itself takes no time to speak of, and its result is recorded after its hooks.
                let after = times.duration.filter(|_| times.waited.is_some() && FailureStreaks::is_edit(&tool));
                let is_quick = READING_TOOLS.contains(&&*tool) && result.permission == Permission::Automatic;
                let whole = times.duration.filter(|_| times.waited.is_none() && is_quick);
                let lengths = EVENTS.map(Some).into_iter().zip([times.in_hooks, after.filter(|_| !result.is_error)]);
                let lengths = lengths.chain([(None, whole)]);
                self.gaps.extend(
                    lengths
                        .filter_map(|(event, length)| Some(Gap { event, tool: tool.clone(), time, length: length? })),
                );
            }
            _ => {}
        }
    }
}
