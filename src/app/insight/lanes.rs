//! The latest lines of each subagent of the followed sessions.

use foldhash::HashMap;

use super::request::{PageRequest, RequestSources, StepResult};
use crate::app::live::Lanes;

#[derive(Clone, PartialEq)]
pub(crate) struct LanesRequest;

impl PageRequest for LanesRequest {
    /// The key is the session's id.
    type Response = HashMap<String, Lanes>;
    type Saved = ();

    fn step(&self, (): &mut (), sources: RequestSources) -> StepResult<Self::Response> {
        StepResult::Complete(sources.tracker.lanes())
    }
}
