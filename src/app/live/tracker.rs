//! Keeps all sessions up to date, from their history, Claude Code's state files and their latest lines.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::feed::{Feed, Follower, TailLimits};
use super::limits::PlanReadings;
use super::links::link_sessions;
use super::session::{Agent, Session, SessionInputs};
use super::state_file::{ReportedState, StateFile, StateFiles};
use super::status::{SILENT_END, State};
use super::window::WindowSettingsCache;
use crate::Places;
use crate::app::history::batch::{SessionHistories, SessionHistory};
use crate::app::history::file_index::FileIndex;
use crate::app::history::secret_watcher::SecretWatcher;
use crate::cost::Prices;
use crate::cost::sums::UsageBucket;
use crate::system::time::Millis;
use crate::text::secret::KnownSecrets;
use crate::transcript::TranscriptFile;

const LANE_ROWS: usize = 70;
/// The most events that are read from one session in one call of `follow`.
const EVENTS_PER_TURN: usize = 5000;
/// The limit on the bytes that are read from a session's newest files, which is more than enough to fill a feed. The
/// main file and recently written files are followed even beyond it.
const FOLLOWED_BYTES: u64 = 16 << 20;

pub(crate) struct SessionTracker {
    config_dirs: Vec<PathBuf>,
    prices: Arc<Prices>,
    window_settings: WindowSettingsCache,
    state_files: StateFiles,
    histories: HashMap<String, Arc<SessionHistory>>,
    /// A cache of the sessions that have ended. One is rebuilt only when it gets a new line or a new process.
    finished: HashMap<String, Option<Arc<Session>>>,
    pub files: FileIndex,
    pub plan: PlanReadings,
    followed: HashMap<String, Followed>,
    watcher: SecretWatcher,
    /// The secrets that all text in this tracker is masked with.
    secrets: KnownSecrets,
}

/// A feed for each agent, by agent id. The feeds are separate so that a busy agent cannot push out a quiet one's rows.
pub(crate) type Lanes = HashMap<String, Feed>;

struct Followed {
    follower: Follower,
    feed: Feed,
    lanes: Lanes,
}

impl SessionTracker {
    pub fn new(places: &Places, config_dirs: &[PathBuf], prices: Arc<Prices>, watcher: SecretWatcher) -> Self {
        Self {
            config_dirs: config_dirs.to_vec(),
            prices,
            window_settings: WindowSettingsCache::new(places.clone()),
            state_files: StateFiles::default(),
            histories: HashMap::default(),
            finished: HashMap::default(),
            files: FileIndex::default(),
            plan: PlanReadings::default(),
            followed: HashMap::default(),
            watcher,
            secrets: KnownSecrets::default(),
        }
    }

    pub fn set_prices(&mut self, prices: Arc<Prices>) {
        self.prices = prices;
        self.finished.clear();
    }

    /// Looks for edits to the settings of the followed sessions. Returns whether there were any.
    pub fn refresh_window_settings(&mut self) -> bool {
        let histories = self.followed.keys().filter_map(|id| self.histories.get(id));
        let folders: HashSet<_> = histories.map(|history| history.summary.cwd()).collect();
        let changed = folders.into_iter().filter(|folder| self.window_settings.drop_if_changed(*folder)).count();
        changed > 0
    }

    pub fn forget_histories(&mut self) {
        self.histories.clear();
        self.finished.clear();
    }

    pub fn add_histories(&mut self, histories: SessionHistories) {
        for (id, history) in histories {
            self.finished.remove(&id);
            self.histories.insert(id, Arc::new(history));
        }
    }

    /// Reads the state files again. Returns whether anything changed.
    pub fn refresh_state_files(&mut self) -> bool {
        let mut fresh = self.state_files.refreshed(&self.config_dirs);
        let has_new_secrets = self.use_secrets(self.watcher.refreshed(fresh.projects()));
        fresh.hide(&self.secrets);
        std::mem::replace(&mut self.state_files, fresh) != self.state_files || has_new_secrets
    }

    pub fn secrets(&self) -> &KnownSecrets {
        &self.secrets
    }

    /// Switches to `secrets`, and returns whether they differ from the current ones. If they do, text that was read
    /// earlier is masked or read again.
    fn use_secrets(&mut self, secrets: KnownSecrets) -> bool {
        if secrets == self.secrets {
            return false;
        }
        for history in self.histories.values_mut() {
            Arc::make_mut(history).summary.for_each_text(|text| secrets.hide_in(text));
        }
        self.finished.clear();
        self.followed.clear();
        self.secrets = secrets;
        true
    }

