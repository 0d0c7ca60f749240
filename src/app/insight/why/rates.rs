//! What one request was charged for each kind of token.

use crate::cost::request::Request;
use crate::cost::sums::{BucketKey, Counts, UsageBucket};
use crate::cost::total::Pricer;
use crate::cost::{Call, Money, Tokens, Total};

const MILLION: u64 = 1_000_000;

/// The rates are in picodollars for each token, and the charges in picodollars.
pub(super) struct RequestCharges {
    pub total: Money,
    /// Whether the model that answered has a price.
    pub is_priced: bool,
    /// These three are of the call that answered.
    pub prompt: f64,
    pub output: f64,
    pub search_fees: f64,
    pub read_rate: f64,
    pub output_rate: f64,
    /// The average over what it wrote.
    pub write_rate: f64,
    /// Advisors, and calls that the server made before the one that answered.
    pub further_calls: f64,
}

pub(super) fn picodollars(amount: Money) -> f64 {
    amount.picodollars() as f64
}

pub(super) fn money(picodollars: f64) -> Money {
    Money::from_picodollars(picodollars.round() as u128)
}

impl RequestCharges {
    pub fn of(request: &Request, pricer: &mut Pricer) -> Self {
        let mut price = |call: &Call, tokens: Tokens, web_searches: u32| {
            let key = BucketKey {
                time: request.time,
                thread: request.claim.thread.clone(),
                model: call.model.clone(),
                requested_model: call.requested_model.clone(),
                class: call.class,
                prompt_over: call.tokens.prompt().saturating_sub(1),
            };
            let counts = Counts { tokens, web_searches: web_searches.into(), ..Counts::default() };
            let mut total = Total::default();
            pricer.add(&mut total, &UsageBucket { key, counts });
            total
        };
        let call = &request.call;
        let answer = price(call, call.tokens, call.web_searches);
        let [_, output_per_million, .., reads_per_million] =
            price(call, Tokens::new(0, MILLION).with_cache_reads(MILLION), 0).charges;
        let further: Money = request.calls().skip(1).map(|call| price(call, call.tokens, call.web_searches).cost).sum();
        let [input, output, short_writes, long_writes, reads] = answer.charges.map(picodollars);
        let written = call.tokens.cache_write_5m + call.tokens.cache_write_1h;
        Self {
            total: answer.cost + further,
            is_priced: answer.is_complete(),
            prompt: input + short_writes + long_writes + reads,
            output,
            search_fees: picodollars(answer.cost.saturating_sub(answer.charges.into_iter().sum())),
            read_rate: picodollars(reads_per_million) / MILLION as f64,
            output_rate: picodollars(output_per_million) / MILLION as f64,
            write_rate: (short_writes + long_writes) / written.max(1) as f64,
            further_calls: picodollars(further),
        }
    }
}
