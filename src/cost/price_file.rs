//! A model's prices as they are written in TOML: in the built-in table, and in a user's.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::call::PROMPT_TIERS;
use crate::system::time::Millis;

/// A number with six decimal places, stored in millionths. For a price in dollars per million tokens, the stored value
/// is picodollars per token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Millionths(pub u64);

impl Millionths {
    pub const ONE: Self = Self(1_000_000);

    pub fn from_number(number: f64) -> Self {
        Self((number * 1e6).round() as u64)
    }

    pub fn of(self, amount: u128) -> u128 {
        amount.saturating_mul(self.0.into()) / u128::from(Self::ONE.0)
    }
}

impl<'de> Deserialize<'de> for Millionths {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match f64::deserialize(deserializer) {
            Ok(number @ 0.0..=1e6) => Ok(Self::from_number(number)),
            _ => Err(D::Error::custom("expected a number from 0 to 1000000, without quotes")),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TokenCount(pub u64);

impl<'de> Deserialize<'de> for TokenCount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let count = u64::deserialize(deserializer).map(Self);
        count.map_err(|_| D::Error::custom("expected a whole number of tokens, such as 200_000"))
    }
}

/// The start of a day in UTC.
#[derive(Clone, Copy, Debug)]
pub(super) struct Day(pub Millis);

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let start = Date::deserialize(deserializer).ok().and_then(|date| date.to_zoned_datetime(TimeZone::UTC).ok());
        let start = start.ok_or_else(|| D::Error::custom(r#"expected a date in quotes, such as "2026-03-13""#))?;
        Ok(Self(start.timestamp().as_millisecond()))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of prices, such as { input = 3, output = 15 }")]
pub(crate) struct PriceEntry {
    pub(super) input: Option<Millionths>,
    pub(super) output: Option<Millionths>,
    pub(super) cache_write_5m: Option<Millionths>,
    pub(super) cache_write_1h: Option<Millionths>,
    pub(super) cache_read: Option<Millionths>,
    pub(super) context: Option<TokenCount>,
    pub(super) compact_window: Option<TokenCount>,
    pub(super) fast: Option<Millionths>,
    pub(super) us: Option<Millionths>,
    pub(super) long_prompt: Option<LongPrompt>,
    pub(super) earlier: Option<Earlier>,
}

/// A surcharge on the whole of a call with a long prompt.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, such as { over = 200_000, factor = 2 }")]
pub(super) struct LongPrompt {
    #[serde(deserialize_with = "prompt_tier")]
    pub over: u64,
    pub factor: Millionths,
    pub output_factor: Option<Millionths>,
    pub before: Option<Day>,
}

/// Rates that applied until they were changed.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"a table, such as { before = "2026-03-13", input = 3 }"#)]
pub(super) struct Earlier {
    pub before: Day,
    input: Option<Millionths>,
    output: Option<Millionths>,
    cache_write_5m: Option<Millionths>,
    cache_write_1h: Option<Millionths>,
    cache_read: Option<Millionths>,
}

impl PriceEntry {
    /// In the order of `Tokens::counts`.
    pub(super) fn rates(&self) -> [Option<Millionths>; 5] {
        [self.input, self.output, self.cache_write_5m, self.cache_write_1h, self.cache_read]
    }
}

impl Earlier {
    pub fn rates(&self) -> [Option<Millionths>; 5] {
        [self.input, self.output, self.cache_write_5m, self.cache_write_1h, self.cache_read]
    }
}

fn prompt_tier<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let [lower, upper] = PROMPT_TIERS;
    let size = u64::deserialize(deserializer).ok().filter(|size| PROMPT_TIERS.contains(size));
    size.ok_or_else(|| D::Error::custom(format!("expected {lower} or {upper}")))
}
