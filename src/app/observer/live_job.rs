//! Follows the running sessions and the selected one. It never touches the store, so history cannot hold it up.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::Inputs;
use super::history_job::HistoryUpdate;
use super::snapshot::{Live, Progress, Wishes};
use crate::app::config::ConfigFile;
use crate::app::history::FileIndex;
use crate::app::history::report::Recent;
use crate::app::live::{Replay, SessionTracker, State, read_in_full};
use crate::system::time::{MINUTE, Millis};
use crate::transcript::{Listing, projects_of};

#[derive(Default)]
pub(super) struct Chores {
    pub paths: BTreeSet<PathBuf>,
    pub news: Vec<HistoryUpdate>,
    pub check_clients: bool,
    pub check_config: bool,
    pub check_settings: bool,
}

pub(super) struct LiveJob {
    inputs: Arc<Inputs>,
    config_file: ConfigFile,
    tracker: SessionTracker,
    live: Live,
    progress: Progress,
    wishes: Wishes,
    /// Kept while it is not wished for, since it may well be again.
    replay: Option<Replay>,
    minute: Millis,
    pub has_backlog: bool,
}

impl LiveJob {
    pub fn new(inputs: Arc<Inputs>) -> Self {
        Self {
            config_file: inputs.config_file.clone(),
            tracker: SessionTracker::new(
                &inputs.places,
                &inputs.config_dirs,
                inputs.config.prices.clone(),
                inputs.secrets.clone(),
            ),
            live: Live::new(inputs.config.clone()),
            progress: Progress::default(),
            wishes: Wishes::default(),
            replay: None,
            minute: 0,
            has_backlog: false,
            inputs,
        }
    }

    /// `None` if nothing has changed.
    pub fn step(&mut self, chores: Chores, wishes: &Wishes, now: Millis) -> Option<Live> {
        // States that go by silence, and the day's figures, change with the clock alone.
        let has_aged = std::mem::replace(&mut self.minute, now / MINUTE) != self.minute;
        let mut has_news = !chores.news.is_empty();
        if let Some(config) = chores.check_config.then(|| self.config_file.read_if_changed()).flatten() {
            self.tracker.set_prices(config.prices.clone());
            self.live.config = Arc::new(config);
            has_news = true;
        }
        has_news |= chores.check_settings && self.tracker.refresh_window_settings();
        chores.news.into_iter().for_each(|news| self.take(news));
        let clients_changed = chores.check_clients && self.tracker.refresh_clients();
        let files_changed = self.look_at(&chores.paths);
        if has_news && self.live.files.count() != self.tracker.files.count() {
            self.live.files = Arc::new(self.tracker.files.clone());
        }
        if has_aged || has_news {
            self.live.hook_runs = self.tracker.hook_runs();
            let (resets, inputs) = (self.tracker.five_hour_resets(), &self.inputs);
            self.live.recent =
                Arc::new(Recent::new(self.tracker.sums(), &resets, &self.live.config.prices, now, &inputs.zone));
        }
        if has_aged || has_news || clients_changed {
            self.live.sessions = self.tracker.sessions(now).into();
        } else if !files_changed && !self.has_backlog && *wishes == self.wishes {
            return None;
        }

        let selected = wishes.session.clone().or(self.live.sessions.first().map(|newest| newest.id.clone()));
        let running = self.live.sessions.iter().filter(|session| session.state() != State::Ended);
        let followed: HashSet<String> = running.map(|session| session.id.clone()).chain(selected.clone()).collect();
        self.has_backlog = self.tracker.follow(&followed);
        self.live.sessions = self.tracker.sessions(now).into();
        self.live.feed = selected.and_then(|id| self.tracker.feed(&id).cloned().map(|feed| (id, feed)));
        self.live.lanes = if wishes.lanes { self.tracker.lanes() } else { Default::default() };
        self.live.replayed = wishes.replay.as_ref().map(|scope| {
            self.replay.take_if(|replay| replay.found.scope != *scope || replay.secrets() != self.tracker.secrets());
            let replay = self.replay.get_or_insert_with(|| Replay::new(scope.clone(), self.tracker.secrets().clone()));
            self.has_backlog |= replay.step(self.tracker.files_of(&scope.session), wishes.anchor.as_ref());
            replay.found.clone()
        });
        if wishes.record != self.wishes.record {
            self.live.record =
                wishes.record.as_ref().map(|event| (event.id, read_in_full(event, self.tracker.secrets()).into()));
        }
        self.wishes = wishes.clone();
        self.live.progress = self.progress.clone();
        self.live.progress.warnings.extend_from_slice(&self.live.config.warnings);
        self.live.progress.warnings.extend_from_slice(self.tracker.warnings());
        Some(self.live.clone())
    }

    fn take(&mut self, news: HistoryUpdate) {
        if let Some(files) = news.all_files {
            self.tracker.files = FileIndex::new(files);
            self.live.files = Arc::new(self.tracker.files.clone());
        }
        if news.update.is_complete {
            self.tracker.forget_histories();
        }
        self.tracker.add_histories(news.update.histories);
        self.progress = news.progress;
    }

    /// Whether any file differs from what was known.
    fn look_at(&mut self, paths: &BTreeSet<PathBuf>) -> bool {
        let mut has_changed = false;
        for projects in self.inputs.config_dirs.iter().map(|folder| projects_of(folder)) {
            for path in paths.iter().filter(|path| path.starts_with(&projects)) {
                Listing::under(&projects, path)
                    .files
                    .into_iter()
                    .for_each(|file| has_changed |= self.tracker.files.add(file));
            }
        }
        has_changed
    }

    /// The files and folders of running sessions, which are worth looking at more often than the rest.
    pub fn busy_paths(&self) -> Vec<PathBuf> {
        let running = self.live.sessions.iter().filter(|session| session.state() != State::Ended);
        let files =
            running.flat_map(|session| self.tracker.files_of(&session.id)).filter(|file| file.agent_id().is_none());
        files.flat_map(|main| [main.path().to_owned(), main.path().with_extension("")]).collect()
    }
}
