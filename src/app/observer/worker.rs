//! Runs one job at a time off the runtime, and gathers what is asked of it meanwhile into one further run.

use std::time::Duration;

use tokio::task::{JoinError, JoinHandle};
use tokio::time::Instant;

pub(super) struct Slot<Job, Chores, Output> {
    idle: Option<Job>,
    running: Option<JoinHandle<(Job, Output, Duration)>>,
    chores: Option<Chores>,
    not_before: Instant,
}

pub(super) enum Turn<'a, Job, Output> {
    /// The job is idle, has chores, and has rested: time to `start` it.
    Due,
    Done {
        job: &'a Job,
        output: Output,
        took: Duration,
    },
}

impl<Job: Send + 'static, Chores: Default + Send + 'static, Output: Send + 'static> Slot<Job, Chores, Output> {
    pub fn new(job: Job) -> Self {
        Self { idle: Some(job), running: None, chores: None, not_before: Instant::now() }
    }

    /// Asks for a run, and gives its chores to add to.
    pub fn ask(&mut self) -> &mut Chores {
        self.chores.get_or_insert_default()
    }

    pub fn rest(&mut self, pause: Duration) {
        self.not_before = Instant::now() + pause;
    }

    pub fn idle(&self) -> Option<&Job> {
        self.idle.as_ref()
    }

    pub fn start(&mut self, work: impl FnOnce(&mut Job, Chores) -> Output + Send + 'static) {
        let Some(mut job) = self.idle.take() else { return };
        let chores = self.chores.take().unwrap_or_default();
        self.running = Some(tokio::task::spawn_blocking(move || {
            let started = Instant::now();
            let output = work(&mut job, chores);
            (job, output, started.elapsed())
        }));
    }

    /// Safe to cancel.
    pub async fn turn(&mut self) -> Result<Turn<'_, Job, Output>, JoinError> {
        if let Some(running) = &mut self.running {
            let (job, output, took) = running.await?;
            self.running = None;
            return Ok(Turn::Done { job: self.idle.insert(job), output, took });
        }
        if self.chores.is_none() {
            std::future::pending::<()>().await;
        }
        // A timer would round even no wait up to the next millisecond.
        if self.not_before > Instant::now() {
            tokio::time::sleep_until(self.not_before).await;
        }
        Ok(Turn::Due)
    }
}
