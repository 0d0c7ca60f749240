//! `config.toml`: the user's own settings for cch-top.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;
use serde::Deserialize;
use toml::Spanned;

use crate::cost::{Money, PriceEntries, Prices};
use crate::lint;
use crate::toml_text::{self, TomlError};
use crate::transcript::read_small;

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub prices: Arc<Prices>,
    pub lint: lint::Options,
    pub screen: Screen,
    pub alerts: Alerts,
    /// Why the file was not used.
    pub warning: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Screen {
    pub ascii: bool,
    pub mouse: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Alerts {
    pub on: Vec<Occasion>,
    pub by: Vec<Signal>,
    pub daily_budget: Option<Budget>,
    pub monthly_budget: Option<Budget>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Occasion {
    /// A session needs you
    Waiting,
    /// A session has finished its turn
    Finished,
    /// A hook starts failing
    Hook,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Signal {
    Bell,
    Notification,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Budget(pub Money);

impl TryFrom<f64> for Budget {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Self, Self::Error> {
        let is_amount = dollars > 0.0 && dollars.is_finite();
        is_amount.then(|| Self(Money::from_dollars(dollars))).ok_or("expected a number of dollars above 0")
    }
}

impl Default for Alerts {
    fn default() -> Self {
        Self { on: Vec::new(), by: vec![Signal::Bell], daily_budget: None, monthly_budget: None }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    screen: Screen,
    alerts: Alerts,
    prices: PriceEntries,
    lint: WrittenLint,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenLint {
    profile: Option<Spanned<String>>,
    ignore: Vec<Spanned<String>>,
}

impl WrittenLint {
    fn options(&self, text: &str) -> Result<lint::Options, TomlError> {
        let mistake = |name: &Spanned<String>, error: lint::UnknownName| {
            TomlError::at(text, name.span().start, &error.to_string())
        };
        let mut options = lint::Options::default();
        if let Some(name) = &self.profile {
            options = options.with_profile(name.get_ref().parse().map_err(|error| mistake(name, error))?);
        }
        self.ignore.iter().try_fold(options, |options, name| {
            Ok(options.ignoring(lint::rule(name.get_ref()).map_err(|error| mistake(name, error))?))
        })
    }
}

impl Config {
    pub fn load(path: &Path) -> Self {
        let problem = match read_small(path) {
            Ok(bytes) => match Self::parse(&encoding_rs::UTF_8.decode(&bytes).0) {
                Ok(config) => return config,
                Err(mistake) => Some(format!("{}: {mistake}", path.display())),
            },
            Err(error) => (error.kind() != ErrorKind::NotFound).then(|| error.to_string()),
        };
        Self { warning: problem.map(|problem| problem + ". The file is ignored"), ..Self::default() }
    }

    fn parse(text: &str) -> Result<Self, TomlError> {
        let written: Written = toml_text::parse(text)?;
        let prices = Arc::new(Prices::builtin().with_entries(written.prices, text)?);
        Ok(Self {
            prices,
            lint: written.lint.options(text)?,
            screen: written.screen,
            alerts: written.alerts,
            warning: None,
        })
    }
}

impl Default for Config {
    fn default() -> Self {
        let (lint, screen, alerts) = Default::default();
        Self { prices: Arc::new(Prices::builtin()), lint, screen, alerts, warning: None }
    }
}
