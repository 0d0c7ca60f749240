//! Picks the requests of a transcript that history counts for its session.
//!
//! A transcript also holds requests that are not its own: a fork copies them, and `forget` drops them. History has no
//! list of requests at hand, but it has their number and cost for each thread and five minutes. Copies come before a
//! thread's own requests, so taking the latest until those run out finds the right ones.

use std::ops::Range;

use foldhash::HashMap;

use crate::cost::Money;
use crate::cost::request::Request;
use crate::cost::sums::{SLOT, UsageBucket};
use crate::cost::total::Pricer;
use crate::system::time::Millis;

/// Pricing requests one by one rounds differently from pricing their sum.
const ROUNDING: Money = Money::from_picodollars(1000);

#[derive(Default)]
struct Allowance {
    requests: u64,
    cost: Money,
}

pub(super) struct Budget<'a> {
    session: &'a str,
    /// By agent id and the start of the slot.
    allowances: HashMap<(Option<&'a str>, Millis), Allowance>,
    pub total: Money,
}

impl<'a> Budget<'a> {
    pub fn new(session: &'a str, sums: &'a [UsageBucket], period: &Range<Millis>, pricer: &mut Pricer) -> Self {
        let mut budget = Self { session, allowances: HashMap::default(), total: Money::ZERO };
        for sum in sums.iter().filter(|sum| period.contains(&sum.key.time)) {
            let cost = pricer.total([sum]).cost;
            let allowance = budget.allowances.entry((sum.key.thread.agent.as_deref(), sum.key.time)).or_default();
            allowance.requests += sum.counts.requests;
            allowance.cost += cost;
            budget.total += cost;
        }
        budget
    }

    fn key_of(request: &'a Request) -> (Option<&'a str>, Millis) {
        (request.claim.thread.agent.as_deref(), request.time - request.time.rem_euclid(SLOT))
    }

    /// Whether `take` can succeed for this request, which is quicker to tell than its cost.
    pub fn has_room_for(&self, request: &'a Request) -> bool {
        request.claim.thread.session == self.session
            && self.allowances.get(&Self::key_of(request)).is_some_and(|allowance| allowance.requests > 0)
    }

    /// Returns the cost to count for the request, unless history does not count it here.
    pub fn take(&mut self, request: &'a Request, cost: Money) -> Option<Money> {
        let allowance = self.allowances.get_mut(&Self::key_of(request)).filter(|it| cost <= it.cost + ROUNDING)?;
        allowance.requests = allowance.requests.checked_sub(1)?;
        let is_the_rest = allowance.cost <= cost + ROUNDING;
        let cost = if is_the_rest { allowance.cost } else { cost };
        allowance.cost = allowance.cost.saturating_sub(cost);
        Some(cost)
    }
}
