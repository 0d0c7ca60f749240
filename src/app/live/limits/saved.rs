//! What `cch-top statusline` keeps of its input. Each session has a file of its own, so no two writers share one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::input::{StatusInput, WindowReport};
use super::usage::Reading;
use crate::app::files::{create_private_folder, read_small};
use crate::system::time::Millis;

/// By then, even a weekly reading has reset.
const KEPT_FOR: Duration = Duration::from_secs(8 * 24 * 60 * 60);
/// Earlier readings give the pace. This many are kept for each length of a window, evenly spaced.
const READINGS_PER_WINDOW: Millis = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedStatus {
    pub session: String,
    pub(super) readings: Vec<Reading>,
    pub window: Option<WindowReport>,
}

impl SavedStatus {
    /// Each config folder may belong to another account.
    pub fn folder(data_folder: &Path, config_dir: &Path) -> PathBuf {
        data_folder.join("limits").join(format!("{:016x}", xxh3_64(config_dir.as_os_str().as_encoded_bytes())))
    }

    fn path(folder: &Path, session: &str) -> PathBuf {
        folder.join(format!("{:016x}.json", xxh3_64(session.as_bytes())))
    }

    /// A file that cannot be read is as good as none, since the next reply brings a new reading.
    fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&read_small(path).ok()?).ok()
    }

    pub(super) fn read_all(folder: &Path) -> impl Iterator<Item = Self> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let paths = entries.filter(|entry| !is_old(entry)).map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|it| it == "json")).filter_map(|path| Self::read(&path))
    }

    pub fn of_session(folder: &Path, session: &str) -> Self {
        Self { session: session.to_owned(), ..Self::read(&Self::path(folder, session)).unwrap_or_default() }
    }

    /// `replied_at` is the time of the session's last reply, if that is known. A window that the input lacks keeps its
    /// last reading.
    pub fn updated(mut self, input: &StatusInput, replied_at: Option<Millis>, now: Millis) -> Self {
        self.window = input.window.clone().or(self.window);
        for reading in &input.readings {
            let last = self.readings.iter().rfind(|it| it.window == reading.window);
            // The status line also runs on a timer, and then repeats what it was told long ago.
            let repeated = last.filter(|last| Reading { seen_at: 0, ..**last } == *reading).map(|last| last.seen_at);
            let seen_at = replied_at.or(input.cached_at).or(repeated).unwrap_or(now).min(now);
            let (length, step) = (reading.window.length(), reading.window.length() / READINGS_PER_WINDOW);
            let mut last_kept: Option<Millis> = None;
            self.readings.retain(|it| {
                if it.window != reading.window {
                    return true;
                }
                let is_kept = (seen_at - length / 4..seen_at).contains(&it.seen_at)
                    && last_kept.is_none_or(|last| it.seen_at - last >= step);
                last_kept = if is_kept { Some(it.seen_at) } else { last_kept };
                is_kept
            });
            self.readings.push(Reading { seen_at, ..*reading });
        }
        self
    }

    pub fn save(&self, folder: &Path) -> io::Result<()> {
        let path = Self::path(folder, &self.session);
        if !path.exists() {
            create_private_folder(folder)?;
            delete_old_files(folder);
        }
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    }
}

fn is_old(entry: &fs::DirEntry) -> bool {
    entry.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok()) > Some(KEPT_FOR)
}

fn delete_old_files(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if is_old(&entry) {
            // Another session may be deleting it too.
            let _ = fs::remove_file(entry.path());
        }
    }
}
