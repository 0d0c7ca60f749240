//! The one loop that waits for changes, for the screen and for `cch-top tail`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinError;
use tokio::time::MissedTickBehavior;

use super::health_job::HealthJob;
use super::history_job::{HistoryJob, HistoryUpdate, HistoryWork};
use super::inputs::ObserverInputs;
use super::live_job::{LiveJob, LiveWork};
use super::snapshot::{LiveSnapshot, Snapshot, ViewRequest};
use super::watches::{ChangedPaths, Watches};
use super::worker::{Worker, WorkerEvent};
use crate::app::health::ProjectHealth;
use crate::app::history::History;

/// A Claude Code process that is killed raises no file event, so the processes are checked on each tick.
const TICK: Duration = Duration::from_secs(1);
const TICKS_PER_BUSY_SWEEP: u64 = 3;
const TICKS_PER_SETTINGS_SWEEP: u64 = 5;
const TICKS_PER_STORE_CHECK: u64 = 3;
const TICKS_PER_FULL_SWEEP: u64 = 30;
/// These pauses between steps keep the jobs to a small share of a core while lines keep arriving. The first line after
/// a quiet period is never delayed.
const LIVE_REST: Duration = Duration::from_millis(25);
const LONGEST_LIVE_REST: Duration = Duration::from_millis(150);
const HISTORY_REST: Duration = Duration::from_millis(100);
const HEALTH_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(5);
/// After a step, a job rests this many times as long as the step took.
const REST_PER_WORK: u32 = 4;

/// The receiver of the loop's results.
pub(crate) enum Consumer {
    /// The screen sends what it wants to show, and gets the latest snapshot.
    Screen { requests: watch::Receiver<ViewRequest>, snapshots: watch::Sender<Snapshot> },
    /// `tail` must print every line, but a snapshot has only the latest ones. So `tail` hands over the history that it
    /// has loaded, receives every update of it, and reads the changed files itself.
    Tail { history: Box<History>, updates: mpsc::Sender<HistoryUpdate> },
}

/// Runs until the consumer closes its channel, or a job panics.
pub(crate) async fn observe(inputs: ObserverInputs, consumer: Consumer) -> Result<(), JoinError> {
    let inputs = Arc::new(inputs);
    let (watches, mut changes) = Watches::new();
    let job = HistoryJob::new(inputs.clone(), Some(watches));
    let (job, mut screen, tail) = match consumer {
        Consumer::Screen { requests, snapshots } => (job, Some(ScreenJobs::new(inputs, requests, snapshots)), None),
        Consumer::Tail { history, updates } => (job.with_history(*history), None, Some(updates)),
    };
    let mut history = Worker::<_, HistoryWork, _>::new(job);
    let mut ticker = tokio::time::interval(TICK);
    ticker.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut ticks = 0;

    loop {
        tokio::select! {
            paths = changes.next() => {
                if let Some(screen) = &mut screen {
                    screen.files_changed(&paths);
                }
                history.ask().paths.extend(paths);
            }
            _ = ticker.tick() => {
                ticks += 1;
                let is_polling = history.idle().is_some_and(HistoryJob::is_polling);
                let work = history.ask();
                work.sweep |= changes.were_lost() || is_polling || ticks % TICKS_PER_FULL_SWEEP == 0;
                work.check_store |= ticks % TICKS_PER_STORE_CHECK == 0;
                work.retry_watches |= ticks % TICKS_PER_FULL_SWEEP == 0;
                if let Some(screen) = &mut screen {
                    screen.tick(ticks, work);
                }
            }
            event = history.next_event() => match event? {
                WorkerEvent::Due => {
                    // `tail` names the agent of each line, so history must first read every line that it will print.
                    history.ask().read_all = tail.is_some();
                    history.start(HistoryJob::step);
                }
                WorkerEvent::Done { output: None, .. } => {}
                WorkerEvent::Done { output: Some(update), took } => {
                    if let Some(screen) = &mut screen {
                        if history.idle().is_some_and(HistoryJob::has_backlog) {
                            history.ask();
                        } else {
                            history.rest((took * REST_PER_WORK).clamp(HISTORY_REST, LONGEST_REST));
                        }
                        screen.live.ask().history_updates.push(update);
                    } else if let Some(tail) = &tail && tail.send(update).await.is_err() {
                        return Ok(());
                    }
                }
            },
            Some(is_open) = async { Some(screen.as_mut()?.advance().await) } => if !is_open? {
                return Ok(());
            },
        }
    }
}

