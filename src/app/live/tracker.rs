//! Keeps all sessions up to date, from their history, Claude Code's state files and their latest lines.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::clears::{follow_clears, join_inherited_agents};
use super::feed::{Feed, Follower, MAX_ROWS, TailLimits};
use super::limits::PlanReadings;
use super::links::link_sessions;
use super::old_sessions::newest_first;
use super::session::{Session, SessionInputs};
use super::session_cache::SessionCache;
use super::state_file::{ReportedState, StateFiles};
use super::status::{SILENT_END, State};
use super::window::WindowSettingsCache;
use crate::Places;
use crate::app::history::batch::SessionHistories;
use crate::app::history::file_index::FileIndex;
use crate::app::history::secret_watcher::SecretWatcher;
use crate::cost::Prices;
use crate::cost::sums::UsageBucket;
use crate::system::time::Millis;
use crate::text::secret::KnownSecrets;
use crate::transcript::TranscriptFile;

const LANE_ROWS: usize = 70;
/// A session keeps lanes for this many of its latest agents.
const MAX_LANES: usize = 100;
/// The feeds that are not in view share this many rows.
const ROWS_IN_ALL: usize = 20_000;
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
    cache: SessionCache,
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
    is_cut_short: bool,
}

impl SessionTracker {
    pub fn new(places: &Places, config_dirs: &[PathBuf], prices: Arc<Prices>, watcher: SecretWatcher) -> Self {
        Self {
            config_dirs: config_dirs.to_vec(),
            prices,
            window_settings: WindowSettingsCache::new(places.clone()),
            state_files: StateFiles::default(),
            cache: SessionCache::default(),
            files: FileIndex::default(),
            plan: PlanReadings::default(),
            followed: HashMap::default(),
            watcher,
            secrets: KnownSecrets::default(),
        }
    }

    pub fn set_prices(&mut self, prices: Arc<Prices>) {
        self.prices = prices;
        self.cache.invalidate();
    }

    /// Looks for edits to the settings of the followed sessions. Returns whether there were any.
    pub fn refresh_window_settings(&mut self) -> bool {
        let histories = self.followed.keys().filter_map(|id| self.cache.histories().get(id));
        let folders: HashSet<_> = histories.map(|history| history.summary.cwd()).collect();
        let changed = folders.into_iter().filter(|folder| self.window_settings.drop_if_changed(*folder)).count();
        changed > 0
    }

    pub fn forget_histories(&mut self) {
        self.cache.clear();
    }

    pub fn add_histories(&mut self, histories: SessionHistories) {
        self.cache.add(histories);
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
        self.cache.hide(&secrets);
        self.followed.clear();
        self.secrets = secrets;
        true
    }

    /// The ids of the sessions that have a Claude Code process.
    pub fn sessions_with_processes(&self) -> Vec<&str> {
        self.state_files.by_session().into_keys().collect()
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

    /// The usage of all sessions. The threads of old usage are not kept apart.
    pub fn sums(&self) -> impl Iterator<Item = &UsageBucket> + Clone {
        self.cache.sums()
    }

    pub fn hook_runs(&self) -> u64 {
        self.cache.hook_runs()
    }

    pub fn five_hour_resets(&self) -> Vec<Millis> {
        self.cache.five_hour_resets().chain(self.plan.five_hour_resets()).collect()
    }

    /// Whether the user has a plan, and `cch-top statusline` is not there to read its limits.
    pub fn lacks_status_line(&self) -> bool {
        let latest = self.cache.latest_with_spend();
        let is_subscriber = self.plan.is_subscriber() || latest.is_some_and(|it| it.summary.uses_subscription);
        is_subscriber && !self.plan.has_status_line()
    }

    /// Newest first.
    pub fn sessions(&mut self, now: Millis) -> Vec<Arc<Session>> {
        let changing = self.changing_sessions(now);
        self.with_old_ones(&changing)
    }

    /// All sessions, given those that `changing_sessions` returned last.
    pub fn with_old_ones(&self, changing: &[Arc<Session>]) -> Vec<Arc<Session>> {
        self.cache.old().merged_with(changing)
    }

    /// The sessions that are running, followed, recent or linked with another, newest first.
    pub fn changing_sessions(&mut self, now: Millis) -> Vec<Arc<Session>> {
        let mut state_files = self.state_files.by_session();
        follow_clears(&mut state_files, self.cache.recent(), self.cache.histories());
        let followed = self.followed.keys().map(String::as_str).filter(|id| self.cache.histories().contains_key(*id));
        let watched: HashSet<_> =
            state_files.keys().copied().chain(followed).filter(|id| !self.cache.is_recent(id)).collect();
        let (mut sessions, mut ended) = (Vec::new(), Vec::new());
        for id in self.cache.recent().map(|(id, _)| id.as_str()).chain(watched) {
            let state_file = state_files.get(id).copied();
            let is_unwatched = state_file.is_none() && !self.followed.contains_key(id);
            if let Some(view) = self.cache.ended(id).filter(|_| is_unwatched) {
                sessions.extend(view.clone());
                continue;
            }
            let thread_states = self.followed.get(id).map(|followed| &followed.follower.thread_states);
            let history = self.cache.histories().get(id).cloned().unwrap_or_default();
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
                ended.push((id.to_owned(), view.clone()));
            }
            sessions.extend(view);
        }
        self.cache.remember_ended(ended);
        sessions.sort_unstable_by(|a, b| newest_first(a).cmp(&newest_first(b)));
        join_inherited_agents(&mut sessions);
        link_sessions(&mut sessions);
        self.cache.set_old_ones_aside(&mut sessions, now);
        sessions
    }

