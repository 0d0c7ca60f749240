//! Keeps the window settings of each folder that a session started in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::WindowSettings;
use crate::Places;
use crate::settings::Settings;
use crate::settings::files::Files;
use crate::transcript::files::stamp_of;

/// A folder's settings are read when they are first needed.
pub(crate) struct WindowSettingsCache {
    places: Places,
    folders: HashMap<Option<String>, CachedSettings>,
}

struct CachedSettings {
    settings: Arc<WindowSettings>,
    stamps: Vec<(PathBuf, Option<u64>)>,
}

impl WindowSettingsCache {
    pub fn new(places: Places) -> Self {
        Self { places, folders: HashMap::default() }
    }

    pub fn get(&mut self, folder: Option<&str>) -> Arc<WindowSettings> {
        let load = || {
            let project = folder.map_or(self.places.home(), Path::new);
            let places = self.places.clone().with_project(project);
            let mut files = Files::default();
            let settings = WindowSettings::new(&Settings::load_as_trusted(&places, &mut files), &places);
            let stamps = files.take_watched().into_iter().map(|path| (path.clone(), stamp(&path))).collect();
            CachedSettings { settings: Arc::new(settings), stamps }
        };
        self.folders.entry(folder.map(str::to_owned)).or_insert_with(load).settings.clone()
    }

    /// Drops a folder's settings if one of their files has changed, and says whether it did.
    pub fn drop_if_changed(&mut self, folder: Option<&str>) -> bool {
        let key = folder.map(str::to_owned);
        let is_stale = |cached: &CachedSettings| cached.stamps.iter().any(|(path, known)| stamp(path) != *known);
        self.folders.get(&key).is_some_and(is_stale) && self.folders.remove(&key).is_some()
    }
}

fn stamp(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| stamp_of(&metadata))
}
