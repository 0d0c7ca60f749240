//! Follows all the files of one session, and gives their events in order of time.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::ErrorKind;

use foldhash::HashMap;

use super::activity::ThreadState;
use super::event::FeedEntry;
use super::tail::{Tail, TailLimits};
use crate::system::time::Millis;
use crate::text::secret::KnownSecrets;
use crate::transcript::{FileKind, TranscriptFile, describe_skipped};

/// By agent id, with `None` for the main thread.
pub(crate) type ThreadStates = HashMap<Option<String>, ThreadState>;

pub(crate) struct Follower {
    limits: TailLimits,
    /// They are masked in the events that are read from now on.
    pub secrets: KnownSecrets,
    /// By agent and not by path, since a session's files move with it into a worktree.
    lanes: BTreeMap<Option<String>, Lane>,
    /// The lanes that have an event, by its time, and those that have to be looked at again. With these, a step
    /// takes no longer for there being many agents.
    ready: BTreeSet<(Millis, Option<String>)>,
    stirred: BTreeSet<Option<String>>,
    pub activities: ThreadStates,
    errors: Vec<String>,
}

struct Lane {
    tail: Tail,
    unread: VecDeque<FeedEntry>,
}

impl Follower {
    pub fn new(limits: TailLimits, secrets: KnownSecrets) -> Self {
        let (lanes, ready, stirred, activities, errors) = Default::default();
        Self { limits, secrets, lanes, ready, stirred, activities, errors }
    }

    /// Takes note of a file of this session as it is now: new, grown or moved.
    pub fn notice(&mut self, file: &TranscriptFile) {
        if !matches!(file.kind, FileKind::Main | FileKind::Agent) {
            return;
        }
        let new_lane = || Lane { tail: Tail::new(file.clone()), unread: VecDeque::new() };
        let tail = &mut self.lanes.entry(file.agent_id().map(str::to_owned)).or_insert_with(new_lane).tail;
        let has_changed = if file.path == tail.file.path {
            file.stamp != tail.file.stamp
        } else {
            // Of two copies, the one that is written to.
            file.modified > tail.file.modified || !tail.file.path.exists()
        };
        if has_changed {
            (tail.file, tail.is_due) = (file.clone(), true);
        }
        if tail.is_due {
            self.stirred.insert(file.agent_id().map(str::to_owned));
        }
    }

    /// For a file that is not followed yet, and whose first `offset` bytes are of no interest.
    pub fn notice_from(&mut self, file: &TranscriptFile, offset: u64) {
        self.notice(file);
        if let Some(lane) = self.lanes.get_mut(&file.agent_id().map(str::to_owned)) {
            lane.tail.skip_to(offset);
        }
    }

    /// What could not be read since this was last asked.
    pub fn take_problems(&mut self) -> Vec<String> {
        for tail in self.lanes.values_mut().map(|lane| &mut lane.tail).filter(|tail| tail.skipped_lines > 0) {
            self.errors.push(describe_skipped(tail.file.path(), std::mem::take(&mut tail.skipped_lines)));
        }
        std::mem::take(&mut self.errors)
    }

    /// The earliest event to show that any file has ready. Within a file, the order is that of its lines.
    pub fn next_shown(&mut self) -> Option<FeedEntry> {
        std::iter::from_fn(|| self.next_event()).find(FeedEntry::is_shown)
    }

    pub fn next_event(&mut self) -> Option<FeedEntry> {
        while let Some(agent) = self.stirred.pop_first() {
            let lane = self.lanes.get_mut(&agent)?;
            while lane.unread.is_empty() && lane.tail.is_due {
                match lane.tail.read(self.limits, &self.secrets) {
                    Ok(events) => lane.unread = events.into(),
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    Err(error) => self.errors.push(error.to_string()),
                }
            }
            match lane.unread.front() {
                Some(next) => drop(self.ready.insert((next.time, agent))),
                None => lane.unread.shrink_to_fit(),
            }
        }
        let (_, agent) = self.ready.pop_first()?;
        let mut event = self.lanes.get_mut(&agent)?.unread.pop_front()?;
        self.stirred.insert(agent);
        self.activities.entry(event.thread.agent.clone()).or_default().observe(&mut event);
        Some(event)
    }
}
