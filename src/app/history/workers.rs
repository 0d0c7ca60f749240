//! The threads that read transcripts.

use std::sync::{LazyLock, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// This bounds memory, since each thread may hold a line of 8 MiB in a buffer of twice that size.
const MAX_THREADS: usize = 8;
/// When the process has a memory limit, one thread is started for every this many bytes of the limit.
#[cfg(unix)]
const MEMORY_PER_THREAD: u64 = 96 << 20;

/// `None` when the system refuses to start threads.
static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(thread_count()).build().ok());

#[derive(Clone, Copy)]
pub(super) enum Cores {
    /// The work is done on the calling thread.
    One,
    AllButOne,
    All,
}

/// The results are in the order of `items`, which is also the order in which the work is started.
pub(crate) fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    map_on(Cores::All, items, work)
}

/// Like `map`, on only so many cores.
pub(super) fn map_on<T: Send, R: Send>(cores: Cores, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    use rayon::prelude::*;

    let threads = match cores {
        Cores::One => 1,
        Cores::AllButOne => POOL.as_ref().map_or(1, |pool| pool.current_num_threads() - 1),
        Cores::All => POOL.as_ref().map_or(1, ThreadPool::current_num_threads),
    };
    let Some(pool) = (threads > 1).then(|| POOL.as_ref()).flatten() else {
        return items.into_iter().map(work).collect();
    };
    let waiting = Mutex::new(items.into_iter().enumerate());
    let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
    let take_turns = |_| std::iter::from_fn(next).map(|(index, item)| (index, work(item)));
    let mut results: Vec<_> =
        pool.install(|| (0..threads).into_par_iter().with_max_len(1).flat_map_iter(take_turns).collect());
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Does `own` on the calling thread, while the other threads do `other`. No core idles while `own` waits for the disk.
///
/// `own` may wait for `other`, but not the reverse. It must not be called from one of the threads.
pub(super) fn beside<R>(own: impl FnOnce() -> R, other: impl FnOnce() + Send) -> R {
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
