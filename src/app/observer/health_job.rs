//! Keeps one project's settings, inventory and lint findings up to date.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::inputs::ObserverInputs;
use super::snapshot::LiveSnapshot;
use super::watches::Watches;
use crate::Setup;
use crate::app::health::{HealthCache, ProjectHealth};
use crate::system::time::Millis;
use crate::transcript::files::stamp_of;

pub(super) struct HealthJob {
    inputs: Arc<ObserverInputs>,
    watches: Option<Watches>,
    health: Option<Arc<ProjectHealth>>,
    /// The stamps of the setup's watched paths, taken before the files were read.
    stamps: Vec<Option<u64>>,
    cache: HealthCache,
}

impl HealthJob {
    pub fn new(inputs: Arc<ObserverInputs>, watches: Option<Watches>) -> Self {
        Self { inputs, watches, health: None, stamps: Vec::new(), cache: HealthCache::default() }
    }

    /// `folder` is where the selected session started. Returns `None` if nothing has changed.
    pub fn step(&mut self, folder: Option<&Path>, live: &LiveSnapshot, now: Millis) -> Option<Arc<ProjectHealth>> {
        // A history copied from another machine names folders that do not exist here. Such a folder is replaced only if
        // `--project` was given, since the current folder could be any project.
        let folder = folder.filter(|folder| !self.inputs.has_named_project || folder.is_dir());
        let project = folder.unwrap_or(self.inputs.places.project()).to_owned();
        let known =
            self.health.as_ref().map(|health| &health.setup).filter(|setup| setup.places().project() == project);
        let setup = match known.filter(|setup| stamps(setup.watched_paths()) == self.stamps) {
            Some(setup) => setup.clone(),
            None => self.load(project),
        };
        let histories = live.sessions.iter().map(|session| &*session.history);
        self.inputs.secrets.add_setup(&setup);
        let health = ProjectHealth::new(
            setup,
            &live.config.lint,
            histories,
            &live.files,
            &self.inputs.secrets,
            &mut self.cache,
            now,
        );
        if self.health.as_ref().is_some_and(|known| known.is_same_as(&health)) {
            return None;
        }
        Some(self.health.insert(Arc::new(health)).clone())
    }

    /// Loads the setup. Stamps must be taken before the files are read, but the paths to stamp are known only
    /// afterwards. So the setup is loaded a second time if its paths have changed.
    fn load(&mut self, project: PathBuf) -> Arc<Setup> {
        let places = self.inputs.places.clone().with_project(project);
        let paths = self.health.as_ref().map_or(&[][..], |health| health.setup.watched_paths());
        self.stamps = stamps(paths);
        let setup = Setup::load(&places);
        let Some(watches) = &mut self.watches else { return Arc::new(setup) };
        watches.watch_settings(setup.watched_paths());
        if setup.watched_paths() == paths {
            return Arc::new(setup);
        }
        self.stamps = stamps(setup.watched_paths());
        Arc::new(Setup::load(&places))
    }
}

fn stamps(paths: &[PathBuf]) -> Vec<Option<u64>> {
    paths.iter().map(|path| path.metadata().ok().map(|found| stamp_of(&found))).collect()
}
