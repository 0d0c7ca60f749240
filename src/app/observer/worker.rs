//! Runs a job off the async runtime, one run at a time. Work that is requested during a run is combined into one more
//! run.

use std::time::Duration;

use tokio::task::{JoinError, JoinHandle};
use tokio::time::Instant;

pub(super) struct Worker<Job, Work, Output> {
    idle: Option<Job>,
    running: Option<JoinHandle<(Job, Output, Duration)>>,
    work: Option<Work>,
    not_before: Instant,
}

pub(super) enum WorkerEvent<Output> {
    /// The job is idle, has work, and has rested. The caller should `start` it.
    Due,
    Done {
        output: Output,
        took: Duration,
    },
}

impl<Job: Send + 'static, Work: Default + Send + 'static, Output: Send + 'static> Worker<Job, Work, Output> {
    pub fn new(job: Job) -> Self {
        Self { idle: Some(job), running: None, work: None, not_before: Instant::now() }
    }

    /// Asks for a run, and returns its pending work so that the caller can add to it.
    pub fn ask(&mut self) -> &mut Work {
        self.work.get_or_insert_default()
    }

    /// Asks for a run, and cancels any pause that `rest` has set.
    pub fn ask_at_once(&mut self) {
        self.ask();
        self.rest(Duration::ZERO);
    }

    /// The next run starts no sooner than `pause` from now.
    pub fn rest(&mut self, pause: Duration) {
        self.not_before = Instant::now() + pause;
    }

    /// Returns the job, unless it is running.
    pub fn idle(&self) -> Option<&Job> {
        self.idle.as_ref()
    }

    pub fn start(&mut self, step: impl FnOnce(&mut Job, Work) -> Output + Send + 'static) {
        let Some(mut job) = self.idle.take() else { return };
        let work = self.work.take().unwrap_or_default();
        self.running = Some(tokio::task::spawn_blocking(move || {
            let started = Instant::now();
            let output = step(&mut job, work);
            (job, output, started.elapsed())
        }));
    }

    /// Waits until the job is due or done. It is safe to cancel.
    pub async fn next_event(&mut self) -> Result<WorkerEvent<Output>, JoinError> {
        if let Some(running) = &mut self.running {
            let (job, output, took) = running.await?;
            self.running = None;
            self.idle = Some(job);
            return Ok(WorkerEvent::Done { output, took });
        }
        if self.work.is_none() {
            std::future::pending::<()>().await;
        }
        // Skip the timer if no wait is needed, since it would round even a zero wait up to the next millisecond.
        if self.not_before > Instant::now() {
            tokio::time::sleep_until(self.not_before).await;
        }
        Ok(WorkerEvent::Due)
    }
}