    /// When the session that has waited longest for the user began to wait.
    pub fn longest_wait_since(&self) -> Option<Millis> {
        let waiting = self
            .state_files
            .by_session()
            .into_values()
            .filter(|state_file| matches!(state_file.status, ReportedState::Waiting(_)));
        waiting.filter_map(|state_file| state_file.status_since).min()
    }

    pub fn sums(&self) -> impl Iterator<Item = &UsageBucket> + Clone {
        self.histories.values().flat_map(|history| &history.sums)
    }

    pub fn hook_runs(&self) -> u64 {
        self.histories.values().flat_map(|history| &history.hook_tallies).map(|tally| tally.count).sum()
    }

    pub fn five_hour_resets(&self) -> Vec<Millis> {
        let recorded = self.histories.values().flat_map(|history| &history.summary.five_hour_resets);
        recorded.copied().chain(self.plan.five_hour_resets()).collect()
    }

    /// Whether the user has a plan, and `cch-top statusline` is not there to read its limits.
    pub fn lacks_status_line(&self) -> bool {
        let latest = self.histories.values().filter(|it| !it.sums.is_empty()).max_by_key(|it| it.summary.last_at());
        let is_subscriber = self.plan.is_subscriber() || latest.is_some_and(|it| it.summary.uses_subscription);
        is_subscriber && !self.plan.has_status_line()
    }

    /// Newest first.
    pub fn sessions(&mut self, now: Millis) -> Vec<Arc<Session>> {
        let mut state_files = self.state_files.by_session();
        follow_clears(&mut state_files, &self.histories);
        let without_history = state_files.keys().copied().filter(|id| !self.histories.contains_key(*id));
        let mut sessions = Vec::with_capacity(self.histories.len());
        for id in self.histories.keys().map(String::as_str).chain(without_history) {
            let state_file = state_files.get(id).copied();
            let is_unwatched = state_file.is_none() && !self.followed.contains_key(id);
            if let Some(view) = self.finished.get(id).filter(|_| is_unwatched) {
                sessions.extend(view.clone());
                continue;
            }
            let thread_states = self.followed.get(id).map(|followed| &followed.follower.thread_states);
            let history = self.histories.get(id).cloned().unwrap_or_default();
            let window_settings = self.window_settings.get(history.summary.cwd());
            let inputs = SessionInputs {
                state_file,
                thread_states,
                prices: &self.prices,
                window_settings: &window_settings,
                window_report: self.plan.window_of(id),
                now,
            };
            let view = Session::new(id, history, inputs).map(Arc::new);
            let is_teammate = view.as_ref().is_some_and(|view| view.teammate_name().is_some());
            if is_unwatched
                && (!is_teammate || view.as_ref().is_some_and(|view| view.history.summary.is_closed == Some(true)))
                && view.as_ref().is_none_or(|view| view.state() == State::Ended && view.limited_until.is_none())
            {
                self.finished.insert(id.to_owned(), view.clone());
            }
            sessions.extend(view);
        }
        sessions.sort_unstable_by(|a, b| (Reverse(a.last_at), &a.id).cmp(&(Reverse(b.last_at), &b.id)));
        join_inherited_agents(&mut sessions);
        link_sessions(&mut sessions);
        sessions
    }

    pub fn files_of(&self, id: &str) -> Vec<&TranscriptFile> {
        self.files.of(id, self.histories.get(id).map(|history| &history.summary))
    }

    /// Follows only these sessions, and reads their new lines. Returns whether lines are left for another call.
    pub fn follow(&mut self, ids: &HashSet<String>) -> bool {
        let projects = ids.iter().filter_map(|id| self.histories.get(id)?.summary.cwd());
        self.use_secrets(self.watcher.refreshed(projects));
        self.followed.retain(|id, _| ids.contains(id));
        let mut has_more = false;
        for id in ids {
            let Followed { follower, feed, lanes } = self.followed.entry(id.clone()).or_insert_with(|| Followed {
                follower: Follower::new(TailLimits::ON_SCREEN, self.secrets.clone()),
                feed: Feed::default(),
                lanes: Lanes::default(),
            });
            let files = self.files.of(id, self.histories.get(id).map(|history| &history.summary));
            for file in worth_following(files) {
                follower.notice(file);
            }
            for (count, event) in (1..=EVENTS_PER_TURN).zip(std::iter::from_fn(|| follower.next_shown().map(Arc::new)))
            {
                if let Some(agent) = &event.thread.agent {
                    lanes.entry(agent.clone()).or_default().add_within(LANE_ROWS, event.clone());
                }
                feed.add(event);
                has_more |= count == EVENTS_PER_TURN;
            }
            // Discard the read errors, since the history scan reads the same files and reports them.
            follower.take_problems();
        }
        has_more
    }

