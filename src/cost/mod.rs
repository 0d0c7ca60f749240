//! What requests cost, in exact money.
//!
//! [`Prices`] prices a single [`Call`]. A [`Ledger`] reads transcripts, counts each request once, and gives a [`Total`].

pub(crate) mod call;
pub(crate) mod finder;
mod ledger;
mod money;
pub(crate) mod price_file;
mod prices;
pub(crate) mod request;
pub(crate) mod sums;
#[cfg(test)]
mod tests;
pub(crate) mod total;

pub use call::{Call, Tokens};
pub use ledger::Ledger;
pub use money::Money;
pub use prices::{ModelWindow, Prices};
pub use total::Total;

pub use crate::text::toml_text::TomlError;
