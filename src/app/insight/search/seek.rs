//! Finds the next or the previous match in one thread, however far away it is.

use std::sync::Arc;

use super::hit::Hit;
use super::query::Query;
use super::scan::Scanned;
use crate::app::insight::conversation::ThreadFile;
use crate::app::insight::request::{PageRequest, RequestSources, StepResult};

/// Most matches are near, so the first step is short. Each further one is twice as long, up to the second figure.
const FIRST_STEP_BYTES: u64 = 256 << 10;
const LONGEST_STEP_BYTES: u64 = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Earlier,
    Later,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SeekRequest {
    pub source: ThreadFile,
    pub query: Query,
    pub direction: Direction,
    /// Later lines start at or after this offset, and earlier ones before it.
    pub from: u64,
    /// The offsets of lines whose matches are already in view.
    pub except: Vec<u64>,
    /// How many matches to go on. It is more than one when a key is pressed again before the answer has come.
    pub count: usize,
    /// Tells this request from an equal one that was answered when the file was shorter.
    pub number: u64,
}

#[derive(Default)]
pub(crate) struct SeekProgress {
    searched_bytes: u64,
    hits: Vec<Hit>,
}

impl PageRequest for SeekRequest {
    /// `None` while it is searching, and then the match if there is one.
    type Response = Option<Option<Hit>>;
    type Saved = SeekProgress;

    fn step(&self, progress: &mut SeekProgress, sources: RequestSources) -> StepResult<Self::Response> {
        let Some(file) = self.source.file(sources.tracker) else { return StepResult::Complete(Some(None)) };
        let from = self.from.min(file.size);
        let length = if self.direction == Direction::Later { file.size - from } else { from };
        if progress.hits.len() < self.count && progress.searched_bytes < length {
            let near = progress.searched_bytes;
            let far = length.min(near + near.clamp(FIRST_STEP_BYTES, LONGEST_STEP_BYTES));
            let span =
                if self.direction == Direction::Later { from + near..from + far } else { from - far..from - near };
            let mut hits = Scanned::of_span(&Arc::new(file), &span, &self.query).hits;
            hits.retain(|hit| hit.thread.agent == self.source.thread.agent && !self.except.contains(&hit.line.start));
            hits.dedup_by_key(|hit| hit.line.start);
            if self.direction == Direction::Earlier {
                hits.reverse();
            }
            progress.hits.extend(hits);
            progress.searched_bytes = far;
            return StepResult::Partial(None);
        }
        StepResult::Complete(Some(progress.hits.get(self.count - 1).or(progress.hits.last()).cloned()))
    }
}
