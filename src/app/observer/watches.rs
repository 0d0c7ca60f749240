//! Keeps file watches on folders that come and go. An event is only a hint to look: sweeps find what events miss.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use notify::{Config, ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc;

use crate::app::live::state_files_folder;
use crate::system::{System, real_path};
use crate::transcript::files::projects_of;

const QUEUE_LENGTH: usize = 4096;

/// The paths that may have changed.
pub(super) struct ChangedPaths {
    paths: mpsc::Receiver<PathBuf>,
    lost: Arc<AtomicBool>,
}

pub(super) struct Watches {
    watcher: Option<RecommendedWatcher>,
    /// The watched folders, each with its creation time. A folder that is deleted and created again loses its watch,
    /// and the time reveals that.
    watched: BTreeMap<PathBuf, Option<SystemTime>>,
    /// Whether the system has run out of watches. That can also happen later, when a folder is created below a watched
    /// one.
    ran_out: Arc<AtomicBool>,
    failure: Option<String>,
}

impl ChangedPaths {
    /// Waits for a path, and takes all that are queued. It never returns if there is no watcher.
    pub async fn next(&mut self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        if self.paths.recv_many(&mut paths, QUEUE_LENGTH).await == 0 {
            std::future::pending::<()>().await;
        }
        paths
    }

    /// Whether events were lost since this was last asked, so that everything has to be looked at.
    pub fn were_lost(&self) -> bool {
        self.lost.swap(false, Ordering::Relaxed)
    }
}

impl Watches {
    pub fn new() -> (Self, ChangedPaths) {
        let (sender, paths) = mpsc::channel(QUEUE_LENGTH);
        let lost = Arc::new(AtomicBool::new(false));
        let ran_out = Arc::new(AtomicBool::new(false));
        let note_lost = lost.clone();
        let note_ran_out = ran_out.clone();
        let forward = move |event: notify::Result<notify::Event>| {
            let is_delivered = match event {
                Ok(event) => !event.need_rescan() && event.paths.into_iter().all(|path| sender.try_send(path).is_ok()),
                Err(error) => {
                    note_ran_out.fetch_or(matches!(error.kind, ErrorKind::MaxFilesWatch), Ordering::Relaxed);
                    false
                }
            };
            note_lost.fetch_or(!is_delivered, Ordering::Relaxed);
        };
        // By default opening a file is an event too, and reading on each event would never end.
        let watcher = RecommendedWatcher::new(forward, Config::default().with_event_kinds(EventKindMask::CORE));
        let failure = watcher.as_ref().err().map(ToString::to_string);
        (Self { watcher: watcher.ok(), watched: BTreeMap::new(), ran_out, failure }, ChangedPaths { paths, lost })
    }

    /// Watches the transcripts and Claude Code's state files. Returns whether a folder has appeared or gone.
    pub fn watch_sessions(&mut self, config_dirs: &[PathBuf]) -> bool {
        let folders = |config_dir: &PathBuf| {
            [
                (state_files_folder(config_dir), RecursiveMode::NonRecursive),
                (projects_of(config_dir), RecursiveMode::Recursive),
            ]
        };
        self.watch_only(config_dirs.iter().flat_map(folders).collect())
    }

    /// Watches settings files, where the system can do that without harm.
    pub fn watch_settings(&mut self, paths: &[PathBuf]) {
        self.watch_only(
            folders_around(paths, System::CURRENT)
                .into_iter()
                .map(|folder| (folder, RecursiveMode::NonRecursive))
                .collect(),
        );
    }

    fn watch_only(&mut self, wanted: BTreeMap<PathBuf, RecursiveMode>) -> bool {
        let present = wanted.keys().filter_map(|folder| Some((folder.clone(), folder.metadata().ok()?.created().ok())));
        let before = std::mem::replace(&mut self.watched, present.collect());
        let Some(watcher) = &mut self.watcher else { return before != self.watched };
        for (folder, _) in before.iter().filter(|(folder, created)| self.watched.get(*folder) != Some(created)) {
            // The watch of a deleted folder is gone already.
            let _ = watcher.unwatch(folder);
        }
        for (folder, _) in self.watched.iter().filter(|(folder, created)| before.get(*folder) != Some(created)) {
            match watcher.watch(folder, wanted[folder]).map_err(|error| error.kind) {
                Ok(()) | Err(ErrorKind::PathNotFound) => {}
                Err(ErrorKind::MaxFilesWatch) => self.ran_out.store(true, Ordering::Relaxed),
                Err(kind) => self.failure = Some(format!("{}: {}", folder.display(), notify::Error::new(kind))),
            }
        }
        before != self.watched
    }

    /// If any watch has failed, makes the next `keep` set all watches again. Other programs may have released some by
    /// now.
    pub fn retry(&mut self) {
        if self.watcher.is_some() && self.warning().is_some() {
            self.watched.clear();
            self.failure = None;
            self.ran_out.store(false, Ordering::Relaxed);
        }
    }

    /// Why changes have to be polled for, if they do.
    pub fn warning(&self) -> Option<String> {
        let cause = if self.ran_out.load(Ordering::Relaxed) {
            "the system is out of file watches"
        } else {
            self.failure.as_ref()?
        };
        Some(format!("polling for changes, since files cannot be watched: {cause}"))
    }
}

/// Returns the nearest existing folder at or above each path. Folders are watched because editors replace
/// files by renaming.
///
/// Other systems rely on the sweep alone. macOS allows few watches, and each covers all below its folder, which for
/// `/.mcp.json` is the whole disk. On Windows a watch keeps the user from renaming any folder above it.
fn folders_around(paths: &[PathBuf], system: System) -> Vec<PathBuf> {
    if system != System::Linux {
        return Vec::new();
    }
    let nearest = |path: &Path| path.ancestors().find(|above| above.is_dir()).map(Path::to_owned);
    // A file that is a link, as in a repository of dotfiles, changes where it really is.
    let targets = paths.iter().filter(|path| path.is_symlink()).filter_map(|path| nearest(&real_path(path).ok()?));
    paths.iter().filter_map(|path| nearest(path)).chain(targets).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::Home;

    #[test]
    fn settings_are_watched_on_linux_alone() {
        let home = Home::new();
        let paths = [home.path(".claude/settings.json")];
        assert_eq!(folders_around(&paths, System::Linux), [home.project()]);
        assert!(folders_around(&paths, System::MacOs).is_empty() && folders_around(&paths, System::Windows).is_empty());
    }
}
