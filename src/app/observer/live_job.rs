//! Follows the running sessions and the selected one, and answers the screen's requests.
//!
//! It never touches the store, so history cannot hold it up.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::history_job::HistoryUpdate;
use super::inputs::ObserverInputs;
use super::snapshot::{LiveSnapshot, ScanProgress, ViewRequest};
use crate::app::config::ConfigFile;
use crate::app::history::FileIndex;
use crate::app::history::report::{RecentSpend, missing_prices};
use crate::app::insight::request::{RequestSources, Responder};
use crate::app::live::{SessionTracker, State};
use crate::system::time::{MINUTE, Millis};
use crate::transcript::Listing;
use crate::transcript::files::projects_of;

/// With more running sessions than this, the others wait for the listing.
const SESSIONS_FOUND_BY_NAME: usize = 16;

#[derive(Default)]
pub(super) struct LiveWork {
    pub paths: BTreeSet<PathBuf>,
    pub history_updates: Vec<HistoryUpdate>,
    /// Read the state files of the Claude Code processes.
    pub check_processes: bool,
    /// Read our own `config.toml`.
    pub check_config: bool,
    /// Read Claude Code's settings for the context window.
    pub check_settings: bool,
}

pub(super) struct LiveJob {
    inputs: Arc<ObserverInputs>,
    config_file: ConfigFile,
    tracker: SessionTracker,
    live: LiveSnapshot,
    progress: ScanProgress,
    request: ViewRequest,
    responder: Responder,
    /// The minute since the epoch in which the last step ran.
    minute: Millis,
    has_unread_lines: bool,
}

impl LiveJob {
    pub fn new(inputs: Arc<ObserverInputs>) -> Self {
        let (prices, secrets) = (inputs.config.prices.clone(), inputs.secrets.clone());
        let mut tracker = SessionTracker::new(&inputs.places, &inputs.config_dirs, prices, secrets);
        tracker.plan = inputs.plan_readings();
        Self {
            config_file: inputs.config_file.clone(),
            tracker,
            live: LiveSnapshot::new(inputs.config.clone()),
            progress: ScanProgress::default(),
            request: ViewRequest::default(),
            responder: Responder::default(),
            minute: 0,
            has_unread_lines: false,
            inputs,
        }
    }

    /// Whether the next step should follow at once.
    pub fn has_backlog(&self) -> bool {
        self.has_unread_lines || self.responder.has_backlog()
    }

    /// Returns `None` if nothing has changed.
    pub fn step(&mut self, work: LiveWork, request: &ViewRequest, now: Millis) -> Option<LiveSnapshot> {
        // States that are inferred from silence, and the day's figures, change with the clock alone.
        let is_new_minute = std::mem::replace(&mut self.minute, now / MINUTE) != self.minute;
        let mut has_new_figures = !work.history_updates.is_empty();
        if work.check_config
            && let Some(config) = self.config_file.read_if_changed()
        {
            self.tracker.set_prices(config.prices.clone());
            self.live.config = Arc::new(config);
            has_new_figures = true;
        }
        has_new_figures |= work.check_settings && self.tracker.refresh_window_settings();
        has_new_figures |= work.check_processes && self.tracker.plan.refresh_saved();
        has_new_figures |= work.check_settings && self.tracker.plan.refresh_account();
        for update in work.history_updates {
            self.apply(update);
        }
        let processes_changed = work.check_processes && self.tracker.refresh_state_files();
        if processes_changed && !self.progress.has_begun {
            self.look_at(&self.transcripts_of_running_sessions());
        }
        let files_changed = self.look_at(&work.paths);
        if has_new_figures && self.live.files.count() != self.tracker.files.count() {
            self.live.files = Arc::new(self.tracker.files.clone());
        }
        if is_new_minute || has_new_figures {
            self.live.hook_runs = self.tracker.hook_runs();
            self.live.limits = self.tracker.plan.limits(now);
            self.live.lacks_status_line = self.live.limits.is_empty() && self.tracker.lacks_status_line();
            let resets = self.tracker.five_hour_resets();
            self.live.recent = Arc::new(RecentSpend::new(
                self.tracker.sums(),
                &resets,
                &self.live.config.prices,
                now,
                &self.inputs.zone,
            ));
        }
        if is_new_minute || has_new_figures || processes_changed {
            self.live.changing = self.tracker.changing_sessions(now).into();
        } else if !files_changed && !self.has_backlog() && *request == self.request {
            return None;
        }

        let selected = request
            .session
            .clone()
            .or_else(|| Some(self.tracker.with_old_ones(&self.live.changing).first()?.id.clone()));
        let running = self.live.changing.iter().filter(|session| session.state() != State::Ended);
        let followed: HashSet<String> = running.map(|session| session.id.clone()).chain(selected.clone()).collect();
        self.has_unread_lines = self.tracker.follow(&followed, selected.as_deref());
        self.live.changing = self.tracker.changing_sessions(now).into();
        self.live.sessions = self.tracker.with_old_ones(&self.live.changing).into();
        self.live.feed = selected.and_then(|id| self.tracker.feed(&id).cloned().map(|feed| (id, feed)));
        let sources =
            RequestSources { tracker: &self.tracker, sessions: &self.live.sessions, prices: &self.live.config.prices };
        self.live.responses = self.responder.step(&request.requests, sources);
        self.request = request.clone();
        self.live.progress = self.progress.clone();
        self.live.progress.warnings.extend_from_slice(&self.live.config.warnings);
        self.live.progress.warnings.extend(missing_prices(&self.live.recent.month));
        self.live.progress.warnings.extend_from_slice(self.tracker.warnings());
        Some(self.live.clone())
    }

    fn apply(&mut self, update: HistoryUpdate) {
        if update.is_sweep {
            self.tracker.files = FileIndex::new(update.files);
            self.live.files = Arc::new(self.tracker.files.clone());
        }
        if update.sessions.is_complete {
            self.tracker.forget_histories();
        }
        self.tracker.add_histories(update.sessions.histories);
        self.progress = update.progress;
    }

    /// Returns whether any file differs from what was known.
    fn look_at(&mut self, paths: &BTreeSet<PathBuf>) -> bool {
        let mut has_changed = false;
        for projects in self.inputs.config_dirs.iter().map(|folder| projects_of(folder)) {
            for path in paths.iter().filter(|path| path.starts_with(&projects)) {
                for file in Listing::under(&projects, path).files {
                    has_changed |= self.tracker.files.add(file);
                }
            }
        }
        has_changed
    }

    /// Finding these by their names lets the feed start before all files have been listed.
    fn transcripts_of_running_sessions(&self) -> BTreeSet<PathBuf> {
        // A folder that cannot be read is reported by the history job.
        let projects = self.inputs.config_dirs.iter().flat_map(|folder| projects_of(folder).read_dir()).flatten();
        let folders: Vec<_> = projects.flatten().map(|project| project.path()).collect();
        let ids = self.tracker.sessions_with_processes();
        let find = |id: &&str| folders.iter().map(|it| it.join(format!("{id}.jsonl"))).find(|path| path.exists());
        ids.iter().take(SESSIONS_FOUND_BY_NAME).filter_map(find).collect()
    }

    /// Returns the files and folders of running sessions, which are checked more often than the rest.
    pub fn busy_paths(&self) -> Vec<PathBuf> {
        let running = self.live.changing.iter().filter(|session| session.state() != State::Ended);
        let files =
            running.flat_map(|session| self.tracker.files_of(&session.id)).filter(|file| file.agent_id().is_none());
        files.flat_map(|main| [main.path().to_owned(), main.path().with_extension("")]).collect()
    }
}
