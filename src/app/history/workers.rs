//! The threads that read transcripts.

use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// This bounds memory, since each thread may hold a line of 8 MiB in a buffer of twice that size.
const MAX_THREADS: usize = 8;
/// When the process has a memory limit, one thread is started for every this many bytes of the limit.
#[cfg(unix)]
const MEMORY_PER_THREAD: u64 = 96 << 20;

/// The worker that leaves its core to other work. Worker 0 starts first and never waits, so all items get done.
const YIELDING_WORKER: usize = 1;

/// `None` when the system refuses to start threads.
static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(thread_count()).build().ok());

/// A core that the workers use only while it is not reserved. Work that just one thread can do then has a core to
/// itself, and does not end up running alone after the workers have finished.
#[derive(Default)]
pub(super) struct SharedCore {
    is_reserved: Mutex<bool>,
    changed: Condvar,
}

impl SharedCore {
    pub fn reserve_for<R>(&self, work: impl FnOnce() -> R) -> R {
        *lock(&self.is_reserved) = true;
        let result = work();
        *lock(&self.is_reserved) = false;
        self.changed.notify_all();
        result
    }

    /// Like the function `map`. One worker takes no further item while the core is reserved.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        use rayon::prelude::*;

        let Some(pool) = &*POOL else { return items.into_iter().map(work).collect() };
        let waiting = Mutex::new(items.into_iter().enumerate());
        let next = |worker: usize| {
            let mut is_reserved = lock(&self.is_reserved);
            while worker == YIELDING_WORKER && *is_reserved && lock(&waiting).len() > 0 {
                is_reserved = self.changed.wait(is_reserved).unwrap_or_else(PoisonError::into_inner);
            }
            let item = lock(&waiting).next();
            if item.is_none() {
                self.changed.notify_all();
            }
            item
        };
        let (next, work) = (&next, &work);
        let results_of = |worker| std::iter::from_fn(move || next(worker)).map(|(index, item)| (index, work(item)));
        let workers = (0..pool.current_num_threads()).into_par_iter().with_max_len(1);
        let mut results: Vec<_> = pool.install(|| workers.flat_map_iter(results_of).collect());
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The results are in the order of `items`, which is also the order in which the work is started.
pub(crate) fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    SharedCore::default().map(items, work)
}

/// Does `own` on the calling thread, while the other threads do `other`. No core idles while `own` waits for the disk.
///
/// `own` may wait for `other`, but not the reverse. It must not be called from one of the threads.
pub(crate) fn beside<R>(own: impl FnOnce() -> R, other: impl FnOnce() + Send) -> R {
    let Some(pool) = &*POOL else {
        other();
        return own();
    };
    pool.in_place_scope(|scope| {
        scope.spawn(|_| other());
        own()
    })
}

/// Whether `beside` can run its two parts at the same time.
pub(super) fn are_available() -> bool {
    POOL.is_some()
}

fn thread_count() -> usize {
    let requested =
        std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok()).filter(|&count| count > 0);
    let cores = requested.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    cores.min(threads_within_memory_limit()).clamp(1, MAX_THREADS)
}

#[cfg(unix)]
fn threads_within_memory_limit() -> usize {
    use rustix::process::{Resource, getrlimit};

    let limit = [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min();
    limit.map_or(usize::MAX, |limit| (limit / MEMORY_PER_THREAD) as usize)
}

#[cfg(not(unix))]
fn threads_within_memory_limit() -> usize {
    usize::MAX
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_items_are_done_in_order_while_the_core_stays_reserved() {
        let (core, (sender, receiver)) = (SharedCore::default(), std::sync::mpsc::channel());
        let double_all = || sender.send(core.map((0..100).collect(), |number| number * 2)).unwrap();
        let doubled = core.reserve_for(|| beside(|| receiver.recv().unwrap(), double_all));
        assert_eq!(doubled, Vec::from_iter((0..200).step_by(2)));
    }
}
