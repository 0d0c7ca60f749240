//! Runs a long scan: the workers read one batch after another, while the calling thread saves them.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::batch::ScanOptions;
use super::scanner::{Scanner, Unsaved};
use super::storage::Storage;
use super::store::StoreError;
use super::workers::{self, Cores};

/// The range of how much is read for one batch.
pub(super) const SMALLEST_STEP_BYTES: u64 = 8 << 20;
const LARGEST_STEP_BYTES: u64 = 48 << 20;
/// Steps are smaller where they would hold more records than this.
const RECORDS_PER_STEP: u64 = 16_000;
/// Reading waits while more records than this are unsaved, which bounds memory. It is enough to read on during a commit.
const MOST_WAITING_RECORDS: u64 = 64_000;
/// With more unsaved batches than this, saving has fallen behind.
const USUAL_WAITING_BATCHES: usize = 2;
/// A commit rewrites pages all over the indexes, so batches share one. Transactions get longer as a scan goes on, since
/// the indexes grow. Their changes are held in memory, which limits their length.
const SHORTEST_TRANSACTION: Duration = Duration::from_millis(150);
const LONGEST_TRANSACTION: Duration = Duration::from_millis(600);

/// Reads and saves all queued files. `progress` is called with the number of bytes left.
pub(super) fn read_while_saving(
    scanner: &mut Scanner,
    storage: &mut Storage,
    options: ScanOptions,
    progress: impl FnMut(u64) + Send,
) -> Result<(), StoreError> {
    let (batch_sender, batches) = mpsc::channel();
    let (receipt_sender, receipts) = mpsc::channel();
    workers::beside(
        || save_all(storage, batches, receipt_sender),
        || read_all(scanner, options, progress, batch_sender, receipts),
    )
}

/// Sends batches until all is read, or saving has failed. A receipt comes back for each batch that was written.
fn read_all(
    scanner: &mut Scanner,
    options: ScanOptions,
    mut progress: impl FnMut(u64),
    batches: Sender<Vec<Unsaved>>,
    receipts: Receiver<()>,
) {
    // The number of records in each batch that has no receipt yet.
    let mut waiting = VecDeque::new();
    let mut step_bytes = SMALLEST_STEP_BYTES;
    while let unread @ 1.. = scanner.unread_bytes() {
        progress(unread);
        // Only one thread can save, so it gets a core of its own as soon as it holds the rest up.
        let cores = if waiting.len() > USUAL_WAITING_BATCHES { Cores::AllButOne } else { Cores::All };
        // Steps shrink towards the end, since nothing is left to do beside the last save.
        scanner.read_some(step_bytes.min(unread / 3).clamp(SMALLEST_STEP_BYTES, LARGEST_STEP_BYTES), options, cores);
        let unsaved = scanner.take_unsaved();
        let records: u64 = unsaved.iter().map(|folder| folder.batch.records() as u64).sum();
        step_bytes = unread.saturating_sub(scanner.unread_bytes()) * RECORDS_PER_STEP / records.max(1);
        waiting.push_back(records);
        if batches.send(unsaved).is_err() {
            return;
        }
        while receipts.try_recv().is_ok()
            || (waiting.iter().sum::<u64>() > MOST_WAITING_RECORDS && receipts.recv().is_ok())
        {
            waiting.pop_front();
        }
    }
}

/// Saves all that arrives, until the sender is gone.
fn save_all(storage: &mut Storage, batches: Receiver<Vec<Unsaved>>, receipts: Sender<()>) -> Result<(), StoreError> {
    let started = Instant::now();
    for first in &batches {
        let deadline = Instant::now() + (started.elapsed() / 2).clamp(SHORTEST_TRANSACTION, LONGEST_TRANSACTION);
        let next_in_time = || batches.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok();
        for unsaved in std::iter::once(first).chain(std::iter::from_fn(next_in_time)) {
            storage.write(unsaved)?;
            // Nobody waits for the receipts of the last batches.
            let _ = receipts.send(());
        }
        storage.commit()?;
    }
    Ok(())
}
