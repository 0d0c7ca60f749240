//! Which files hold which session.

use foldhash::HashMap;

use super::outline::Outline;
use crate::transcript::{FileKind, TranscriptFile};

#[derive(Default)]
pub(crate) struct FileIndex {
    by_session: HashMap<String, Vec<TranscriptFile>>,
    /// The files of clients 2.0, whose paths name an agent but not its session.
    by_agent: HashMap<String, Vec<TranscriptFile>>,
}

impl FileIndex {
    pub fn new(files: Vec<TranscriptFile>) -> Self {
        let mut index = Self::default();
        files.into_iter().for_each(|file| drop(index.add(file)));
        index
    }

    /// Whether the file is new, or has changed.
    pub fn add(&mut self, file: TranscriptFile) -> bool {
        let known = match (file.kind, file.session_id(), file.agent_id()) {
            (FileKind::Main | FileKind::Agent, Some(session), _) => {
                self.by_session.entry(session.to_owned()).or_default()
            }
            (FileKind::Agent, None, Some(agent)) => self.by_agent.entry(agent.to_owned()).or_default(),
            _ => return false,
        };
        match known.iter_mut().find(|known| known.path.as_os_str() == file.path.as_os_str()) {
            Some(known) => std::mem::replace(known, file).stamp != known.stamp,
            None => {
                known.push(file);
                true
            }
        }
    }

    pub fn of(&self, session: &str, outline: Option<&Outline>) -> Vec<&TranscriptFile> {
        let elsewhere = || self.by_session.get(outline?.filed_under.as_ref()?);
        let beside = outline.into_iter().flat_map(Outline::agent_ids).filter_map(|agent| self.by_agent.get(agent));
        self.by_session.get(session).or_else(elsewhere).into_iter().chain(beside).flatten().collect()
    }
}
