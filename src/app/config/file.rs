//! Reads `config.toml` and the organisation's prices, and reads them again when they change.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::managed_prices::apply_managed_prices;
use super::values::{AlertChannel, AlertKind, Budget, Config};
use crate::Places;
use crate::app::files::read_small;
use crate::transcript::files::stamp_of;

/// The command-line flags that override the file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    pub ascii: bool,
    pub mouse: bool,
    pub alerts_on: Option<Vec<AlertKind>>,
    pub alerts_by: Option<Vec<AlertChannel>>,
    pub daily_budget: Option<Budget>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ConfigFile {
    /// The file, and where the managed settings are. It is `None` for the demo, which reads nothing of the user's.
    sources: Option<(PathBuf, Places)>,
    pub flags: Flags,
    /// The files that were last read, each with its stamp if it exists.
    stamps: Vec<(PathBuf, Option<u64>)>,
}

impl ConfigFile {
    pub fn at(path: PathBuf, places: Places) -> Self {
        Self { sources: Some((path, places)), ..Self::default() }
    }

    pub fn read(&mut self) -> Config {
        let mut config = Config::default();
        if let Some((path, places)) = &self.sources {
            let managed_files = apply_managed_prices(&mut config, places);
            let files = managed_files.into_iter().chain([path.clone()]);
            self.stamps = files.map(|file| (file.clone(), current_stamp(&file))).collect();
            match read_small(path) {
                Ok(bytes) => config.apply(&encoding_rs::UTF_8.decode(&bytes).0, path),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => config.warnings.push(format!("{error}. The file is ignored")),
            }
        }
        let flags = self.flags.clone();
        config.screen.ascii |= flags.ascii;
        config.screen.mouse |= flags.mouse;
        config.alerts.on = flags.alerts_on.unwrap_or(config.alerts.on);
        config.alerts.by = flags.alerts_by.unwrap_or(config.alerts.by);
        config.alerts.daily_budget = flags.daily_budget.or(config.alerts.daily_budget);
        config
    }

    pub fn read_if_changed(&mut self) -> Option<Config> {
        self.stamps.iter().any(|(file, stamp)| current_stamp(file) != *stamp).then(|| self.read())
    }
}

fn current_stamp(file: &Path) -> Option<u64> {
    Some(stamp_of(&file.metadata().ok()?))
}