    pub fn files_of(&self, id: &str) -> Vec<&TranscriptFile> {
        self.files.of(id, self.cache.histories().get(id).map(|history| &history.summary))
    }

    /// Follows only these sessions, and reads their new lines. Returns whether lines are left for another call.
    /// Only the feed of `shown` is sure to be of full length.
    pub fn follow(&mut self, ids: &HashSet<String>, shown: Option<&str>) -> bool {
        let projects = ids.iter().filter_map(|id| self.cache.histories().get(id)?.summary.cwd());
        self.use_secrets(self.watcher.refreshed(projects));
        // A feed that was cut short is read again when it comes into view.
        self.followed.retain(|id, followed| ids.contains(id) && !(followed.is_cut_short && Some(id.as_str()) == shown));
        let mut has_more = false;
        for id in ids {
            let max_rows = if Some(id.as_str()) == shown {
                MAX_ROWS
            } else {
                (ROWS_IN_ALL / ids.len()).clamp(LANE_ROWS, MAX_ROWS)
            };
            let Followed { follower, feed, lanes, is_cut_short } =
                self.followed.entry(id.clone()).or_insert_with(|| Followed {
                    follower: Follower::new(TailLimits::ON_SCREEN, self.secrets.clone()),
                    feed: Feed::default(),
                    lanes: Lanes::default(),
                    is_cut_short: false,
                });
            let files = self.files.of(id, self.cache.histories().get(id).map(|history| &history.summary));
            for file in worth_following(files) {
                follower.notice(file);
            }
            for (count, event) in (1..=EVENTS_PER_TURN).zip(std::iter::from_fn(|| follower.next_shown().map(Arc::new)))
            {
                if let Some(agent) = &event.thread.agent {
                    lanes.entry(agent.clone()).or_default().add_within(LANE_ROWS, event.clone());
                }
                feed.add_within(max_rows, event);
                has_more |= count == EVENTS_PER_TURN;
            }
            *is_cut_short |= max_rows < MAX_ROWS && feed.rows.len() >= max_rows;
            drop_oldest_lanes(lanes);
            // Discard the read errors, since the history scan reads the same files and reports them.
            follower.take_problems();
        }
        has_more
    }

    /// Reads the latest lines of the running sessions, and returns all sessions. This is for callers that look only
    /// once.
    pub fn sessions_with_activity(&mut self, now: Millis) -> Vec<Arc<Session>> {
        let running = self.changing_sessions(now).into_iter().filter(|session| session.state() != State::Ended);
        let running = running.map(|session| session.id.clone()).collect();
        while self.follow(&running, None) {}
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

fn drop_oldest_lanes(lanes: &mut Lanes) {
    while lanes.len() > MAX_LANES
        && let Some((oldest, _)) = lanes.iter().min_by_key(|(_, lane)| lane.rows.back().map(|row| row.time))
    {
        lanes.remove(&oldest.clone());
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
