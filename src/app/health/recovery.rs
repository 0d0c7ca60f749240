//! Finds out whether a hook has been due to fire since it last failed. A hook that works in silence leaves no record of
//! its own, so only the occasion shows that it has recovered.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use crate::Setup;
use crate::analysis::firing::Occurrence;
use crate::app::history::{FileIndex, SessionHistory};
use crate::settings::{Hook, Scope};
use crate::system::time::Millis;
use crate::transcript::{Attribution, Entry, HookRun, ReadError, Reader, TranscriptEvent, TranscriptFile};

/// One look reads at most this much for a hook. The next look goes on from there.
const MAX_BYTES: u64 = 32 << 20;
/// The record of a failure can be dated just before the prompt or the start that it belongs to.
const SAME_OCCASION: Millis = 500;

/// How far the transcripts have been searched, by the key of the failure.
#[derive(Default)]
pub(super) struct Recoveries(HashMap<u64, Search>);

#[derive(Default)]
struct Search {
    has_recovered: bool,
    files: HashMap<PathBuf, FileSearch>,
}

#[derive(Default)]
struct FileSearch {
    offset: u64,
    /// The ids of the calls that the hook was due for. Their results show that it is over.
    calls: HashSet<Vec<u8>>,
    has_later_prompt: bool,
}

/// A hook, and its last failure.
#[derive(Clone, Copy)]
pub(super) struct FailedHook<'a> {
    pub setup: &'a Setup,
    pub hook: &'a Hook,
    pub failure: &'a HookRun,
}

impl Recoveries {
    pub fn keep_only(&mut self, failures: &[u64]) {
        self.0.retain(|key, _| failures.contains(key));
    }

    pub fn has_recovered<'a>(
        &mut self,
        failed: FailedHook<'_>,
        histories: impl Iterator<Item = &'a SessionHistory>,
        files: &FileIndex,
    ) -> bool {
        let search = self.0.entry(failed.failure.key).or_default();
        let applies = |history: &&SessionHistory| {
            matches!(failed.hook.scope(), Scope::User | Scope::Managed)
                || history.summary.cwd().is_some_and(|cwd| failed.setup.places().is_project(cwd))
        };
        let mut later: Vec<_> =
            histories.filter(|it| it.summary.last_at() > Some(failed.failure.time)).filter(applies).collect();
        later.sort_by_key(|history| history.summary.last_at());
        if failed.hook.event() == "SessionStart" {
            let is_new = |it: &&SessionHistory| {
                it.summary.first_at() > Some(failed.failure.time + SAME_OCCASION) && !it.sums.is_empty()
            };
            return failed.is_due(Some("startup"), None) && later.iter().any(is_new);
        }
        // A Stop hook leaves a record of every run. The occasions of other events cannot be told from a transcript.
        if !["PreToolUse", "PostToolUse", "UserPromptSubmit"].contains(&failed.hook.event()) {
            return false;
        }
        let sessions = later.iter().filter_map(|history| Some(&history.sums.first()?.key.thread.session));
        let mut bytes_left = MAX_BYTES;
        for file in sessions.flat_map(|session| files.of(session, None)) {
            if search.has_recovered || bytes_left == 0 {
                break;
            }
            let holds_failure = files.holding(&failed.failure.thread).take(1).any(|it| it.path == file.path);
            let offset = if holds_failure { failed.failure.offset } else { 0 };
            let in_file =
                search.files.entry(file.path.to_path_buf()).or_insert(FileSearch { offset, ..FileSearch::default() });
            // The history scan reads the same files, and reports their errors.
            search.has_recovered = in_file.read(file, failed, &mut bytes_left).unwrap_or(false);
        }
        search.has_recovered
    }
}

impl FailedHook<'_> {
    fn is_due(&self, value: Option<&str>, tool_input: Option<&serde_json::Value>) -> bool {
        let Some(event) = self.hook.known_event() else { return false };
        let firings = Occurrence { event, value, tool_input }.firings(self.setup);
        firings.iter().any(|firing| std::ptr::eq(firing.hook, self.hook) && firing.fires == Some(true))
    }
}

impl FileSearch {
    fn read(&mut self, file: &TranscriptFile, failed: FailedHook<'_>, bytes_left: &mut u64) -> Result<bool, ReadError> {
        let mut reader = Reader::open_span(file.path(), self.offset..u64::MAX)?;
        let mut attribution = Attribution::new(file);
        while *bytes_left > 0 {
            let mut is_found = false;
            match reader.next_entry()? {
                None => break,
                Some(Entry::Line(line)) => {
                    let origin = line.origin(&mut attribution);
                    if origin.time > failed.failure.time {
                        let is_main = origin.thread.agent.is_none();
                        line.for_each_event(&origin, |event| {
                            is_found |= self.note(&event, origin.time, is_main, failed)
                        });
                    }
                }
                Some(_) => {}
            }
            let offset = reader.remaining().start;
            *bytes_left = bytes_left.saturating_sub(offset - std::mem::replace(&mut self.offset, offset));
            if is_found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns whether the event shows that an occasion for the hook is over.
    fn note(&mut self, event: &TranscriptEvent, time: Millis, is_main: bool, failed: FailedHook<'_>) -> bool {
        match (failed.hook.event(), event) {
            ("PreToolUse" | "PostToolUse", TranscriptEvent::ToolCall(call)) => {
                let input =
                    failed.hook.handler().condition().and_then(|_| serde_json::from_str(&call.input.to_json()).ok());
                if failed.is_due(Some(call.name().as_str()), input.as_ref()) {
                    self.calls.insert(call.id.as_written().to_vec());
                }
                false
            }
            (_, TranscriptEvent::ToolResult(result)) => {
                self.calls.remove(result.call_id.as_written()) && !result.is_error
            }
            (_, TranscriptEvent::Prompt(_)) if is_main => {
                self.has_later_prompt |= time > failed.failure.time + SAME_OCCASION;
                false
            }
            ("UserPromptSubmit", TranscriptEvent::Reply(_) | TranscriptEvent::ToolCall(_)) => self.has_later_prompt,
            _ => false,
        }
    }
}
