//! `config.toml`: the user's own settings for cch-top.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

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
        Ok(Self { prices: Arc::new(Prices::builtin().with_entries(written.prices, text)?), ..Self::default() })
    }
}

impl Default for Config {
    fn default() -> Self {
        Self { prices: Arc::new(Prices::builtin()), lint: lint::Options::default(), warning: None }
    }
}
