//! Reads all files of a session, and goes on from where it stopped when they grow.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::parts::{Part, PartId, PartTable};
use super::thread::{LineFacts, ThreadContext};
use crate::app::history::UseKind;
use crate::app::live::{FeedEntry, FeedKind, LinePlace};
use crate::cost::Ledger;
use crate::cost::finder::RequestFinder;
use crate::cost::request::Request;
use crate::system::time::Millis;
use crate::text::{self, secret::KnownSecrets};
use crate::transcript::files::FileKind;
use crate::transcript::{Attribution, Cursor, Line, LineOrigin, ReadError, Reader, TranscriptEvent, TranscriptFile};

const PROMPT_COLUMNS: usize = 200;
/// More bytes than this between two records are something that could not be read, and not just line ends.
const PADDING_BYTES: u64 = 16;

/// One use of a skill, an agent type or an MCP server.
pub(crate) struct Use {
    pub kind: UseKind,
    pub name: String,
    pub time: Millis,
    /// A fork's copy of the line has the same key.
    pub key: u64,
}

pub(crate) struct SessionContext {
    /// By agent id, with `None` for the main thread.
    pub threads: BTreeMap<Option<String>, ThreadContext>,
    /// The prompts and commands of the main thread, as the feed shows them.
    pub prompts: Vec<Arc<FeedEntry>>,
    pub compactions: Ledger,
    /// The requests of subagents that their parents' transcripts repeat.
    pub reported_requests: Ledger,
    pub uses: Vec<Use>,
    /// This changes whenever a line is read.
    pub lines_read: u64,
    /// Why some files could not be read.
    pub errors: Vec<String>,
    parts: PartTable,
    files: HashMap<Arc<Path>, FileState>,
    /// Claude Code can write earlier lines again, and a session can have two copies of its file.
    seen_lines: HashSet<u64>,
    typed_skill: String,
}

struct FileState {
    path: Arc<Path>,
    /// The file's stamp when it was last read to its end.
    stamp: Option<u64>,
    cursor: Cursor,
    attribution: Attribution,
    finder: RequestFinder,
    end_of_last_line: u64,
}

impl SessionContext {
    pub fn new(secrets: KnownSecrets) -> Self {
        Self {
            threads: BTreeMap::new(),
            prompts: Vec::new(),
            compactions: Ledger::default(),
            reported_requests: Ledger::default(),
            uses: Vec::new(),
            lines_read: 0,
            errors: Vec::new(),
            parts: PartTable::new(secrets),
            files: HashMap::default(),
            seen_lines: HashSet::default(),
            typed_skill: String::new(),
        }
    }

    pub fn of_files(files: Vec<&TranscriptFile>, secrets: KnownSecrets) -> Self {
        let mut context = Self::new(secrets);
        while context.read(files.clone(), u64::MAX) {}
        context
    }

    /// Whether these files are too large to be read unless the user asks for just that. Memory grows with each request.
    pub fn is_too_large(files: &[&TranscriptFile]) -> bool {
        files.iter().map(|file| file.size).sum::<u64>() > 1 << 30
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts.parts
    }

    pub fn part(&self, id: PartId) -> &Part {
        &self.parts.parts[id.0 as usize]
    }

    /// The parts of a thread's context at its latest request.
    pub fn latest_parts(&self, thread: &ThreadContext) -> Vec<(&Part, u64)> {
        let parts = thread.measured_steps().next_back().into_iter().flat_map(|step| thread.parts_at(step));
        parts.map(|(id, tokens)| (self.part(id), tokens)).collect()
    }

    /// Reads about `budget` bytes of what is new in the files. Returns whether more is left.
    pub fn read(&mut self, mut files: Vec<&TranscriptFile>, mut budget: u64) -> bool {
        // The main thread comes first, since a subagent can inherit its context.
        files.sort_by_key(|file| (file.kind != FileKind::Main, Reverse(file.size)));
        for file in files {
            if self.files.get(file.path()).is_some_and(|state| state.stamp == Some(file.stamp)) {
                continue;
            }
            if budget == 0 {
                return true;
            }
            let mut state = self.files.remove(file.path()).unwrap_or_else(|| FileState::new(file));
            match self.read_file(file, &mut state, budget) {
                Ok(Some(bytes)) => budget = budget.saturating_sub(bytes),
                Ok(None) => {
                    *self = Self { lines_read: self.lines_read + 1, ..Self::new(self.parts.secrets.clone()) };
                    return true;
                }
                Err(error) => {
                    state.stamp = Some(file.stamp);
                    self.errors.extend((error.kind() != ErrorKind::NotFound).then(|| error.to_string()));
                }
            }
            let has_more = state.stamp != Some(file.stamp);
            self.files.insert(state.path.clone(), state);
            if has_more {
                return true;
            }
        }
        false
    }

    /// Returns how many bytes were read, or `None` if the file was rewritten.
    fn read_file(
        &mut self,
        file: &TranscriptFile,
        state: &mut FileState,
        budget: u64,
    ) -> Result<Option<u64>, ReadError> {
        let mut reader = Reader::open(file.path(), &state.cursor)?;
        if reader.restarted() {
            return Ok(None);
        }
        let unread = reader.remaining();
        let mut end = unread.end;
        if unread.end - unread.start > budget {
            end = Reader::line_start_after(file.path(), unread.start + budget)?.unwrap_or(end).min(end);
            reader = reader.with_end(end);
        }
        reader.for_each_line(|line| self.add_line(line, file.kind, state))?;
        state.cursor = reader.cursor()?;
        state.stamp = (end == unread.end).then_some(file.stamp);
        // Opening a file counts for something too.
        Ok(Some(end - unread.start + 4096))
    }

