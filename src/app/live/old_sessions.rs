//! The sessions that ended long ago. They are set aside, so that an update costs no more with a long history.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;

use super::session::Session;
use crate::cost::sums::{BucketKey, Counts, UsageBucket};
use crate::system::time::Millis;
use crate::transcript::Thread;

#[derive(Default)]
pub(super) struct OldSessions {
    /// Newest first.
    sessions: Vec<Arc<Session>>,
    /// Their usage, added up over all threads.
    pub sums: Vec<UsageBucket>,
    pub hook_runs: u64,
    pub five_hour_resets: Vec<Millis>,
}

pub(super) fn newest_first(session: &Session) -> (Reverse<Option<Millis>>, &str) {
    (Reverse(session.last_at), &session.id)
}

impl OldSessions {
    pub fn add(&mut self, sessions: Vec<Arc<Session>>) {
        let no_thread = Arc::new(Thread { session: String::new(), agent: None });
        let mut sums = HashMap::<BucketKey, Counts>::default();
        for sum in sessions.iter().flat_map(|session| &session.history.sums).chain(&self.sums) {
            *sums.entry(BucketKey { thread: no_thread.clone(), ..sum.key.clone() }).or_default() += sum.counts;
        }
        self.sums = sums.into_iter().map(|(key, counts)| UsageBucket { key, counts }).collect();
        self.sums.sort_unstable_by_key(|sum| sum.key.time);
        for history in sessions.iter().map(|session| &session.history) {
            self.hook_runs += history.hook_tallies.iter().map(|tally| tally.count).sum::<u64>();
            self.five_hour_resets.extend(&history.summary.five_hour_resets);
        }
        self.sessions.extend(sessions);
        self.sessions.sort_by(|a, b| newest_first(a).cmp(&newest_first(b)));
    }

    pub fn sessions(&self) -> &[Arc<Session>] {
        &self.sessions
    }

    /// All sessions, newest first. `others` must be in that order too, and replace settled ones that they repeat.
    pub fn merged_with(&self, others: &[Arc<Session>]) -> Vec<Arc<Session>> {
        let (mut all, mut rest) = (Vec::with_capacity(self.sessions.len() + others.len()), self.sessions.as_slice());
        for other in others {
            let (newer, older) = rest.split_at(rest.partition_point(|it| newest_first(it) < newest_first(other)));
            all.extend_from_slice(newer);
            all.push(other.clone());
            rest = &older[usize::from(older.first().is_some_and(|it| it.id == other.id))..];
        }
        all.extend_from_slice(rest);
        all
    }
}
