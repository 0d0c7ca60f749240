//! Which files hold which session.

use foldhash::HashMap;

use crate::app::history::summary::SessionSummary;
use crate::transcript::files::FileKind;
use crate::transcript::{Thread, TranscriptFile};

#[derive(Clone, Default)]
pub(crate) struct FileIndex {
    /// Each list is in order of path.
    by_session: HashMap<String, Vec<TranscriptFile>>,
    /// The files of Claude Code 2.0, whose paths name an agent but not its session.
    by_agent: HashMap<String, Vec<TranscriptFile>>,
    /// The files that hold the requests of compactions, by session.
    compactions: HashMap<String, Vec<TranscriptFile>>,
}

impl FileIndex {
    pub fn new(mut files: Vec<TranscriptFile>) -> Self {
        files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let mut index = Self::default();
        for file in files {
            index.add(file);
        }
        index
    }

    /// Adds or updates a file, and returns whether it is new or has changed.
    pub fn add(&mut self, file: TranscriptFile) -> bool {
        let known = match (file.kind, file.session_id(), file.agent_id()) {
            (FileKind::Main | FileKind::Agent, Some(session), _) => {
                self.by_session.entry(session.to_owned()).or_default()
            }
            (FileKind::Agent, None, Some(agent)) => self.by_agent.entry(agent.to_owned()).or_default(),
            (FileKind::ModelCalls, Some(session), _) => self.compactions.entry(session.to_owned()).or_default(),
            _ => return false,
        };
        match known.binary_search_by(|known| known.path.as_os_str().cmp(file.path.as_os_str())) {
            Ok(place) => std::mem::replace(&mut known[place], file).stamp != known[place].stamp,
            Err(place) => {
                known.insert(place, file);
                true
            }
        }
    }

    /// The transcripts of all sessions and subagents.
    pub fn all(&self) -> impl Iterator<Item = &TranscriptFile> {
        self.by_session.values().chain(self.by_agent.values()).flatten()
    }

    pub fn count(&self) -> usize {
        self.by_session.values().chain(self.by_agent.values()).map(Vec::len).sum()
    }

    /// The files that may hold a thread's lines.
    pub fn holding(&self, thread: &Thread) -> impl Iterator<Item = &TranscriptFile> {
        let beside = thread.agent.as_ref().and_then(|agent| self.by_agent.get(agent));
        let files = self.by_session.get(&thread.session).into_iter().chain(beside).flatten();
        files.filter(|file| file.agent_id().is_none_or(|id| Some(id) == thread.agent.as_deref()))
    }

    /// Like `of`, together with the files that hold the requests of its compactions.
    pub fn with_requests_of(&self, session: &str, summary: &SessionSummary) -> Vec<&TranscriptFile> {
        let mut files = self.of(session, Some(summary));
        files.extend(self.compactions.get(session).into_iter().flatten());
        files
    }

    pub fn of(&self, session: &str, summary: Option<&SessionSummary>) -> Vec<&TranscriptFile> {
        let elsewhere = || self.by_session.get(summary?.filed_under.as_ref()?);
        let beside =
            summary.into_iter().flat_map(SessionSummary::agent_ids).filter_map(|agent| self.by_agent.get(agent));
        self.by_session.get(session).or_else(elsewhere).into_iter().chain(beside).flatten().collect()
    }
}
