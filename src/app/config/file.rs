//! Reads `config.toml`, and reads it again when it changes.

use std::io::ErrorKind;
use std::path::PathBuf;

use super::values::{AlertChannel, AlertKind, Budget, Config};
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
    /// `None` for the demo, which reads nothing of the user's.
    path: Option<PathBuf>,
    pub flags: Flags,
    /// The file's stamp when it was last read.
    stamp: Option<u64>,
}

impl ConfigFile {
    pub fn at(path: PathBuf) -> Self {
        Self { path: Some(path), ..Self::default() }
    }

    pub fn read(&mut self) -> Config {
        self.stamp = self.current_stamp();
        let mut config = match self.path.as_deref().map(|path| (path, read_small(path))) {
            Some((path, Ok(bytes))) => Config::parse(&encoding_rs::UTF_8.decode(&bytes).0, path),
            Some((_, Err(error))) if error.kind() != ErrorKind::NotFound => {
                Config { warnings: vec![format!("{error}. The file is ignored")], ..Config::default() }
            }
            _ => Config::default(),
        };
        let flags = self.flags.clone();
        config.screen.ascii |= flags.ascii;
        config.screen.mouse |= flags.mouse;
        config.alerts.on = flags.alerts_on.unwrap_or(config.alerts.on);
        config.alerts.by = flags.alerts_by.unwrap_or(config.alerts.by);
        config.alerts.daily_budget = flags.daily_budget.or(config.alerts.daily_budget);
        config
    }

    pub fn read_if_changed(&mut self) -> Option<Config> {
        (self.current_stamp() != self.stamp).then(|| self.read())
    }

    fn current_stamp(&self) -> Option<u64> {
        Some(stamp_of(&self.path.as_ref()?.metadata().ok()?))
    }
}
