//! What each session spent in one day.

use std::cmp::Reverse;
use std::ops::Range;

use super::request::{PageRequest, RequestSources, StepResult};
use crate::cost::Total;
use crate::cost::total::Pricer;
use crate::system::time::Millis;

#[derive(Clone, PartialEq)]
pub(crate) struct DayRequest {
    pub times: Range<Millis>,
}

impl PageRequest for DayRequest {
    /// The id and the total of each session that made a request, the dearest first.
    type Response = Vec<(String, Total)>;
    type Saved = ();

    fn step(&self, (): &mut (), sources: RequestSources) -> StepResult<Self::Response> {
        let mut pricer = Pricer::new(sources.prices);
        let mut totals = Vec::new();
        for session in sources.sessions {
            let total = pricer.total(session.history.sums.iter().filter(|sum| self.times.contains(&sum.key.time)));
            totals.extend((total.requests > 0).then(|| (session.id.clone(), total)));
        }
        totals.sort_by_key(|(_, total)| Reverse(total.cost));
        StepResult::Complete(totals)
    }
}