    fn add_line(&mut self, line: &Line, kind: FileKind, file: &mut FileState) {
        self.lines_read += 1;
        let origin = line.origin(&mut file.attribution);
        let gap = line.range().start.saturating_sub(std::mem::replace(&mut file.end_of_last_line, line.range().end));
        let agent = &origin.thread.agent;
        let key = line.uuid_as_written().map(|id| xxh3_64_with_seed(id, origin.time.cast_unsigned()));
        let thread_hash = agent.as_ref().map_or(0, |agent| xxh3_64(agent.as_bytes()));
        let is_repeat = key.is_some_and(|key| !self.seen_lines.insert(key ^ thread_hash));

        let (mut request, mut results, mut is_prompt) = (None, SmallVec::new(), false);
        line.for_each_event(&origin, |event| {
            let found = file.finder.find(&event, &origin);
            if !is_repeat {
                self.note_use(&event, key.unwrap_or(origin.offset), origin.time);
            }
            match event {
                TranscriptEvent::Response(response) => {
                    request = found.map(|found| (found, response.usage.map_or(0, |usage| usage.context_tokens())));
                }
                TranscriptEvent::CompactionResponse(_) => self.compactions.extend(found),
                TranscriptEvent::AgentProgress(_) => self.reported_requests.extend(found),
                TranscriptEvent::ToolResult(result) => results.push(result),
                TranscriptEvent::Prompt(text)
                | TranscriptEvent::Command(text)
                | TranscriptEvent::TeamMessage { text, .. }
                    if !is_prompt && !is_repeat =>
                {
                    is_prompt = true;
                    if agent.is_none() && kind == FileKind::Main {
                        self.add_prompt(&text.decode(), line, &origin, &file.path);
                    }
                }
                _ => {}
            }
        });
        if kind == FileKind::ModelCalls {
            return;
        }
        if !self.threads.contains_key(agent) {
            self.threads.insert(agent.clone(), ThreadContext::default());
        }
        let awaits_parent = self.threads.get(agent).is_some_and(ThreadContext::awaits_inheritance);
        let inherited = request.as_ref().filter(|_| awaits_parent).map(|(request, _)| self.parts_to_inherit(request));
        let Some(thread) = self.threads.get_mut(agent) else { return };
        if is_repeat {
            // The copy may have the reply's final usage.
            return thread.update_request(request.map(|(request, _)| request));
        }
        thread.started_at = thread.started_at.or(origin.stated_time.filter(|_| line.is_message()));
        if let Some(parts) = inherited {
            thread.inherit(parts);
        }
        let facts = LineFacts {
            request,
            results,
            is_prompt,
            follows_damage: gap > PADDING_BYTES,
            prompts_before: self.prompts.len(),
            cwd: line.cwd(),
            typed_skill: &self.typed_skill,
        };
        thread.add_line(line, facts, &mut self.parts);
    }

    fn add_prompt(&mut self, text: &str, line: &Line, origin: &LineOrigin, path: &Arc<Path>) {
        self.prompts.push(Arc::new(FeedEntry {
            lacks_text: false,
            id: FeedEntry::id_in(line, 0),
            time: origin.time,
            thread: origin.thread.clone(),
            place: LinePlace { path: path.clone(), offset: line.range().start, end: line.range().end },
            phase: None,
            text: text::excerpt_without(&self.parts.secrets, text, PROMPT_COLUMNS),
            kind: FeedKind::Prompt,
        }));
    }

    fn note_use(&mut self, event: &TranscriptEvent, line_key: u64, time: Millis) {
        let (kind, name, call) = match event {
            TranscriptEvent::Command(command) => {
                let command = command.decode();
                let Some(name) = command.strip_prefix('/').and_then(|line| line.split(' ').next()) else { return };
                name.clone_into(&mut self.typed_skill);
                (UseKind::Skill, name.to_owned(), &[][..])
            }
            TranscriptEvent::SkillUsed(name) => (UseKind::Skill, name.decode().into_owned(), name.as_written()),
            TranscriptEvent::AgentLaunched(launch) => {
                let name = launch.agent_type.non_empty().unwrap_or_else(|| "general-purpose".to_owned());
                (UseKind::Agent, name, launch.call_id.as_written())
            }
            TranscriptEvent::ToolCall(call) => {
                for server in call.name().possible_servers() {
                    let key = xxh3_64_with_seed(call.id.as_written(), line_key ^ server.len() as u64);
                    self.uses.push(Use { kind: UseKind::Server, name: server.to_owned(), time, key });
                }
                return;
            }
            _ => return,
        };
        self.uses.push(Use { kind, name, time, key: xxh3_64_with_seed(call, line_key) });
    }

    /// A forked subagent starts with a copy of the reply that forked it. This returns that request's context.
    fn parts_to_inherit(&self, copy: &Request) -> Vec<(PartId, u64)> {
        let original = self.threads.values().find_map(|thread| Some((thread, thread.step_of(copy.key)?)));
        let before = || {
            let main = self.threads.get(&None)?;
            Some((main, main.measured_steps().rfind(|step| step.request.time <= copy.time)?))
        };
        original.or_else(before).into_iter().flat_map(|(thread, step)| thread.parts_at(step)).collect()
    }
}

impl FileState {
    fn new(file: &TranscriptFile) -> Self {
        Self {
            path: file.path().into(),
            stamp: None,
            cursor: Cursor::default(),
            attribution: Attribution::new(file),
            finder: RequestFinder::new(file),
            end_of_last_line: 0,
        }
    }
}
