//! The settings that `config.toml` can hold, with their defaults.

use std::sync::Arc;

use clap::ValueEnum;

use crate::cost::{Money, Prices};
use crate::lint;

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub prices: Arc<Prices>,
    pub lint: lint::Options,
    pub screen: ScreenOptions,
    pub alerts: AlertOptions,
    /// The mistakes in the file.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ScreenOptions {
    pub ascii: bool,
    pub mouse: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct AlertOptions {
    pub on: Vec<AlertKind>,
    pub by: Vec<AlertChannel>,
    pub daily_budget: Option<Budget>,
    pub monthly_budget: Option<Budget>,
    /// The share of a plan limit at which its alert is given.
    pub limit_percent: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum AlertKind {
    /// A session needs you
    Waiting,
    /// A session has finished its turn
    Finished,
    /// A hook starts failing
    Hook,
    /// A plan limit is nearly used up
    Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum AlertChannel {
    Bell,
    Notification,
}

/// An amount of money above zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Budget(pub Money);

impl TryFrom<f64> for Budget {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Self, Self::Error> {
        let is_amount = dollars > 0.0 && dollars.is_finite();
        is_amount.then(|| Self(Money::from_dollars(dollars))).ok_or("expected a number of dollars above 0")
    }
}

impl Default for AlertOptions {
    fn default() -> Self {
        Self {
            on: Vec::new(),
            by: vec![AlertChannel::Bell],
            daily_budget: None,
            monthly_budget: None,
            limit_percent: 90.0,
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            prices: Arc::new(Prices::builtin()),
            lint: lint::Options::default(),
            screen: ScreenOptions::default(),
            alerts: AlertOptions::default(),
            warnings: Vec::new(),
        }
    }
}
