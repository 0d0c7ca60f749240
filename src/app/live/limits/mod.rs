//! How much of the user's plan is used. Claude Code tells only its status line, so `cch-top statusline` saves that.

mod account;
mod input;
mod saved;
mod usage;

use std::path::{Path, PathBuf};

use account::Account;
use foldhash::HashMap;
pub(crate) use input::{StatusInput, WindowReport};
pub(crate) use saved::SavedStatus;
pub(crate) use usage::{LimitUsage, LimitWindow};

use crate::system::time::Millis;
use crate::transcript::files::stamp_of;

/// The line that makes Claude Code hand over the limits.
pub(crate) const SETTINGS_LINE: &str = r#""statusLine": {"type": "command", "command": "cch-top statusline"}"#;

/// What is known of the plan of one config folder.
#[derive(Default)]
pub(crate) struct PlanReadings {
    /// Where the config folder's readings are saved, and where its `.claude.json` may be.
    folder: Option<PathBuf>,
    account_files: Vec<PathBuf>,
    folder_stamp: Option<u64>,
    account_stamp: Option<u64>,
    /// By session id.
    sessions: HashMap<String, SavedStatus>,
    account: Account,
}

impl PlanReadings {
    pub fn new(data_folder: Option<&Path>, config_dir: &Path, account_files: &[PathBuf]) -> Self {
        let folder = data_folder.map(|data| SavedStatus::folder(data, config_dir));
        let mut readings = Self { folder, account_files: account_files.to_vec(), ..Self::default() };
        readings.refresh_saved();
        readings.refresh_account();
        readings
    }

    /// Returns whether anything may have changed. Each save renames a file, which changes the folder's stamp.
    pub fn refresh_saved(&mut self) -> bool {
        let Some(folder) = &self.folder else { return false };
        let stamp = folder.metadata().ok().map(|found| stamp_of(&found));
        let has_changed = std::mem::replace(&mut self.folder_stamp, stamp) != stamp;
        if has_changed {
            self.sessions = SavedStatus::read_all(folder).map(|saved| (saved.session.clone(), saved)).collect();
        }
        has_changed
    }

    pub fn refresh_account(&mut self) -> bool {
        let found = self.account_files.iter().find_map(|file| Some((file, stamp_of(&file.metadata().ok()?))));
        let stamp = found.map(|(_, stamp)| stamp);
        if std::mem::replace(&mut self.account_stamp, stamp) == stamp {
            return false;
        }
        // A file that is caught half written says nothing new. Lint reports one that stays unreadable.
        let account = found.map_or(Some(Account::default()), |(file, _)| Account::read(file));
        account.is_some_and(|account| std::mem::replace(&mut self.account, account) != self.account)
    }

    /// Adds what a status line was just told, whether or not it could be saved.
    pub fn add(&mut self, status: SavedStatus) {
        self.sessions.insert(status.session.clone(), status);
    }

    fn readings(&self) -> impl Iterator<Item = &usage::Reading> + Clone {
        self.sessions.values().flat_map(|saved| &saved.readings).chain(&self.account.readings)
    }

    /// The newest reading of each window, unless that window has reset.
    pub fn limits(&self, now: Millis) -> Vec<LimitUsage> {
        LimitWindow::ALL.into_iter().filter_map(|window| LimitUsage::newest(window, self.readings(), now)).collect()
    }

    pub fn five_hour_resets(&self) -> impl Iterator<Item = Millis> {
        self.readings().filter(|reading| reading.window == LimitWindow::FiveHour).map(|reading| reading.resets_at)
    }

    pub fn window_of(&self, session: &str) -> Option<&WindowReport> {
        self.sessions.get(session)?.window.as_ref()
    }

    pub fn is_subscriber(&self) -> bool {
        self.account.is_subscriber
    }

    /// Whether `cch-top statusline` has run in the last week.
    pub fn has_status_line(&self) -> bool {
        !self.sessions.is_empty()
    }
}
