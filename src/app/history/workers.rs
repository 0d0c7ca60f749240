//! The threads that read transcripts.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Each may hold a line of 8 MiB, in a buffer of twice that.
const MOST_THREADS: usize = 8;
/// Under a cap on memory, a thread is started for each so many bytes of it.
#[cfg(unix)]
const CAP_PER_THREAD: u64 = 96 << 20;

/// `None` when the system refuses to start threads.
static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(threads()).build().ok());

/// The results are in the order of `items`, which is also the order in which they are begun.
pub(super) fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    use rayon::prelude::*;

    let Some(pool) = &*POOL else { return items.into_iter().map(work).collect() };
    let numbered = items.into_iter().enumerate().par_bridge().map(|(index, item)| (index, work(item)));
    let mut results: Vec<_> = pool.install(|| numbered.collect());
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn threads() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok()).filter(|&count| count > 0);
    let cores = asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    cores.min(affordable()).clamp(1, MOST_THREADS)
}

#[cfg(unix)]
fn affordable() -> usize {
    use rustix::process::{Resource, getrlimit};

    let cap = [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min();
    cap.map_or(usize::MAX, |cap| (cap / CAP_PER_THREAD) as usize)
}

#[cfg(not(unix))]
fn affordable() -> usize {
    usize::MAX
}
