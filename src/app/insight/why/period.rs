//! Explains many sessions at once, on all cores.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;

use super::explain::explain;
use super::explanation::Explanation;
use crate::app::history::{FileIndex, SessionHistory, workers};
use crate::app::insight::context::SessionContext;
use crate::cost::Prices;
use crate::system::time::Millis;
use crate::text::secret::KnownSecrets;
use crate::transcript::TranscriptFile;

/// A session, and the files to read for it.
pub(crate) struct SessionSource<'a> {
    pub id: &'a str,
    pub history: &'a SessionHistory,
    pub files: Vec<&'a TranscriptFile>,
}

impl<'a> SessionSource<'a> {
    pub fn new(id: &'a str, history: &'a SessionHistory, index: &'a FileIndex) -> Self {
        Self { id, history, files: index.with_requests_of(id, &history.summary) }
    }

    /// Leaves out the files of subagents that spent nothing in a period. Returns `None` if the session spent nothing.
    pub fn within(mut self, period: &Range<Millis>) -> Option<Self> {
        let sums = self.history.sums.iter().filter(|sum| period.contains(&sum.key.time));
        let threads: HashSet<Option<&str>> = sums.map(|sum| sum.key.thread.agent.as_deref()).collect();
        // A file's lines can name another agent than its path does.
        let has_file = |agent: &&str| self.files.iter().any(|file| file.agent_id() == Some(agent));
        if threads.iter().flatten().all(has_file) {
            self.files.retain(|file| file.agent_id().is_none() || threads.contains(&file.agent_id()));
        }
        (!threads.is_empty()).then_some(self)
    }

    /// Reads each session on a core of its own, and keeps only what `reduce` makes of it.
    pub fn read_all<T: Send>(
        mut sessions: Vec<Self>,
        secrets: &KnownSecrets,
        reduce: impl Fn(&Self, &SessionContext) -> T + Sync,
    ) -> Vec<T> {
        // Large sessions go first, so that no core is still reading one after the others have finished.
        sessions.sort_by_cached_key(|it| Reverse(it.files.iter().map(|file| file.size).sum::<u64>()));
        workers::map(sessions, |it| reduce(&it, &SessionContext::of_files(it.files.clone(), secrets.clone())))
    }
}

pub(crate) fn explain_sessions(
    sessions: Vec<SessionSource>,
    period: &Range<Millis>,
    prices: &Prices,
    secrets: &KnownSecrets,
) -> Explanation {
    let whole = Mutex::new(Explanation::default());
    SessionSource::read_all(sessions, secrets, |session, context| {
        let explanation = explain(session.id, session.history, context, period, prices);
        whole.lock().unwrap_or_else(PoisonError::into_inner).merge(explanation);
    });
    let mut whole = whole.into_inner().unwrap_or_else(PoisonError::into_inner);
    whole.sort();
    whole
}
