//! The whole text of one entry of the feed.

use std::sync::Arc;

use super::request::{PageRequest, RequestSources, StepResult};
use crate::app::insight::sections::{Section, read_in_full};
use crate::app::live::FeedEntry;

#[derive(Clone, PartialEq)]
pub(crate) struct FullEntryRequest(pub Arc<FeedEntry>);

impl PageRequest for FullEntryRequest {
    type Response = Arc<[Section]>;
    /// The entry as it was last read. A tool call is read again when its result arrives.
    type Saved = Option<(Arc<FeedEntry>, Arc<[Section]>)>;

    fn step(&self, saved: &mut Self::Saved, sources: RequestSources) -> StepResult<Self::Response> {
        saved.take_if(|(entry, _)| *entry != self.0);
        let read = || (self.0.clone(), read_in_full(&self.0, sources.tracker.secrets()).into());
        let (_, sections) = saved.get_or_insert_with(read);
        StepResult::Complete(sections.clone())
    }

    fn continues(&self, earlier: &Self) -> bool {
        self.0.id == earlier.0.id
    }
}
