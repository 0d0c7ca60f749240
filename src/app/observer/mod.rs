//! Watches the files, owns all state, and publishes snapshots.
//!
//! One loop waits for file events and for the clock. It tells three jobs what may have changed, and passes on what
//! they find. Each job runs on a thread of its own: history, live sessions, and the health of the configuration.

mod health_job;
mod history_job;
mod inputs;
mod live_job;
mod snapshot;
mod watch_loop;
mod watches;
mod worker;

use std::sync::Arc;

use health_job::HealthJob;
pub(crate) use history_job::HistoryUpdate;
use history_job::{HistoryJob, HistoryWork};
pub(crate) use inputs::ObserverInputs;
use live_job::{LiveJob, LiveWork};
pub(crate) use snapshot::{LiveSnapshot, Snapshot, ViewRequest};
pub(crate) use watch_loop::{Consumer, observe};

use crate::system::time::Millis;

/// Reads everything once, without watching. `choose` is shown the sessions, and says what else to read.
pub(crate) fn look_once(
    inputs: ObserverInputs,
    now: Millis,
    choose: impl FnOnce(&Snapshot) -> ViewRequest,
) -> Snapshot {
    let mut snapshot = inputs.empty_snapshot();
    let inputs = Arc::new(inputs);
    let update = HistoryJob::new(inputs.clone(), None).step(HistoryWork { read_all: true, ..Default::default() });

    let mut live = LiveJob::new(inputs.clone());
    let work = LiveWork { check_processes: true, history_updates: Vec::from_iter(update), ..Default::default() };
    if let Some(first) = live.step(work, &ViewRequest::default(), now) {
        snapshot.live = Arc::new(first);
    }
    let request = choose(&snapshot);
    while let Some(newer) = live.step(LiveWork::default(), &request, now) {
        snapshot.live = Arc::new(newer);
    }
    snapshot.health = HealthJob::new(inputs, None).step(request.folder.as_deref(), &snapshot.live, now);
    snapshot
}
