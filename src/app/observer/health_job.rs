//! Keeps the checkup of one project current.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Inputs;
use super::snapshot::Live;
use super::watches::Watches;
use crate::Setup;
use crate::app::health::ProjectHealth;
use crate::system::time::Millis;
use crate::transcript::stamp_of;

pub(super) struct HealthJob {
    inputs: Arc<Inputs>,
    watches: Option<Watches>,
    checkup: Option<Arc<ProjectHealth>>,
    /// Of the setup's watched paths, from before they were read.
    stamps: Vec<Option<u64>>,
}

impl HealthJob {
    pub fn new(inputs: Arc<Inputs>, watches: Option<Watches>) -> Self {
        Self { inputs, watches, checkup: None, stamps: Vec::new() }
    }

    /// `folder` is where the selected session started. `None` if nothing has changed.
    pub fn step(&mut self, folder: Option<&Path>, live: &Live, now: Millis) -> Option<Arc<ProjectHealth>> {
        // A copied history names folders that are not here. The current one could be any project, so it is no stand-in.
        let folder = folder.filter(|folder| !self.inputs.has_named_project || folder.is_dir());
        let project = folder.unwrap_or(self.inputs.places.project()).to_owned();
        let known =
            self.checkup.as_ref().map(|checkup| &checkup.setup).filter(|setup| setup.places().project() == project);
        let setup = match known.filter(|setup| stamps(setup.watched_paths()) == self.stamps) {
            Some(setup) => setup.clone(),
            None => self.load(project),
        };
        let histories = live.sessions.iter().map(|session| &*session.history);
        self.inputs.secrets.add_setup(&setup);
        let checkup = ProjectHealth::new(setup, &live.config.lint, histories, &live.files, &self.inputs.secrets, now);
        if self.checkup.as_ref().is_some_and(|known| known.is_same_as(&checkup)) {
            return None;
        }
        Some(self.checkup.insert(Arc::new(checkup)).clone())
    }

    /// Which paths matter is known only after reading, and their stamps must be from before it, so it may read twice.
    fn load(&mut self, project: PathBuf) -> Arc<Setup> {
        let places = self.inputs.places.clone().with_project(project);
        let paths = self.checkup.as_ref().map_or(&[][..], |checkup| checkup.setup.watched_paths());
        self.stamps = stamps(paths);
        let setup = Setup::load(&places);
        let Some(watches) = &mut self.watches else { return Arc::new(setup) };
        watches.keep_around(setup.watched_paths());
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
