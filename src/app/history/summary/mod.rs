//! What is worth keeping of a session once its transcripts are gone.
//!
//! An outline is made from any run of lines, and outlines merge. So a file can be read in pieces, from a cursor, or
//! twice. Outlines are stored as JSON in `history.db`: never rename a field, and give any
//! change a new format number, or an older release would drop what it does not know.

mod agents;
mod limit;
mod notes;
mod tasks;
mod uses;
pub(crate) mod window_evidence;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use agents::{AgentState, LinkedAgent};
use serde::{Deserialize, Serialize};
pub(crate) use tasks::Progress;
use tasks::Tasks;
pub(crate) use uses::UseKind;
use uses::Uses;

use crate::app::history::summary::limit::Limit;
use crate::app::history::summary::window_evidence::WindowEvidence;
use crate::system::time::Millis;
use crate::transcript::{FileKind, TranscriptFile};

/// Only the first failures in a run of lines can be of a launch that came before that run.
const UNSETTLED_CALLS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SessionSummary {
    /// The name of its folder under `projects/`.
    pub project: Option<String>,
    /// The session that its file is named for, if that is another.
    pub filed_under: Option<String>,
    /// The earliest working directory, which decides the settings that apply.
    start: Option<(Millis, String)>,
    pub branch: Option<String>,
    /// Empty once the session has left it.
    worktree: Option<String>,
    pub entrypoint: Option<String>,
    custom_title: Option<String>,
    generated_title: Option<String>,
    /// The title that Claude Code 1.0 and 2.0 wrote.
    #[serde(rename = "summary")]
    legacy_title: Option<String>,
    /// The client's own total in dollars, which it writes on a clean exit.
    pub client_total: Option<f64>,
    /// No conversation has followed the client's exit.
    pub is_closed: Option<bool>,
    limit: Option<Limit>,
    pub five_hour_resets: BTreeSet<Millis>,
    /// By the server's name as tool names spell it.
    pub mcp_servers: BTreeMap<String, ServerState>,
    #[serde(skip_serializing_if = "Tasks::is_empty")]
    pub tasks: Tasks,
    #[serde(skip_serializing_if = "Uses::is_empty")]
    pub uses: Uses,
    pub main: ThreadSummary,
    agents: BTreeMap<String, AgentSummary>,
    /// Calls of the `Agent` tool, by call id.
    launches: BTreeMap<String, Launch>,
    /// What parents were told of an agent's end, by agent id.
    ends: BTreeMap<String, End>,
    /// Failed calls, until a merge has shown which of them were launches.
    #[serde(skip)]
    failed_calls: Vec<(String, End)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ServerState {
    Connected,
    Failed,
    NeedsAuth,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ThreadSummary {
    /// A hash of the path of the file that it was read from.
    source: Option<u32>,
    pub first_at: Option<Millis>,
    pub last_at: Option<Millis>,
    replied_at: Option<Millis>,
    pub phase: Option<(Millis, Phase)>,
    /// The model that answered first in this run of lines.
    #[serde(skip)]
    first_model: Option<String>,
    /// The model that answered last.
    pub model: Option<String>,
    /// As it was asked for, which is the only place that says `[1m]`.
    pub requested_model: Option<String>,
    pub context_tokens: Option<u64>,
    #[serde(skip_serializing_if = "WindowEvidence::is_empty")]
    pub window: WindowEvidence,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub todos: Option<Progress>,
    first_prompt: Option<FirstPrompt>,
}

/// Where the last line left a thread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    Working,
    /// It put a question or a plan to the user.
    Asking,
    /// Text with no stop reason: the end of a turn in old clients, and the middle of one in new.
    Spoke,
    Done,
    Failed,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct FirstPrompt {
    /// A slash command names a session only if nothing else does.
    is_command: bool,
    at: Millis,
    title: Option<String>,
    hash: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct AgentSummary {
    thread: ThreadSummary,
    meta: Option<AgentMeta>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct AgentMeta {
    written_at: Millis,
    kind: Option<String>,
    description: Option<String>,
    call_id: Option<String>,
    parent: Option<String>,
    is_background: bool,
    is_finished: bool,
    is_stopped: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Launch {
    at: Option<Millis>,
    caller: Option<String>,
    kind: Option<String>,
    description: Option<String>,
    prompt_hash: Option<u64>,
    agent: Option<String>,
    end: Option<End>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct End {
    at: Millis,
    state: AgentState,
}

impl SessionSummary {
    pub fn in_file(file: &TranscriptFile, session: &str) -> Self {
        let filed_under = file.session_id().filter(|&named| named != session).map(str::to_owned);
        let mut summary = Self { project: Some(file.project().to_owned()), filed_under, ..Self::default() };
        if file.kind != FileKind::AgentMeta {
            summary.thread(file.agent_id()).source =
                Some(xxhash_rust::xxh3::xxh3_64(file.path().as_os_str().as_encoded_bytes()) as u32);
        }
        summary
    }

    pub fn agent_ids(&self) -> impl Iterator<Item = &String> {
        self.agents.keys()
    }

    pub fn title(&self) -> Option<&str> {
        let named = self.custom_title.as_ref().or(self.generated_title.as_ref()).or(self.legacy_title.as_ref());
        named.map(String::as_str).or(self.main.prompt_as_title())
    }

    pub fn cwd(&self) -> Option<&str> {
        self.start.as_ref().map(|(_, cwd)| cwd.as_str())
    }

    pub fn worktree(&self) -> Option<&str> {
        self.worktree.as_deref().filter(|name| !name.is_empty())
    }

    fn threads(&self) -> impl Iterator<Item = &ThreadSummary> {
        std::iter::once(&self.main).chain(self.agents.values().map(|agent| &agent.thread))
    }

    pub fn first_at(&self) -> Option<Millis> {
        self.threads().filter_map(|thread| thread.first_at).min()
    }

    pub fn last_at(&self) -> Option<Millis> {
        self.threads().filter_map(|thread| thread.last_at).max()
    }

    /// When the plan limit that stopped the session resets, unless it has, or a model has answered since.
    pub fn limited_until(&self, now: Millis) -> Option<Millis> {
        let limit = self.limit.filter(|limit| limit.until > now)?;
        (self.main.replied_at <= Some(limit.hit_at)).then_some(limit.until)
    }

    /// Visits all text that a person or a model wrote, so that it can be masked. Paths and ids are left out.
    pub fn for_each_text(&mut self, mut visit: impl FnMut(&mut String)) {
        let mut texts = vec![
            &mut self.custom_title,
            &mut self.generated_title,
            &mut self.legacy_title,
            &mut self.branch,
            &mut self.worktree,
        ];
        texts.extend(self.main.first_prompt.as_mut().map(|prompt| &mut prompt.title));
        for agent in self.agents.values_mut() {
            texts.extend(agent.thread.first_prompt.as_mut().map(|prompt| &mut prompt.title));
            if let Some(meta) = &mut agent.meta {
                texts.extend([&mut meta.kind, &mut meta.description]);
            }
        }
        for launch in self.launches.values_mut() {
            texts.extend([&mut launch.kind, &mut launch.description]);
        }
        texts.into_iter().flatten().for_each(&mut visit);
        self.uses.for_each_name(visit);
    }

    /// Takes in an outline of lines that were read later.
    pub fn merge(&mut self, mut later: Self) {
        if later.main.is_stale_beside(&self.main) {
            std::mem::swap(self, &mut later);
        }
        // A subagent's file names the folder only if nothing else does.
        if later.main.last_at.is_some() || self.project.is_none() {
            update(&mut self.project, later.project);
        }
        update(&mut self.filed_under, later.filed_under);
        keep_least(&mut self.start, later.start);
        update(&mut self.branch, later.branch);
        update(&mut self.worktree, later.worktree);
        update(&mut self.entrypoint, later.entrypoint);
        update(&mut self.custom_title, later.custom_title);
        update(&mut self.generated_title, later.generated_title);
        update(&mut self.legacy_title, later.legacy_title);
        update(&mut self.client_total, later.client_total);
        update(&mut self.is_closed, later.is_closed);
        self.limit = self.limit.max(later.limit);
        self.five_hour_resets.extend(later.five_hour_resets);
        self.mcp_servers.extend(later.mcp_servers);
        self.tasks.merge(later.tasks);
        self.uses.merge(later.uses);
        self.main.merge(later.main);
        for (id, agent) in later.agents {
            let known = self.agents.entry(id).or_default();
            known.thread.merge(agent.thread);
            update(&mut known.meta, agent.meta);
        }
        for (id, launch) in later.launches {
            self.launches.entry(id).or_default().merge(launch);
        }
        later.ends.into_iter().for_each(|(id, end)| self.note_end(id, end));
        self.failed_calls.extend(later.failed_calls);
        self.settle_failed_calls();
        // Message text is kept only for as long as it serves as the title.
        if self.custom_title.is_some() || self.generated_title.is_some() || self.legacy_title.is_some() {
            self.main.first_prompt.iter_mut().for_each(|prompt| prompt.title = None);
        }
    }

    fn note_end(&mut self, agent: String, end: End) {
        self.ends.entry(agent).and_modify(|known| *known = end.max(*known)).or_insert(end);
    }

    fn settle_failed_calls(&mut self) {
        self.failed_calls.retain(|(id, end)| {
            self.launches.get_mut(id).map(|launch| launch.end = launch.end.max(Some(*end))).is_none()
        });
        self.failed_calls.truncate(UNSETTLED_CALLS);
    }
}

impl ThreadSummary {
    fn prompt_as_title(&self) -> Option<&str> {
        self.first_prompt.as_ref()?.title.as_deref()
    }

    /// An old copy of the file, as syncing between machines leaves. Within one file the order of lines decides.
    fn is_stale_beside(&self, other: &Self) -> bool {
        self.source != other.source && self.last_at.zip(other.last_at).is_some_and(|(own, other)| own < other)
    }

    fn merge(&mut self, mut later: Self) {
        if later.is_stale_beside(self) {
            std::mem::swap(self, &mut later);
        }
        keep_least(&mut self.first_at, later.first_at);
        keep_least(&mut self.first_prompt, later.first_prompt);
        self.last_at = self.last_at.max(later.last_at);
        self.replied_at = self.replied_at.max(later.replied_at);
        update(&mut self.source, later.source);
        update(&mut self.phase, later.phase);
        if self.model.is_some() && later.first_model.as_ref().is_some_and(|model| Some(model) != self.model.as_ref()) {
            self.window.note_model_change();
        }
        self.window.merge(later.window);
        if self.model.is_none() {
            self.first_model = later.first_model;
        }
        update(&mut self.model, later.model);
        update(&mut self.requested_model, later.requested_model);
        update(&mut self.context_tokens, later.context_tokens);
        update(&mut self.todos, later.todos);
    }
}

impl Launch {
    fn merge(&mut self, later: Self) {
        update(&mut self.at, later.at);
        update(&mut self.caller, later.caller);
        update(&mut self.kind, later.kind);
        update(&mut self.description, later.description);
        update(&mut self.prompt_hash, later.prompt_hash);
        update(&mut self.agent, later.agent);
        self.end = self.end.max(later.end);
    }
}

fn update<T>(known: &mut Option<T>, later: Option<T>) {
    if later.is_some() {
        *known = later;
    }
}

fn keep_least<T: Ord>(known: &mut Option<T>, other: Option<T>) {
    *known = known.take().into_iter().chain(other).min();
}
