//! Works out which session and which agent each line of a file belongs to.

use std::sync::Arc;

use foldhash::HashMap;

use super::event::text::Text;
use super::files::{FileKind, TranscriptFile};
use super::record::Record;
use crate::system::time::Millis;
use crate::text::json::Json;

/// A session's main conversation, or one of its subagents.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Thread {
    pub session: String,
    pub agent: Option<String>,
}

/// The thread, time and offset of a line. All events of the line share them.
#[derive(Clone)]
pub(crate) struct LineOrigin {
    pub thread: Arc<Thread>,
    /// A line without a time of its own gets that of the line before it, or else that of its file.
    pub time: Millis,
    /// The time that the line itself gives.
    pub stated_time: Option<Millis>,
    pub offset: u64,
    /// It was copied here from the session that was forked.
    pub is_forked_copy: bool,
    pub is_background_session: bool,
    /// It is in the file that holds the requests of compactions.
    pub is_in_model_calls: bool,
}

impl LineOrigin {
    fn new(record: &Record, offset: u64, thread: Arc<Thread>, time: Millis, is_in_model_calls: bool) -> Self {
        Self {
            thread,
            time,
            stated_time: record.time,
            offset,
            is_forked_copy: record.is_copy,
            is_background_session: record.is_background_session,
            is_in_model_calls,
        }
    }

    /// The origin of a line whose file is not known. The thread is taken from the line's own ids.
    pub(super) fn of_lone_line(record: &Record, offset: u64) -> Self {
        let thread =
            Thread { session: record.session_id.string().unwrap_or_default(), agent: record.agent_id.string() };
        Self::new(record, offset, Arc::new(thread), record.time.unwrap_or_default(), true)
    }

    /// The origin of a subagent's line that this line carries a copy of.
    pub fn of_subagent(&self, agent_id: &Text, time: Option<Millis>) -> Self {
        let thread = match agent_id.as_written() {
            b"" => self.thread.clone(),
            id => Arc::new(Thread { session: self.thread.session.clone(), agent: Some(clean_id(id)) }),
        };
        Self { thread, time: time.unwrap_or(self.time), ..self.clone() }
    }
}

/// Follows one file from line to line, and gives the origin of each.
pub(crate) struct Attribution {
    /// `session` and `agent` are the defaults for a line that has no ids of its own.
    session: String,
    agent: Option<String>,
    kind: FileKind,
    /// A file in a session's folder belongs to that session, even if a workflow's agent writes an id of its own.
    is_in_session_folder: bool,
    latest: Option<Arc<Thread>>,
    latest_time: Millis,
    /// Claude Code 1.0 wrote subagents into the main file without an id, so each is identified by the uuid of its first
    /// line. This maps the uuid of each of their lines to that first uuid.
    chain_roots: HashMap<Vec<u8>, Arc<[u8]>>,
    /// Whether the parent of such a subagent's line was missing from the lines read so far.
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
            latest_time: file.modified,
            chain_roots: HashMap::default(),
            lacks_earlier_lines: false,
        }
    }

    pub(super) fn origin_of(&mut self, record: &Record, offset: u64) -> LineOrigin {
        self.latest_time = record.time.unwrap_or(self.latest_time);
        LineOrigin::new(record, offset, self.thread_of(record), self.latest_time, self.kind == FileKind::ModelCalls)
    }

    fn thread_of(&mut self, record: &Record) -> Arc<Thread> {
        match self.kind {
            FileKind::Main if record.is_sidechain && record.agent_id.word().is_empty() => {
                let root = self.chain_root(record);
                self.thread(record.session_id, &root)
            }
            FileKind::Main if !record.is_sidechain => self.thread(record.session_id, b""),
            // Compaction requests belong to the main conversation, although their lines look like a subagent's.
            FileKind::ModelCalls => self.thread(record.session_id, b""),
            _ => self.thread(record.session_id, record.agent_id.word()),
        }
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
        let thread = Arc::new(Thread { session: clean_id(session), agent: agent.map(clean_id) });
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

fn clean_id(id: &[u8]) -> String {
    crate::text::one_line(&String::from_utf8_lossy(&id[..id.len().min(200)]))
}
