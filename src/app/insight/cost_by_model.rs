//! What a session spent on each model.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::request::{PageRequest, RequestSources, StepResult};
use crate::cost::Total;
use crate::cost::total::Pricer;

#[derive(Clone, PartialEq)]
pub(crate) struct CostByModelRequest {
    pub session: String,
}

impl PageRequest for CostByModelRequest {
    /// Each model's short name and its total, the most expensive first.
    type Response = Vec<(String, Total)>;
    type Saved = ();

    fn step(&self, (): &mut (), sources: RequestSources) -> StepResult<Self::Response> {
        let mut pricer = Pricer::new(sources.prices);
        let mut models = BTreeMap::<String, Total>::new();
        if let Some(session) = sources.sessions.iter().find(|session| session.id == self.session) {
            for bucket in &session.history.sums {
                let name = sources.prices.display_name(&bucket.key.model);
                pricer.add(models.entry(name.trim_start_matches("claude-").to_owned()).or_default(), bucket);
            }
        }
        let mut models = Vec::from_iter(models);
        models.sort_by_key(|(_, total)| Reverse(total.cost));
        StepResult::Complete(models)
    }
}
