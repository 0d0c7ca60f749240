//! One call of a model: what it used, and what decides its rates.

use std::ops::AddAssign;
use std::sync::Arc;

use serde::Serialize;

use crate::transcript::{Counters, Usage};

/// The prompt sizes above which a price table may charge more. The history stores its sums per tier, so this list must
/// not change.
pub(super) const PROMPT_TIERS: [u64; 2] = [100_000, 200_000];

/// Tokens, by the five rates that they are charged at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Tokens {
    /// Input that was neither read from the cache nor written to it.
    #[serde(rename = "input_tokens")]
    pub input: u64,
    /// Output, thinking included.
    #[serde(rename = "output_tokens")]
    pub output: u64,
    /// Written to the cache for five minutes.
    #[serde(rename = "cache_write_5m_tokens")]
    pub cache_write_5m: u64,
    /// Written to the cache for an hour.
    #[serde(rename = "cache_write_1h_tokens")]
    pub cache_write_1h: u64,
    /// Read from the cache.
    #[serde(rename = "cache_read_tokens")]
    pub cache_read: u64,
}

impl Tokens {
    /// Input and output, with nothing cached.
    pub fn new(input: u64, output: u64) -> Self {
        Self { input, output, ..Self::default() }
    }

    /// Adds writes to the cache, for five minutes and for an hour.
    #[must_use]
    pub fn with_cache_writes(self, cache_write_5m: u64, cache_write_1h: u64) -> Self {
        Self { cache_write_5m, cache_write_1h, ..self }
    }

    /// Adds reads from the cache.
    #[must_use]
    pub fn with_cache_reads(self, cache_read: u64) -> Self {
        Self { cache_read, ..self }
    }

    /// All that the model read: input, cache writes and cache reads.
    pub fn prompt(&self) -> u64 {
        Self { output: 0, ..*self }.all()
    }

    pub(crate) fn all(&self) -> u64 {
        self.counts().into_iter().fold(0, u64::saturating_add)
    }

    /// The five counts, in the order of the fields.
    pub(crate) fn counts(&self) -> [u64; 5] {
        [self.input, self.output, self.cache_write_5m, self.cache_write_1h, self.cache_read]
    }

    pub(crate) fn from_counts([input, output, cache_write_5m, cache_write_1h, cache_read]: [u64; 5]) -> Self {
        Self { input, output, cache_write_5m, cache_write_1h, cache_read }
    }

    pub(super) fn of(usage: &Counters) -> Self {
        let long_lived = usage.cache_write_1h.min(usage.written());
        Self::from_counts([usage.input, usage.output, usage.written() - long_lived, long_lived, usage.cache_read])
    }
}

impl From<&Usage<'_>> for Tokens {
    fn from(usage: &Usage) -> Self {
        Self::of(&usage.counters)
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        let (own, other) = (self.counts(), other.counts());
        *self = Self::from_counts(std::array::from_fn(|index| own[index].saturating_add(other[index])));
    }
}

/// Flags for everything that affects a call's rates, other than its model and date. The bits are stored in
/// `history.db`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PriceClass(pub u8);

impl PriceClass {
    pub const FAST: Self = Self(1);
    pub const US: Self = Self(2);
    pub const BATCH: Self = Self(4);
    /// A refusal that is not billed.
    pub const FREE: Self = Self(8);
    const OVER_TIER: [Self; 2] = [Self(16), Self(32)];

    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    pub fn with(self, flag: Self, condition: bool) -> Self {
        if condition { Self(self.0 | flag.0) } else { self }
    }

    /// The largest of `PROMPT_TIERS` that the prompt is over, or else 0.
    pub fn prompt_over(self) -> u64 {
        PROMPT_TIERS.into_iter().zip(Self::OVER_TIER).rfind(|(_, flag)| self.has(*flag)).map_or(0, |(size, _)| size)
    }
}

/// One call of one model. A request is usually one call, but an advisor or a fallback adds more.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Call {
    /// The model that answered.
    pub(crate) model: Arc<str>,
    /// The model that Claude Code asked for, if it is spelt differently.
    pub(crate) requested_model: Option<Arc<str>>,
    pub(crate) tokens: Tokens,
    pub(crate) web_searches: u32,
    pub(crate) class: PriceClass,
}

impl Call {
    /// A call at the standard speed and tier. `model` may be spelt as the API, Bedrock, Vertex or a gateway does.
    pub fn new(model: impl Into<Arc<str>>, tokens: Tokens) -> Self {
        let tiers = PROMPT_TIERS.into_iter().zip(PriceClass::OVER_TIER);
        let class = tiers.fold(PriceClass::default(), |class, (size, flag)| class.with(flag, tokens.prompt() > size));
        Self { model: model.into(), requested_model: None, tokens, web_searches: 0, class }
    }

    /// In fast mode.
    #[must_use]
    pub fn fast(self) -> Self {
        self.marked(PriceClass::FAST, true)
    }

    /// With inference kept in the United States.
    #[must_use]
    pub fn in_us(self) -> Self {
        self.marked(PriceClass::US, true)
    }

    /// On the batch tier.
    #[must_use]
    pub fn batch(self) -> Self {
        self.marked(PriceClass::BATCH, true)
    }

    /// With web searches, which have a fee each.
    #[must_use]
    pub fn with_web_searches(self, web_searches: u32) -> Self {
        Self { web_searches, ..self }
    }

    pub(super) fn marked(self, flag: PriceClass, condition: bool) -> Self {
        Self { class: self.class.with(flag, condition), ..self }
    }
}
