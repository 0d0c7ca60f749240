//! `config.toml`: the user's own settings for cch-top.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use crate::cost::{PriceEntries, Prices};
use crate::lint;
use crate::toml_text::{self, TomlError};
use crate::transcript::read_small;

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub prices: Arc<Prices>,
    pub lint: lint::Options,
    /// Why the file was not used.
    pub warning: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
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
        Ok(Self { prices, lint: written.lint.options(text)?, warning: None })
    }
}

impl Default for Config {
    fn default() -> Self {
        Self { prices: Arc::new(Prices::builtin()), lint: lint::Options::default(), warning: None }
    }
}