    /// Reads the latest lines of the running sessions, and returns all sessions. This is for callers that look only
    /// once.
    pub fn sessions_with_activity(&mut self, now: Millis) -> Vec<Arc<Session>> {
        let running = self.sessions(now).into_iter().filter(|session| session.state() != State::Ended);
        let running = running.map(|session| session.id.clone()).collect();
        while self.follow(&running) {}
        self.sessions(now)
    }

    pub fn feed(&self, id: &str) -> Option<&Feed> {
        self.followed.get(id).map(|followed| &followed.feed)
    }

    /// By session id.
    pub fn lanes(&self) -> HashMap<String, Lanes> {
        self.followed.iter().map(|(id, followed)| (id.clone(), followed.lanes.clone())).collect()
    }

    pub fn warnings(&self) -> &[String] {
        &self.state_files.problems
    }
}

/// Earlier releases of Claude Code leave the old id in the state file after `/clear`. A file that was updated after a
/// `/clear` in its folder, while its own session stayed silent, belongs to the session that the `/clear` started.
fn follow_clears<'a>(
    state_files: &mut HashMap<&'a str, &'a StateFile>,
    histories: &'a HashMap<String, Arc<SessionHistory>>,
) {
    let mut cleared: Vec<_> = histories.iter().filter_map(|(id, it)| Some((it.summary.cleared_at?, id, it))).collect();
    let earliest = state_files.values().filter_map(|file| file.process.started_at).min();
    cleared.retain(|(at, id, _)| earliest.is_some_and(|it| *at >= it) && !state_files.contains_key(id.as_str()));
    cleared.sort_by_key(|(at, ..)| *at);
    for (at, id, history) in cleared {
        let is_its_file = |(named, file): &(&str, &StateFile)| {
            let silent_since = histories.get(*named).and_then(|it| it.summary.last_at());
            file.cwd.as_deref() == history.summary.cwd()
                && (file.process.started_at..=file.status_since).contains(&Some(at))
                && silent_since.is_some_and(|time| time <= at)
        };
        let found = state_files.iter().map(|(id, file)| (*id, *file)).find(is_its_file);
        if let Some((named, file)) = found.filter(|_| history.summary.is_closed != Some(true)) {
            state_files.remove(named);
            state_files.insert(id, file);
        }
    }
}

/// Chooses the main file and the newest agent files. A long session can have hundreds of agents, and the feed would
/// keep no rows of most of them.
fn worth_following(mut files: Vec<&TranscriptFile>) -> impl Iterator<Item = &TranscriptFile> {
    files.sort_by_key(|file| Reverse(file.modified));
    let (newest, mut bytes) = (files.first().map_or(0, |file| file.modified), 0);
    files.into_iter().filter(move |file| {
        let has_room = bytes < FOLLOWED_BYTES;
        bytes += file.size.min(TailLimits::ON_SCREEN.backlog_bytes);
        has_room || file.agent_id().is_none() || newest - file.modified <= SILENT_END
    })
}

/// Joins the two records of an agent that runs through `/clear`, and so starts in one session and ends in the next.
/// Each session keeps its own part of the cost, and both show the agent's whole duration and latest state.
fn join_inherited_agents(sessions: &mut [Arc<Session>]) {
    let inheriting = sessions.iter().flat_map(|session| &session.agents).filter(|agent| agent.is_inherited);
    let mut whole: HashMap<String, Agent> = inheriting.rev().map(|agent| (agent.id.clone(), agent.clone())).collect();
    if whole.is_empty() {
        return;
    }
    for part in sessions.iter().flat_map(|session| &session.agents) {
        if let Some(agent) = whole.get_mut(&part.id) {
            agent.started_at = agent.started_at.into_iter().chain(part.started_at).min();
        }
    }
    for session in sessions.iter_mut().filter(|session| session.agents.iter().any(|part| whole.contains_key(&part.id)))
    {
        for part in &mut Arc::make_mut(session).agents {
            if let Some(agent) = whole.get(&part.id) {
                part.state = agent.state;
                part.started_at = agent.started_at;
                part.last_at = agent.last_at;
            }
        }
    }
}
