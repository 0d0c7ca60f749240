//! What the observer is started with.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::tz::TimeZone;

use super::snapshot::{LiveSnapshot, Snapshot};
use crate::Places;
use crate::app::config::{Config, ConfigFile};
use crate::app::history::secret_watcher::SecretWatcher;

pub(crate) struct ObserverInputs {
    pub places: Places,
    /// Whether `--project` was given.
    pub has_named_project: bool,
    pub config_dirs: Vec<PathBuf>,
    /// The path of `history.db`, unless nothing is to be stored.
    pub store: Option<PathBuf>,
    pub config_file: ConfigFile,
    /// What the config file held at the start.
    pub config: Arc<Config>,
    pub secrets: SecretWatcher,
    pub zone: TimeZone,
}

impl ObserverInputs {
    pub fn empty_snapshot(&self) -> Snapshot {
        Snapshot {
            config_dirs: self.config_dirs.as_slice().into(),
            live: Arc::new(LiveSnapshot::new(self.config.clone())),
            health: None,
        }
    }
}
