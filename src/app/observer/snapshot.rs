//! All that the screen is drawn from, and what the screen asks for.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

use crate::app::config::Config;
use crate::app::health::ProjectHealth;
use crate::app::history::FileIndex;
use crate::app::history::report::Recent;
use crate::app::live::{Anchor, Feed, FeedEntry, Lanes, ReplayScope, Replayed, Section, Session, State};
use crate::text;

/// Cheap to clone, and never changed once it is published.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub config_dirs: Arc<[PathBuf]>,
    pub live: Arc<Live>,
    /// For the project that was wished for last, or the one before it.
    pub checkup: Option<Arc<ProjectHealth>>,
}

#[derive(Clone, Default)]
pub(crate) struct Live {
    /// The one that these figures were priced with.
    pub config: Arc<Config>,
    /// Newest first.
    pub sessions: Arc<[Arc<Session>]>,
    /// With the id of its session.
    pub feed: Option<(String, Feed)>,
    /// By session id, while they are wished for.
    pub lanes: HashMap<String, Lanes>,
    pub replayed: Option<Replayed>,
    /// With the id of its event.
    pub record: Option<(u64, Arc<[Section]>)>,
    /// As of the last sweep, or of the last new file.
    pub files: Arc<FileIndex>,
    pub recent: Arc<Recent>,
    /// How many are recorded, in all sessions.
    pub hook_runs: u64,
    pub progress: Progress,
}

/// How the reading of history is going.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Progress {
    pub has_begun: bool,
    /// From 0 to 99, while a backlog is read.
    pub percent: Option<u64>,
    pub skipped_lines: Vec<(PathBuf, u64)>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Wishes {
    /// Whose feed is shown.
    pub session: Option<String>,
    /// The folder that the session started in, or `None` if there is no session.
    pub folder: Option<PathBuf>,
    /// The event to read again in full.
    pub record: Option<Arc<FeedEntry>>,
    /// What to go through from its first line, and which part of it to show.
    pub replay: Option<ReplayScope>,
    pub anchor: Option<Anchor>,
    pub lanes: bool,
}

impl Live {
    pub fn new(config: Arc<Config>) -> Self {
        Self { config, ..Self::default() }
    }

    /// By its folder, and its title too if another session runs there.
    pub fn name_of(&self, session: &Session) -> String {
        let folder = session.project_name();
        let is_namesake = |other: &Arc<Session>| {
            other.state() != State::Ended && other.id != session.id && other.project_name() == folder
        };
        match session.title.as_deref().filter(|_| self.sessions.iter().any(is_namesake)) {
            Some(title) => format!("{folder} ({})", text::cut(title, 30)),
            None => folder,
        }
    }

    pub fn session(&self, id: &str) -> Option<&Arc<Session>> {
        self.sessions.iter().find(|session| session.id == id)
    }
}
