//! Runs a long scan: the workers read one batch after another, while the calling thread saves them.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::batch::ScanOptions;
use super::scanner::{Scanner, Unsaved};
use super::storage::Storage;
use super::store::StoreError;
use super::workers::{self, SharedCore};

/// The range of how much is read for one batch. Large batches are quicker to save.
pub(super) const SMALLEST_STEP_BYTES: u64 = 8 << 20;
const LARGEST_STEP_BYTES: u64 = 192 << 20;
/// With less than this left to read, a commit waits for the rest.
const NEAR_END_BYTES: u64 = 128 << 20;
/// Steps are smaller where they would hold more records than this.
const RECORDS_PER_STEP: u64 = 24_000;
/// Reading waits while more records than this are unsaved, which bounds memory. It is enough to read on during a commit.
const MOST_WAITING_RECORDS: u64 = 80_000;
/// A commit rewrites pages all over the indexes, so batches share one. Transactions get longer as a scan goes on, since
/// the indexes grow. Their changes are held in memory, which limits their length.
const SHORTEST_TRANSACTION: Duration = Duration::from_millis(150);
const LONGEST_TRANSACTION: Duration = Duration::from_millis(600);

/// What was read in one step.
struct Step {
    unsaved: Vec<Unsaved>,
    records: u64,
    /// Whether so little is left to read that a commit can wait for the rest.
    is_near_end: bool,
}

/// Reads and saves all queued files. `progress` is called with the number of bytes left.
pub(super) fn read_while_saving(
    scanner: &mut Scanner,
    storage: &mut Storage,
    options: ScanOptions,
    progress: impl FnMut(u64) + Send,
) -> Result<(), StoreError> {
    let (step_sender, steps) = mpsc::channel();
    let (written_sender, written) = mpsc::channel();
    let core = &SharedCore::default();
    workers::beside(
        || save_all(storage, core, steps, written_sender),
        || read_all(scanner, options, core, progress, step_sender, written),
    )
}

/// Sends steps until all is read, or saving has failed. `written` gives the number of records of each saved step.
fn read_all(
    scanner: &mut Scanner,
    options: ScanOptions,
    core: &SharedCore,
    mut progress: impl FnMut(u64),
    steps: Sender<Step>,
    written: Receiver<u64>,
) {
    let (mut step_bytes, mut waiting_records) = (SMALLEST_STEP_BYTES, 0);
    while let unread @ 1.. = scanner.unread_bytes() {
        progress(unread);
        // Steps shrink towards the end, since nothing is left to do beside the last save.
        scanner.read_some(step_bytes.min(unread / 6).clamp(SMALLEST_STEP_BYTES, LARGEST_STEP_BYTES), options, core);
        let (unsaved, left) = (scanner.take_unsaved(), scanner.unread_bytes());
        let records: u64 = unsaved.iter().map(|folder| folder.batch.records() as u64).sum();
        step_bytes = unread.saturating_sub(left) * RECORDS_PER_STEP / records.max(1);
        if steps.send(Step { unsaved, records, is_near_end: left < step_bytes.min(NEAR_END_BYTES) }).is_err() {
            return;
        }
        waiting_records += records;
        while waiting_records > MOST_WAITING_RECORDS
            && let Ok(records) = written.recv()
        {
            waiting_records -= records;
        }
    }
}

/// Saves all that arrives, until the sender is gone.
fn save_all(
    storage: &mut Storage,
    core: &SharedCore,
    steps: Receiver<Step>,
    written: Sender<u64>,
) -> Result<(), StoreError> {
    let started = Instant::now();
    while let Ok(mut step) = steps.recv() {
        let deadline = Instant::now() + (started.elapsed() / 2).clamp(SHORTEST_TRANSACTION, LONGEST_TRANSACTION);
        loop {
            core.reserve_for(|| storage.write(step.unsaved))?;
            // This fails once reading has ended.
            let _ = written.send(step.records);
            let time_left = if step.is_near_end {
                Some(SHORTEST_TRANSACTION)
            } else {
                deadline.checked_duration_since(Instant::now())
            };
            let Some(next) = time_left.and_then(|time| steps.recv_timeout(time).ok()) else { break };
            step = next;
        }
        storage.commit()?;
    }
    Ok(())
}
