//! Applies prices to summed usage.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::call::{PriceClass, Tokens};
use super::model_prices::ModelPrices;
use super::money::Money;
use super::prices::Prices;
use super::sums::{BucketKey, UsageBucket};

/// What some requests used and cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Total {
    /// Requests, each counted once.
    pub requests: u64,
    /// All tokens, those of unpriced models too.
    #[serde(flatten)]
    pub tokens: Tokens,
    /// The list price of what could be priced.
    #[serde(rename = "cost_usd")]
    pub cost: Money,
    /// Models that the price table lacks. If there are any, `cost` is too low.
    pub unpriced_models: BTreeSet<String>,
    /// Requests whose reply never ended in the transcript, so that their output may be undercounted.
    pub unconfirmed_requests: u64,
    /// Requests in fast mode on a model with no known fast rate, which were priced as standard.
    pub unpriced_fast_requests: u64,
    /// Web searches that the usage recorded. Their fees are in `cost`.
    pub web_searches: u64,
    /// What the same requests would have cost with no cache.
    #[serde(rename = "cost_without_cache_usd")]
    pub cost_without_cache: Money,
    /// The part of `cost` that each kind of token accounts for, in the order of `Tokens::counts`.
    #[serde(skip)]
    pub(crate) charges: [Money; 5],
}

impl Total {
    /// Whether every model had a price.
    pub fn is_complete(&self) -> bool {
        self.unpriced_models.is_empty()
    }
}

/// Prices usage, and looks up each spelling of a model only once.
pub(crate) struct Pricer<'a> {
    prices: &'a Prices,
    models: IndexMap<AnsweredAndRequested, Option<&'a ModelPrices>, foldhash::fast::RandomState>,
    /// The position in `models` of the one that was last looked up. Neighbouring buckets mostly share it.
    latest: usize,
}

type AnsweredAndRequested = (Arc<str>, Option<Arc<str>>);

impl<'a> Pricer<'a> {
    pub fn new(prices: &'a Prices) -> Self {
        Self { prices, models: IndexMap::default(), latest: 0 }
    }

    pub fn total<'s>(&mut self, sums: impl IntoIterator<Item = &'s UsageBucket>) -> Total {
        let mut total = Total::default();
        for sum in sums {
            self.add(&mut total, sum);
        }
        total
    }

    fn model(&mut self, key: &BucketKey) -> Option<&'a ModelPrices> {
        if let Some(((answered, requested), prices)) = self.models.get_index(self.latest)
            && (answered, requested) == (&key.model, &key.requested_model)
        {
            return *prices;
        }
        let known = self.models.entry((key.model.clone(), key.requested_model.clone()));
        self.latest = known.index();
        *known.or_insert_with(|| self.prices.model(&key.model, key.requested_model.as_deref()))
    }

    pub fn add(&mut self, total: &mut Total, UsageBucket { key, counts }: &UsageBucket) {
        let fees = self.prices.search_fees(counts.web_searches);
        total.requests += counts.requests;
        total.unconfirmed_requests += counts.unconfirmed;
        total.web_searches += counts.web_searches;
        total.tokens += counts.tokens;
        total.cost += fees;
        total.cost_without_cache += fees;

        let Some(model) = self.model(key) else {
            if !key.class.has(PriceClass::FREE) {
                total.unpriced_models.insert(key.model.to_string());
            }
            return;
        };
        if key.class.has(PriceClass::FAST) && !model.has_fast_rate() {
            total.unpriced_fast_requests += counts.requests;
        }
        for (sum, charge) in
            total.charges.iter_mut().zip(model.charges(key.class, key.prompt_over, &counts.tokens, key.time))
        {
            *sum += charge;
            total.cost += charge;
        }
        let uncached = Tokens::new(counts.tokens.prompt(), counts.tokens.output);
        total.cost_without_cache += model.charges(key.class, key.prompt_over, &uncached, key.time).into_iter().sum();
    }
}
