//! What the observer is started with.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::tz::TimeZone;

use super::snapshot::{LiveSnapshot, Snapshot};
use crate::Places;
use crate::app::config::{Config, ConfigFile};
use crate::app::history::HistorySources;
use crate::app::history::secret_watcher::SecretWatcher;
use crate::app::live::limits::PlanReadings;

pub(crate) struct ObserverInputs {
    pub places: Places,
    /// Whether `--project` was given.
    pub has_named_project: bool,
    pub config_dirs: Vec<PathBuf>,
    /// Those of them that Claude Code uses only when `CLAUDE_CONFIG_DIR` names them.
    pub unusual_config_dirs: Vec<PathBuf>,
    /// The path of `history.db`, unless nothing is to be stored.
    pub store: Option<PathBuf>,
    /// Where `cch-top statusline` saves what it is told.
    pub data_folder: Option<PathBuf>,
    pub config_file: ConfigFile,
    /// What the config file held at the start.
    pub config: Arc<Config>,
    pub secrets: SecretWatcher,
    pub zone: TimeZone,
    pub store_gate: StoreGate,
}

/// Whoever holds this knows that the observer has no lock on `history.db`, and takes none. The screen holds it while
/// the process may be stopped, so that other processes are not locked out.
#[derive(Clone, Default)]
pub(crate) struct StoreGate(Arc<Mutex<()>>);

impl StoreGate {
    pub fn hold(&self) -> MutexGuard<'_, ()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ObserverInputs {
    pub fn history_sources(&self) -> HistorySources<'_> {
        HistorySources {
            places: &self.places,
            config_dirs: &self.config_dirs,
            store: self.store.as_deref(),
            prices: &self.config.prices,
            secrets: &self.secrets,
        }
    }

    pub fn plan_readings(&self) -> PlanReadings {
        PlanReadings::new(self.data_folder.as_deref(), &self.config_dirs[0], self.places.state_files())
    }

    pub fn empty_snapshot(&self) -> Snapshot {
        Snapshot {
            config_dirs: self.config_dirs.as_slice().into(),
            unusual_config_dirs: self.unusual_config_dirs.as_slice().into(),
            live: Arc::new(LiveSnapshot::new(self.config.clone())),
            health: None,
        }
    }
}
