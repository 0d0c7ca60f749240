//! Follows all the files of one session, and gives their events in order of time.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::ErrorKind;

use foldhash::HashMap;

use super::entry::FeedEntry;
use super::tail::{Tail, TailLimits};
use super::thread_state::ThreadState;
use crate::app::files::describe_skipped;
use crate::system::time::Millis;
use crate::text::secret::KnownSecrets;
use crate::transcript::TranscriptFile;
use crate::transcript::files::FileKind;

/// By agent id, with `None` for the main thread.
pub(crate) type ThreadStates = HashMap<Option<String>, ThreadState>;

pub(crate) struct Follower {
    limits: TailLimits,
    /// The secrets to mask. A change affects only the events that are read afterwards.
    pub secrets: KnownSecrets,
    /// The key is the agent id and not the path, since a session's files move when it enters a worktree.
    files: BTreeMap<Option<String>, FollowedFile>,
    /// `ready` lists the files that have an entry ready, ordered by that entry's time. `due` lists the files that must
    /// be checked for their next entry. With these sets, a step stays quick however many agents there are.
    ready: BTreeSet<(Millis, Option<String>)>,
    due: BTreeSet<Option<String>>,
    pub thread_states: ThreadStates,
    errors: Vec<String>,
}

struct FollowedFile {
    tail: Tail,
    unread: VecDeque<FeedEntry>,
}

impl Follower {
    pub fn new(limits: TailLimits, secrets: KnownSecrets) -> Self {
        Self {
            limits,
            secrets,
            files: BTreeMap::new(),
            ready: BTreeSet::new(),
            due: BTreeSet::new(),
            thread_states: ThreadStates::default(),
            errors: Vec::new(),
        }
    }

    /// Tells the follower about a file of this session, which may be new, or may have grown or moved.
    pub fn notice(&mut self, file: &TranscriptFile) {
        if !matches!(file.kind, FileKind::Main | FileKind::Agent) {
            return;
        }
        let new_file = || FollowedFile { tail: Tail::new(file.clone()), unread: VecDeque::new() };
        let tail = &mut self.files.entry(file.agent_id().map(str::to_owned)).or_insert_with(new_file).tail;
        let has_changed = if file.path == tail.file.path {
            file.stamp != tail.file.stamp
        } else {
            // If a file has two copies, follow the one that was written to last.
            file.modified > tail.file.modified || !tail.file.path.exists()
        };
        if has_changed {
            tail.file = file.clone();
            tail.is_due = true;
        }
        tail.is_due |= !tail.held.is_empty();
        if tail.is_due {
            self.due.insert(file.agent_id().map(str::to_owned));
        }
    }

    /// Starts to follow a file from `offset`. The file must not be followed yet.
    pub fn notice_from(&mut self, file: &TranscriptFile, offset: u64) {
        self.notice(file);
        if let Some(followed) = self.files.get_mut(&file.agent_id().map(str::to_owned)) {
            followed.tail.skip_to(offset);
        }
    }

    /// Returns and clears the messages about files and lines that could not be read.
    pub fn take_problems(&mut self) -> Vec<String> {
        for tail in self.files.values_mut().map(|followed| &mut followed.tail).filter(|tail| tail.skipped_lines > 0) {
            self.errors.push(describe_skipped(tail.file.path(), std::mem::take(&mut tail.skipped_lines)));
        }
        std::mem::take(&mut self.errors)
    }

    /// Returns the earliest visible entry that any file has ready. The entries of one file keep the order of its lines.
    pub fn next_shown(&mut self) -> Option<FeedEntry> {
        std::iter::from_fn(|| self.next_event()).find(FeedEntry::is_shown)
    }

    pub fn next_event(&mut self) -> Option<FeedEntry> {
        while let Some(agent) = self.due.pop_first() {
            let followed = self.files.get_mut(&agent)?;
            while followed.unread.is_empty() && followed.tail.is_due {
                match followed.tail.read(self.limits, &self.secrets) {
                    Ok(events) => followed.unread = events.into(),
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    Err(error) => self.errors.push(error.to_string()),
                }
            }
            match followed.unread.front() {
                Some(next) => {
                    self.ready.insert((next.time, agent));
                }
                None => followed.unread.shrink_to_fit(),
            }
        }
        let (_, agent) = self.ready.pop_first()?;
        let mut event = self.files.get_mut(&agent)?.unread.pop_front()?;
        self.due.insert(agent);
        self.thread_states.entry(event.thread.agent.clone()).or_default().observe(&mut event);
        Some(event)
    }
}
