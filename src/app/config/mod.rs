//! `config.toml`: the user's own settings for cch-top.

mod assignments;
mod file;
mod managed_prices;
mod mistake;
mod parse;
mod prices;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use file::{ConfigFile, Flags};
pub(crate) use values::{AlertChannel, AlertKind, Budget, Config};
