//! All that the screen is drawn from, and what the screen asks for.

use std::path::PathBuf;
use std::sync::Arc;

use crate::app::config::Config;
use crate::app::health::ProjectHealth;
use crate::app::history::FileIndex;
use crate::app::history::report::RecentSpend;
use crate::app::insight::request::{AnyRequest, Responses};
use crate::app::live::limits::LimitUsage;
use crate::app::live::{Feed, Session, State};
use crate::text;

/// A snapshot is cheap to clone, and is never changed once it is published.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub config_dirs: Arc<[PathBuf]>,
    pub unusual_config_dirs: Arc<[PathBuf]>,
    pub live: Arc<LiveSnapshot>,
    /// Results for the most recently requested project. They may lag one request behind.
    pub health: Option<Arc<ProjectHealth>>,
}

#[derive(Clone, Default)]
pub(crate) struct LiveSnapshot {
    /// The configuration that these figures were priced with.
    pub config: Arc<Config>,
    /// The newest comes first.
    pub sessions: Arc<[Arc<Session>]>,
    /// Those of them that are running, selected, recent or linked with another. A frame looks at no others unless it
    /// shows them.
    pub changing: Arc<[Arc<Session>]>,
    /// The selected session's id, and its latest lines.
    pub feed: Option<(String, Feed)>,
    pub responses: Responses,
    /// The transcripts, as of the last sweep or the last new file.
    pub files: Arc<FileIndex>,
    pub recent: Arc<RecentSpend>,
    pub limits: Vec<LimitUsage>,
    /// Whether the user has a plan whose limits cannot be read.
    pub lacks_status_line: bool,
    /// The number of recorded hook runs in all sessions.
    pub hook_runs: u64,
    pub progress: ScanProgress,
}

/// How the reading of history is going.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ScanProgress {
    pub has_begun: bool,
    /// The percentage that has been read, from 0 to 99, while there is a backlog.
    pub percent: Option<u64>,
    pub skipped_lines: Vec<(PathBuf, u64)>,
    pub warnings: Vec<String>,
}

/// What the screen wants in the next snapshots. Each one replaces the one before it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ViewRequest {
    /// The session whose feed is shown.
    pub session: Option<String>,
    /// The folder that the session started in, or `None` if there is no session.
    pub folder: Option<PathBuf>,
    pub requests: Vec<AnyRequest>,
}

impl LiveSnapshot {
    pub fn new(config: Arc<Config>) -> Self {
        Self { config, ..Self::default() }
    }

    /// Names a session by its folder, and by its title too if another session runs in a folder of that name.
    pub fn name_of(&self, session: &Session) -> String {
        let folder = session.project_name();
        let shares_name = |other: &Arc<Session>| {
            other.state() != State::Ended && other.id != session.id && other.project_name() == folder
        };
        match session.title.as_deref().filter(|_| self.changing.iter().any(shares_name)) {
            Some(title) => format!("{folder} ({})", text::cut(title, 30)),
            None => folder,
        }
    }

    pub fn session(&self, id: &str) -> Option<&Arc<Session>> {
        self.changing.iter().chain(&*self.sessions).find(|session| session.id == id)
    }
}
