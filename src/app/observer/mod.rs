//! Watches the files, owns all state, and publishes snapshots.
//!
//! Three jobs run off the runtime, each on its own: history, live sessions, and the checkup of the configuration.
//! This loop only tells them what may have changed, and passes on what they find.

mod checkup_job;
mod history_job;
mod live_job;
mod slot;
mod snapshot;
mod watches;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use checkup_job::HealthJob;
use history_job::HistoryJob;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use live_job::LiveJob;
use slot::{Slot, Turn};
pub(crate) use snapshot::{Live, Snapshot, Wishes};
use tokio::sync::watch;
use tokio::task::JoinError;
use tokio::time::MissedTickBehavior;
pub(crate) use watches::Watches;

use crate::Places;
use crate::app::config::{Config, ConfigFile};
use crate::app::history::secret_watcher::SecretWatcher;
use crate::system::time::Millis;

/// A killed client raises no event, so clients are checked on each tick.
pub(crate) const TICK: Duration = Duration::from_secs(1);
const TICKS_PER_BUSY_SWEEP: u64 = 3;
const TICKS_PER_CHECKUP_SWEEP: u64 = 5;
pub(crate) const TICKS_PER_FULL_SWEEP: u64 = 30;
/// Under a stream of lines, these keep the jobs to a small share of a core. The first line after a pause never waits.
const LIVE_REST: Duration = Duration::from_millis(25);
const HISTORY_REST: Duration = Duration::from_millis(100);
const CHECKUP_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(5);
const REST_PER_WORK: u32 = 4;

pub(crate) struct Inputs {
    pub places: Places,
    pub has_named_project: bool,
    pub config_dirs: Vec<PathBuf>,
    pub store: Option<PathBuf>,
    pub config_file: ConfigFile,
    /// What the file held at the start.
    pub config: Arc<Config>,
    pub secrets: SecretWatcher,
    pub zone: TimeZone,
}

impl Inputs {
    pub fn empty_snapshot(&self) -> Snapshot {
        Snapshot {
            config_dirs: self.config_dirs.as_slice().into(),
            live: Arc::new(Live::new(self.config.clone())),
            checkup: None,
        }
    }
}

/// Reads everything once, without watching. `wish` is shown the sessions, and says which it wants.
pub(crate) fn look_once(inputs: Inputs, now: Millis, wish: impl FnOnce(&Snapshot) -> Wishes) -> Snapshot {
    let (mut snapshot, inputs) = (inputs.empty_snapshot(), Arc::new(inputs));
    let (mut history, mut live) = (HistoryJob::new(inputs.clone(), None), LiveJob::new(inputs.clone()));
    let news = history.step(history_job::Chores { read_all: true, ..Default::default() });
    let chores = live_job::Chores { check_clients: true, news: Vec::from_iter(news), ..Default::default() };
    if let Some(first) = live.step(chores, &Wishes::default(), now) {
        snapshot.live = Arc::new(first);
    }
    let wishes = wish(&snapshot);
    while let Some(newer) = live.step(live_job::Chores::default(), &wishes, now) {
        snapshot.live = Arc::new(newer);
    }
    snapshot.checkup = HealthJob::new(inputs, None).step(wishes.folder.as_deref(), &snapshot.live, now);
    snapshot
}

