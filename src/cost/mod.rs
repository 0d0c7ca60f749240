//! What requests cost, in exact money.
//!
//! [`Prices`] prices a single [`Call`]. A [`Ledger`] reads transcripts, counts each request once, and gives a [`Total`].

mod call;
mod finder;
mod ledger;
mod money;
mod price_file;
mod prices;
mod request;
mod sums;
#[cfg(test)]
mod tests;
mod total;

pub(crate) use call::PriceClass;
pub use call::{Call, Tokens};
pub(crate) use finder::RequestFinder;
pub use ledger::Ledger;
pub use money::Money;
pub(crate) use price_file::PriceEntry;
pub use prices::{ModelWindow, Prices};
pub(crate) use request::{Claim, Request};
pub(crate) use sums::{BucketKey, Counts, SLOT, UsageAggregator, UsageBucket};
pub(crate) use total::Pricer;
pub use total::Total;

pub use crate::text::toml_text::TomlError;
