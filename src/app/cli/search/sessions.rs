//! What a search says of each session. Only the sessions that have a match are looked at.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::app::cli::command_context::CommandContext;
use crate::app::history::projects::Projects;
use crate::app::history::summary::SessionSummary;
use crate::app::history::{Depth, FileIndex, History, Selection, workers};
use crate::app::insight::resume::Resume;
use crate::app::insight::search::{Hit, Query, summary_from};
use crate::system::time::Millis;
use crate::text::secret::KnownSecrets;
use crate::transcript::TranscriptFile;

pub(super) struct FoundSession {
    pub id: String,
    pub cwd: Option<String>,
    pub title: Option<String>,
    pub last_at: Millis,
    /// The error says why it cannot be resumed.
    pub resume: Result<Resume, &'static str>,
}

pub(super) struct SessionIndex<'a> {
    context: &'a CommandContext,
    history: History,
    files: FileIndex,
    /// The sessions of `--project`, if that was given.
    wanted: Option<HashSet<String>>,
    found: HashMap<String, FoundSession>,
}

impl<'a> SessionIndex<'a> {
    pub fn new(context: &'a CommandContext) -> Self {
        let (history, files, wanted) = match &context.named_project {
            // A project is told by what all sessions say of their folders.
            Some(project) => {
                let (mut history, files) = context.history();
                let projects = Projects::new(&history.histories(Selection::All).histories, context.places());
                (history, files, Some(projects.sessions_within(project).cloned().collect()))
            }
            None => {
                let mut history = History::new(&context.observer_inputs().history_sources(), Depth::Everything);
                let files = history.find_all_changes();
                (history, files, None)
            }
        };
        Self { context, history, files: FileIndex::new(files), wanted, found: HashMap::default() }
    }

    pub fn is_wanted(&self, session: &str) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| wanted.contains(session))
    }

    pub fn files_to_search(&self) -> impl Iterator<Item = TranscriptFile> {
        self.files.all().filter(|file| file.session_id().is_none_or(|id| self.is_wanted(id))).cloned()
    }

    /// Reads the titles and folders of the hits' sessions, and returns the secrets that their text can hold.
    pub fn load(&mut self, hits: &[Hit]) -> KnownSecrets {
        let mut seen = HashSet::default();
        let is_new =
            |hit: &&Hit| !self.found.contains_key(&hit.thread.session) && seen.insert(hit.thread.session.clone());
        let summaries = workers::map(hits.iter().filter(is_new).collect(), |hit| {
            let id = &hit.thread.session;
            let mut files = self.files.of(id, None);
            files.push(&hit.file);
            let main = files.iter().filter(|file| file.agent_id().is_none()).max_by_key(|file| file.modified);
            let summary = summary_from(main.unwrap_or(&&*hit.file), id);
            (id.clone(), Resume::of(id, &summary, &files, &self.context.unusual_config_dirs), summary)
        });
        let secrets = self.context.secrets.including(summaries.iter().filter_map(|(.., summary)| summary.cwd()));
        for (id, resume, mut summary) in summaries {
            summary.for_each_text(|text| secrets.hide_in(text));
            self.found.insert(id.clone(), FoundSession::new(id, &summary, resume));
        }
        secrets
    }

    pub fn get(&self, session: &str) -> Option<&FoundSession> {
        self.found.get(session)
    }

    /// The sessions that the query covers and that have only their titles left, newest first.
    pub fn gone_within(&mut self, query: &Query) -> Vec<FoundSession> {
        let (files, wanted) = (&self.files, &self.wanted);
        let is_gone = |id: &str| files.of(id, None).is_empty() && wanted.as_ref().is_none_or(|it| it.contains(id));
        let mut gone = Vec::new();
        for (id, history) in self.history.stored_summaries(is_gone).into_iter().filter(|_| query.kinds.is_empty()) {
            let summary = &history.summary;
            let times = summary.first_at().zip(summary.last_at());
            let is_in_period =
                times.is_some_and(|(first, last)| first < query.period.end && last >= query.period.start);
            if is_in_period && files.of(&id, Some(summary)).is_empty() {
                let resume = Resume::of(&id, summary, &[], &[]);
                gone.push(FoundSession::new(id, summary, resume));
            }
        }
        gone.sort_by_cached_key(|session| (Reverse(session.last_at), session.id.clone()));
        gone
    }

    /// Says on stderr what could not be listed or loaded, and returns it.
    pub fn warn(&self) -> Vec<String> {
        self.context.warn_of_files(&self.history)
    }
}

impl FoundSession {
    fn new(id: String, summary: &SessionSummary, resume: Result<Resume, &'static str>) -> Self {
        let (cwd, title) = (summary.cwd().map(str::to_owned), summary.title().map(str::to_owned));
        Self { id, cwd, title, last_at: summary.last_at().unwrap_or_default(), resume }
    }
}
