//! What requests cost, in exact money.
//!
//! [`Prices`] prices a single [`Call`]. A [`Ledger`] reads transcripts, counts each request once, and gives a [`Total`].

pub(crate) mod call;
mod contracted;
pub(crate) mod finder;
pub(crate) mod identity;
mod ledger;
mod model_prices;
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
pub use model_prices::ModelWindow;
pub use money::Money;
pub use prices::Prices;
pub use total::Total;

pub use crate::text::toml_text::TomlError;