/// Runs until the sender of `wishes` is dropped, or a job panics.
pub(crate) async fn observe(
    inputs: Inputs,
    mut wishes: watch::Receiver<Wishes>,
    snapshots: watch::Sender<Snapshot>,
) -> Result<(), JoinError> {
    let inputs = Arc::new(inputs);
    let ((session_watches, mut session_hints), (setup_watches, mut setup_hints)) = (Watches::new(), Watches::new());
    let mut history = Slot::<_, history_job::Chores, _>::new(HistoryJob::new(inputs.clone(), Some(session_watches)));
    let mut live = Slot::<_, live_job::Chores, _>::new(LiveJob::new(inputs.clone()));
    let mut checkup = Slot::<_, (), _>::new(HealthJob::new(inputs, Some(setup_watches)));
    let (mut ticker, mut ticks, mut folder) = (tokio::time::interval(TICK), 0, None);
    ticker.set_missed_tick_behavior(MissedTickBehavior::Delay);

    loop {
        tokio::select! {
            paths = session_hints.next() => {
                live.ask().check_clients |= paths.iter().any(|path| path.parent().is_some_and(|folder| folder.ends_with("sessions")));
                live.ask().paths.extend(paths.iter().cloned());
                history.ask().paths.extend(paths);
            }
            paths = setup_hints.next() => {
                let matters = |checkup: &Arc<crate::app::health::ProjectHealth>| paths.iter().any(|path| checkup.may_depend_on(path));
                if snapshots.borrow().checkup.as_ref().is_none_or(matters) {
                    checkup.ask();
                }
            }
            changed = wishes.changed() => {
                let Ok(()) = changed else { return Ok(()) };
                live.rest(Duration::ZERO);
                live.ask();
                if wishes.borrow().folder != folder {
                    checkup.rest(Duration::ZERO);
                    checkup.ask();
                }
            }
            _ = ticker.tick() => {
                ticks += 1;
                live.ask().check_clients = true;
                live.ask().check_config = true;
                live.ask().check_settings |= ticks % TICKS_PER_CHECKUP_SWEEP == 0;
                let is_polling = history.idle().is_some_and(HistoryJob::is_polling);
                history.ask().sweep |= session_hints.were_lost() || is_polling || ticks % TICKS_PER_FULL_SWEEP == 0;
                history.ask().retry |= ticks % TICKS_PER_FULL_SWEEP == 0;
                if ticks % TICKS_PER_BUSY_SWEEP == 0 && let Some(paths) = live.idle().map(LiveJob::busy_paths) {
                    live.ask().paths.extend(paths.iter().cloned());
                    history.ask().paths.extend(paths);
                }
                if ticks % TICKS_PER_CHECKUP_SWEEP == 0 || setup_hints.were_lost() {
                    checkup.ask();
                }
            }
            turn = history.turn() => match turn? {
                Turn::Due => history.start(HistoryJob::step),
                Turn::Done { output: None, .. } => {}
                Turn::Done { job, output: Some(news), took } => {
                    if job.has_backlog() {
                        history.ask();
                    } else {
                        history.rest((took * REST_PER_WORK).clamp(HISTORY_REST, LONGEST_REST));
                    }
                    live.ask().news.push(news);
                }
            },
            turn = live.turn() => match turn? {
                Turn::Due => {
                    let wishes = wishes.borrow().clone();
                    live.start(move |job, chores| job.step(chores, &wishes, Timestamp::now().as_millisecond()));
                }
                Turn::Done { output: None, .. } => {}
                Turn::Done { job, output: Some(newer), .. } => {
                    if job.has_backlog {
                        live.ask();
                    } else {
                        live.rest(LIVE_REST);
                    }
                    // History brings the runs of hooks, and says whether there is a session at all.
                    let evidence = |live: &Live| (live.progress.has_begun, live.progress.percent, live.hook_runs);
                    let shown = snapshots.borrow().live.clone();
                    if evidence(&newer) != evidence(&shown) || !Arc::ptr_eq(&newer.config, &shown.config) {
                        checkup.ask();
                    }
                    snapshots.send_modify(|snapshot| snapshot.live = Arc::new(newer));
                }
            },
            turn = checkup.turn() => match turn? {
                Turn::Due => {
                    let (live, wished) = (snapshots.borrow().live.clone(), wishes.borrow().folder.clone());
                    folder.clone_from(&wished);
                    let newest = live.sessions.first().and_then(|newest| newest.cwd.as_ref()).map(PathBuf::from);
                    let wished = if wishes.borrow().session.is_some() { wished } else { newest };
                    checkup.start(move |job, ()| job.step(wished.as_deref(), &live, Timestamp::now().as_millisecond()));
                }
                Turn::Done { output, took, .. } => {
                    checkup.rest((took * REST_PER_WORK).clamp(CHECKUP_REST, TICK));
                    if output.is_some() {
                        snapshots.send_modify(|snapshot| snapshot.checkup = output);
                    }
                }
            },
        }
    }
}