/// The two jobs that only the screen needs, and its channels.
struct ScreenJobs {
    live: Worker<LiveJob, LiveWork, Option<LiveSnapshot>>,
    health: Worker<HealthJob, (), Option<Arc<ProjectHealth>>>,
    settings_changes: ChangedPaths,
    /// The folder that was requested when the health job last started.
    checked_folder: Option<PathBuf>,
    requests: watch::Receiver<ViewRequest>,
    snapshots: watch::Sender<Snapshot>,
}

impl ScreenJobs {
    fn new(
        inputs: Arc<ObserverInputs>,
        requests: watch::Receiver<ViewRequest>,
        snapshots: watch::Sender<Snapshot>,
    ) -> Self {
        let (watches, settings_changes) = Watches::new();
        Self {
            live: Worker::new(LiveJob::new(inputs.clone())),
            health: Worker::new(HealthJob::new(inputs, Some(watches))),
            settings_changes,
            checked_folder: None,
            requests,
            snapshots,
        }
    }

    fn files_changed(&mut self, paths: &[PathBuf]) {
        let is_state_file = |path: &PathBuf| path.parent().is_some_and(|folder| folder.ends_with("sessions"));
        let work = self.live.ask();
        work.check_processes |= paths.iter().any(is_state_file);
        work.paths.extend(paths.iter().cloned());
    }

    fn tick(&mut self, ticks: u64, history: &mut HistoryWork) {
        let is_settings_sweep = ticks.is_multiple_of(TICKS_PER_SETTINGS_SWEEP);
        let work = self.live.ask();
        work.check_processes = true;
        work.check_config = true;
        work.check_settings |= is_settings_sweep;
        if ticks.is_multiple_of(TICKS_PER_BUSY_SWEEP)
            && let Some(paths) = self.live.idle().map(LiveJob::busy_paths)
        {
            self.live.ask().paths.extend(paths.iter().cloned());
            history.paths.extend(paths);
        }
        if is_settings_sweep || self.settings_changes.were_lost() {
            self.health.ask();
        }
    }

    /// Waits for one event and handles it. Returns whether the screen is still open. It is safe to cancel.
    async fn advance(&mut self) -> Result<bool, JoinError> {
        tokio::select! {
            paths = self.settings_changes.next() => {
                let is_affected = |health: &ProjectHealth| paths.iter().any(|path| health.may_depend_on(path));
                if self.snapshots.borrow().health.as_deref().is_none_or(is_affected) {
                    self.health.ask();
                }
            }
            changed = self.requests.changed() => {
                if changed.is_err() {
                    return Ok(false);
                }
                self.live.ask_at_once();
                if self.requests.borrow().folder != self.checked_folder {
                    self.health.ask_at_once();
                }
            }
            event = self.live.next_event() => match event? {
                WorkerEvent::Due => {
                    let request = self.requests.borrow().clone();
                    self.live.start(move |job, work| job.step(work, &request, Timestamp::now().as_millisecond()));
                }
                WorkerEvent::Done { output: None, .. } => {}
                WorkerEvent::Done { output: Some(newer), took } => {
                    if self.live.idle().is_some_and(LiveJob::has_backlog) {
                        self.live.ask();
                    } else {
                        self.live.rest((took * REST_PER_WORK).clamp(LIVE_REST, LONGEST_LIVE_REST));
                    }
                    self.publish_live(newer);
                }
            },
            event = self.health.next_event() => match event? {
                WorkerEvent::Due => self.start_health_job(),
                WorkerEvent::Done { output, took, .. } => {
                    self.health.rest((took * REST_PER_WORK).clamp(HEALTH_REST, TICK));
                    if output.is_some() {
                        self.snapshots.send_modify(|snapshot| snapshot.health = output);
                    }
                }
            },
        }
        Ok(true)
    }

    fn publish_live(&mut self, newer: LiveSnapshot) {
        // The health job depends on the recorded hook runs, and on whether there is a session at all.
        let evidence = |live: &LiveSnapshot| (live.progress.has_begun, live.progress.percent, live.hook_runs);
        let shown = self.snapshots.borrow().live.clone();
        if evidence(&newer) != evidence(&shown) || !Arc::ptr_eq(&newer.config, &shown.config) {
            self.health.ask();
        }
        self.snapshots.send_modify(|snapshot| snapshot.live = Arc::new(newer));
    }

    fn start_health_job(&mut self) {
        let live = self.snapshots.borrow().live.clone();
        let request = self.requests.borrow().clone();
        self.checked_folder.clone_from(&request.folder);
        let folder = match request.session {
            Some(_) => request.folder,
            None => live.sessions.first().and_then(|newest| newest.cwd.as_ref()).map(PathBuf::from),
        };
        self.health.start(move |job, ()| job.step(folder.as_deref(), &live, Timestamp::now().as_millisecond()));
    }
}
