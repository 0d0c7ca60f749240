//! Which file holds a thread's conversation.

use std::path::PathBuf;

use crate::app::live::SessionTracker;
use crate::transcript::{Thread, TranscriptFile};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ThreadFile {
    pub thread: Thread,
    /// The file to prefer, because an offset in it is known. A thread can have copies in several.
    pub path: Option<PathBuf>,
}

impl ThreadFile {
    /// The file as it is now. Claude Code 1.0 wrote its subagents into the main file.
    pub fn file(&self, tracker: &SessionTracker) -> Option<TranscriptFile> {
        let agent = self.thread.agent.as_deref();
        let mut files = tracker.files_of(&self.thread.session);
        files.retain(|file| file.agent_id().is_none() || file.agent_id() == agent);
        files.sort_by_key(|file| std::cmp::Reverse((file.agent_id() == agent, file.modified)));
        let mut paths = self.path.as_deref().into_iter().chain(files.iter().map(|file| file.path()));
        paths.find_map(|path| TranscriptFile::at(path).ok())
    }
}
