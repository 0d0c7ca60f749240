//! Collects from all configuration the secrets that could appear in transcripts, and rereads files that change.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::settings::format::FileFormat;
use crate::system::disk;
use crate::text::secret::{KnownSecrets, SecretValues};
use crate::transcript::files::stamp_of;
use crate::{Places, Setup};

/// These are read in each session's folder and the folders above it. Loading a whole setup for each would be too slow.
const PROJECT_FILES: [&str; 3] = [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"];

/// A lazily filled set of secrets, which clones share. No file is read until secrets are asked for. No value is ever
/// dropped, since a secret that was replaced may still be valid.
#[derive(Clone)]
pub(crate) struct SecretWatcher(Arc<Mutex<WatcherState>>);

struct WatcherState {
    /// The setups that have not been loaded yet: the current project with each config folder.
    unloaded: Vec<Places>,
    /// The JSON files of the setups that were added.
    setup_files: HashSet<PathBuf>,
    projects: HashSet<PathBuf>,
    /// `None` for a file that does not exist.
    stamps: HashMap<PathBuf, Option<u64>>,
    values: SecretValues,
    known: KnownSecrets,
    /// How many values `known` was made from.
    known_count: usize,
}

impl SecretWatcher {
    /// The first of `config_dirs` must be the config folder of `places`.
    pub fn new(places: &Places, config_dirs: &[PathBuf]) -> Self {
        let others = config_dirs.iter().skip(1).map(|folder| places.clone().with_config_dir(folder));
        Self(Arc::new(Mutex::new(WatcherState {
            unloaded: std::iter::once(places.clone()).chain(others).collect(),
            setup_files: HashSet::default(),
            projects: HashSet::default(),
            stamps: HashMap::default(),
            values: SecretValues::default(),
            known: KnownSecrets::default(),
            known_count: 0,
        })))
    }

    /// Adds the secrets of a setup that was loaded for another purpose, which saves loading it again.
    pub fn add_setup(&self, setup: &Setup) {
        self.state().add_setup(setup);
    }

    /// Returns all known secrets, after reading the configuration of those `projects` that are new.
    pub fn including<'a>(&self, projects: impl IntoIterator<Item = &'a str>) -> KnownSecrets {
        let mut state = self.state();
        for project in projects.into_iter().map(Path::new) {
            if !state.projects.contains(project) {
                state.projects.insert(project.to_owned());
                for file in files_of(project) {
                    if !state.stamps.contains_key(&file) {
                        state.read_if_changed(file);
                    }
                }
            }
        }
        state.known()
    }

    /// Returns all known secrets, after reading the files of the setups and of `projects` that have changed.
    pub fn refreshed<'a>(&self, projects: impl IntoIterator<Item = &'a str>) -> KnownSecrets {
        let mut state = self.state();
        let mut files = state.setup_files.clone();
        for project in HashSet::from_iter(projects) {
            files.extend(files_of(Path::new(project)));
        }
        for file in files {
            state.read_if_changed(file);
        }
        state.known()
    }

    fn state(&self) -> MutexGuard<'_, WatcherState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn files_of(project: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = project.ancestors().filter(|folder| folder.is_absolute());
    folders.flat_map(|folder| PROJECT_FILES.map(|file| folder.join(file)))
}

impl WatcherState {
    fn add_setup(&mut self, setup: &Setup) {
        self.unloaded.retain(|places| places != setup.places());
        self.values.add_all(setup.secret_values());
        for file in setup.watched_paths().iter().filter(|path| path.extension().is_some_and(|end| end == "json")) {
            // A setup holds only its own project's part of `.claude.json`, so each JSON file is read in full too.
            if self.setup_files.insert(file.clone()) {
                self.read_if_changed(file.clone());
            }
        }
    }

    fn read_if_changed(&mut self, file: PathBuf) {
        let stamp = file.metadata().ok().map(|found| stamp_of(&found));
        if stamp.is_some()
            && self.stamps.get(&file) != Some(&stamp)
            // A read error is ignored here, because lint reports it for the project that the file belongs to.
            && let Ok(bytes) = disk::read_start(&file, FileFormat::State.max_bytes())
        {
            self.values.add_text(&encoding_rs::UTF_8.decode(&bytes).0);
        }
        self.stamps.insert(file, stamp);
    }

    fn known(&mut self) -> KnownSecrets {
        while let Some(places) = self.unloaded.pop() {
            self.add_setup(&Setup::load(&places));
        }
        let count = self.values.iter().len();
        if self.known_count != count {
            self.known = KnownSecrets::new(&self.values);
            self.known_count = count;
        }
        self.known.clone()
    }
}
