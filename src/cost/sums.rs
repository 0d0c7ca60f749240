//! Adds requests up into buckets. The buckets are as coarse as they can be while every report stays exact, whatever the
//! prices.

use std::ops::AddAssign;
use std::sync::Arc;

use indexmap::IndexMap;

use super::call::{Call, PriceClass, Tokens};
use super::request::Request;
use crate::system::time::{MINUTE, Millis};
use crate::transcript::Thread;

/// The length of a bucket's time slot. In every time zone the day starts on a quarter-hour, and plan limits reset at
/// multiples of ten minutes. Five minutes divides both, so no slot spans either boundary.
pub(crate) const SLOT: Millis = 5 * MINUTE;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BucketKey {
    /// The start of the slot.
    pub time: Millis,
    pub thread: Arc<Thread>,
    pub model: Arc<str>,
    pub requested_model: Option<Arc<str>>,
    pub class: PriceClass,
    /// The largest size at which rates change that every prompt in the bucket is over, or else 0.
    pub prompt_over: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Counts {
    pub requests: u64,
    pub unconfirmed: u64,
    pub web_searches: u64,
    pub tokens: Tokens,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct UsageBucket {
    pub key: BucketKey,
    pub counts: Counts,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.unconfirmed += other.unconfirmed;
        self.web_searches += other.web_searches;
        self.tokens += other.tokens;
    }
}

#[derive(Default)]
pub(crate) struct UsageAggregator {
    buckets: IndexMap<BucketKey, Counts, foldhash::fast::RandomState>,
    unusual_tiers: Vec<u64>,
}

impl UsageAggregator {
    /// Also keeps apart the prompts on each side of these sizes. See `Prices::unusual_tiers`.
    pub fn with_tiers(unusual_tiers: &[u64]) -> Self {
        Self { buckets: IndexMap::default(), unusual_tiers: unusual_tiers.to_vec() }
    }

    pub fn add(&mut self, request: &Request) {
        let time = request.time - request.time.rem_euclid(SLOT);
        for (index, call) in request.calls().enumerate() {
            // A request counts once, under the model that answered.
            let requests = u64::from(index == 0);
            let unconfirmed = if request.is_confirmed { 0 } else { requests };
            let passed_tiers = self.unusual_tiers.iter().copied().filter(|&size| call.tokens.prompt() > size);
            let prompt_over = passed_tiers.fold(call.class.prompt_over(), u64::max);
            let counts = Counts { requests, unconfirmed, web_searches: call.web_searches.into(), tokens: call.tokens };
            let Call { model, requested_model, class, .. } = call;
            let thread = &request.claim.thread;
            // Neighbours mostly share their bucket, and comparing with the last one is quicker than hashing.
            if let Some((last, sum)) = self.buckets.last_mut()
                && (last.time, &last.thread, &last.model, &last.requested_model, &last.class, last.prompt_over)
                    == (time, thread, model, requested_model, class, prompt_over)
            {
                *sum += counts;
                continue;
            }
            let (thread, model, requested_model) = (thread.clone(), model.clone(), requested_model.clone());
            let key = BucketKey { time, thread, model, requested_model, class: *class, prompt_over };
            *self.buckets.entry(key).or_default() += counts;
        }
    }

    pub fn finish(self) -> Vec<UsageBucket> {
        self.buckets.into_iter().map(|(key, counts)| UsageBucket { key, counts }).collect()
    }
}
