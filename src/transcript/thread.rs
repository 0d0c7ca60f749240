//! Says whose line it is: which session's, and which agent's.

use std::sync::Arc;

use foldhash::HashMap;

use super::files::{FileKind, TranscriptFile};
use super::record::Record;
use crate::text::json::Json;

/// A session's main conversation, or one of its subagents.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Thread {
    pub session: String,
    pub agent: Option<String>,
}

/// Follows one file from line to line.
pub(crate) struct Attribution {
    /// The thread of a line that names none.
    session: String,
    agent: Option<String>,
    kind: FileKind,
    /// Then the file is that session's, even if a workflow's agent writes an id of its own.
    is_in_session_folder: bool,
    latest: Option<Arc<Thread>>,
    /// Clients 1.0 wrote subagents into the main file without an id, so each goes by the uuid of its first line.
    chain_roots: HashMap<Vec<u8>, Arc<[u8]>>,
    /// A line followed from one that this reading has not seen.
    pub lacks_earlier_lines: bool,
}

impl Attribution {
    pub fn new(file: &TranscriptFile) -> Self {
        Self {
            session: file.session_id().or(file.agent_id()).unwrap_or("unknown").to_owned(),
            agent: file.agent_id().map(str::to_owned),
            kind: file.kind,
            is_in_session_folder: file.kind != FileKind::Main && file.session_id().is_some(),
            latest: None,
            chain_roots: HashMap::default(),
            lacks_earlier_lines: false,
        }
    }

    pub fn thread_of(&mut self, record: &Record) -> Arc<Thread> {
        match self.kind {
            FileKind::Main if record.is_sidechain && record.agent_id.word().is_empty() => {
                let root = self.chain_root(record);
                self.thread(record.session_id, &root)
            }
            FileKind::Main if !record.is_sidechain => self.thread(record.session_id, b""),
            // Compaction works for the session, though its lines look like an agent's.
            FileKind::ModelCalls => self.thread(record.session_id, b""),
            _ => self.thread(record.session_id, record.agent_id.word()),
        }
    }

    /// The thread of a line that `outer` carries for `agent`.
    pub fn embedded_thread(&mut self, outer: &Record, agent: Json) -> Arc<Thread> {
        self.thread(outer.session_id, agent.word())
    }

    fn thread(&mut self, session: Json, agent: &[u8]) -> Arc<Thread> {
        let latest = self.latest.as_ref();
        let session = match session.word() {
            _ if self.is_in_session_folder => self.session.as_bytes(),
            b"" if self.kind == FileKind::Agent => latest.map_or(&self.session, |thread| &thread.session).as_bytes(),
            b"" => self.session.as_bytes(),
            named => named,
        };
        let agent = if agent.is_empty() { self.agent.as_deref().map(str::as_bytes) } else { Some(agent) };
        let same = |thread: &&Arc<Thread>| {
            thread.session.as_bytes() == session && thread.agent.as_deref().map(str::as_bytes) == agent
        };
        if let Some(thread) = latest.filter(same) {
            return thread.clone();
        }
        let id = |bytes: &[u8]| crate::text::one_line(&String::from_utf8_lossy(&bytes[..bytes.len().min(200)]));
        let thread = Arc::new(Thread { session: id(session), agent: agent.map(id) });
        self.latest.insert(thread).clone()
    }

    fn chain_root(&mut self, record: &Record) -> Arc<[u8]> {
        let parent = record.parent_uuid.word();
        let root = self.chain_roots.get(parent).filter(|_| !parent.is_empty()).cloned().unwrap_or_else(|| {
            self.lacks_earlier_lines |= !parent.is_empty();
            Arc::from(if record.uuid.word().is_empty() { b"sidechain" } else { record.uuid.word() })
        });
        self.chain_roots.insert(record.uuid.word().to_vec(), root.clone());
        root
    }
}
