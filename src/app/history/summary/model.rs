//! The fields of a session's summary.
//!
//! They are stored as JSON in the column `outline` of `history.db`, so no field may be renamed there.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::tasks::Tasks;
use super::uses::Uses;
use super::window_evidence::WindowEvidence;
use crate::system::time::Millis;
use crate::transcript::files::FileKind;
use crate::transcript::{AgentState, Phase, PlanLimit, ServerState, TaskProgress, TranscriptFile};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SessionSummary {
    /// The name of the session's folder under `projects/`.
    pub project: Option<String>,
    /// The session id in the path of the transcript, if it differs from this session's id.
    pub filed_under: Option<String>,
    /// The earliest working directory, with its time. That directory decides which settings apply.
    pub(super) start: Option<(Millis, String)>,
    /// What `start` said before a tool rewrote the transcript, because the project was renamed.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub former_cwds: BTreeSet<String>,
    /// The repository of each git worktree that the session has been in, by the worktree's path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub repositories: BTreeMap<String, String>,
    pub branch: Option<String>,
    /// The worktree's name. The name is empty once the session has left the worktree.
    pub(super) worktree: Option<String>,
    pub entrypoint: Option<String>,
    pub(super) custom_title: Option<String>,
    pub(super) generated_title: Option<String>,
    /// The title that Claude Code 1.0 and 2.0 wrote.
    #[serde(rename = "summary")]
    pub(super) legacy_title: Option<String>,
    /// Claude Code's own total in dollars, which it writes on a clean exit.
    #[serde(rename = "client_total")]
    pub claude_code_total: Option<f64>,
    /// Claude Code has exited, and no conversation has followed.
    pub is_closed: Option<bool>,
    pub(super) limit: Option<PlanLimit>,
    /// Whether the session goes on by itself when that limit resets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continues_after_limit: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub uses_subscription: bool,
    /// When `/clear` started this session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleared_at: Option<Millis>,
    /// The id of the session in which the conversation went on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continued_in: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub teammate: Option<Teammate>,
    /// The teams that it has led.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub teams: BTreeSet<String>,
    /// When it last asked to stop each task or teammate.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub stop_requests: BTreeMap<String, Millis>,
    /// The name of each workflow, by the id of its run.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) workflows: BTreeMap<String, String>,
    pub five_hour_resets: BTreeSet<Millis>,
    /// The keys are the servers' names as tool names spell them.
    pub mcp_servers: BTreeMap<String, ServerState>,
    #[serde(skip_serializing_if = "Tasks::is_empty")]
    pub tasks: Tasks,
    #[serde(skip_serializing_if = "Uses::is_empty")]
    pub uses: Uses,
    pub main: ThreadSummary,
    pub(super) agents: BTreeMap<String, AgentSummary>,
    /// Calls of the `Agent` tool, by call id.
    pub(super) launches: BTreeMap<String, LaunchCall>,
    /// How each agent ended, as reported to its parent, by agent id.
    pub(super) ends: BTreeMap<String, AgentEnd>,
    /// Failed tool calls, by call id. They are kept until a merge shows which of them launched an agent.
    #[serde(skip)]
    pub(super) failed_calls: Vec<(String, AgentEnd)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ThreadSummary {
    /// A hash of the path of the file that this summary was read from.
    pub(super) source: Option<u32>,
    pub first_at: Option<Millis>,
    pub last_at: Option<Millis>,
    pub replied_at: Option<Millis>,
    /// The thread's latest phase, with the time of the line that set it.
    pub phase: Option<(Millis, Phase)>,
    /// The model that answered first in the range of lines that this summary covers.
    #[serde(skip)]
    pub(super) first_model: Option<String>,
    /// The model that answered last.
    pub model: Option<String>,
    /// The model id as it was requested. Only this form of the id has the suffix `[1m]`.
    pub requested_model: Option<String>,
    pub context_tokens: Option<u64>,
    #[serde(skip_serializing_if = "WindowEvidence::is_empty")]
    pub window: WindowEvidence,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub todos: Option<TaskProgress>,
    pub(super) first_prompt: Option<FirstPrompt>,
}

/// Who a session is, if it is a teammate in a pane of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Teammate {
    pub team: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct FirstPrompt {
    /// Whether the prompt is a slash command. A command becomes the session's title only if there is no other prompt.
    pub(super) is_command: bool,
    pub(super) at: Millis,
    pub(super) title: Option<String>,
    pub(super) hash: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct AgentSummary {
    pub(super) thread: ThreadSummary,
    pub(super) meta: Option<AgentMeta>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct AgentMeta {
    pub(super) written_at: Millis,
    pub(super) kind: Option<String>,
    pub(super) description: Option<String>,
    pub(super) call_id: Option<String>,
    pub(super) parent: Option<String>,
    pub(super) is_background: bool,
    pub(super) is_finished: bool,
    pub(super) is_stopped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) teammate_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) workflow_run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) workflow_phase: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct LaunchCall {
    pub(super) at: Option<Millis>,
    pub(super) caller: Option<String>,
    pub(super) kind: Option<String>,
    pub(super) description: Option<String>,
    pub(super) prompt_hash: Option<u64>,
    pub(super) agent: Option<String>,
    pub(super) end: Option<AgentEnd>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct AgentEnd {
    pub(super) at: Millis,
    pub(super) state: AgentState,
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

    /// The summary of a session whose stored one cannot be read. `times` are those of its first and last line.
    pub fn from_remains(cwd: Option<String>, title: Option<String>, times: (Option<Millis>, Option<Millis>)) -> Self {
        let (first_at, last_at) = times;
        let main = ThreadSummary { first_at, last_at, ..ThreadSummary::default() };
        // Any title that a transcript gives later replaces one of this kind.
        Self { start: first_at.zip(cwd), legacy_title: title, main, ..Self::default() }
    }

    pub fn agent_ids(&self) -> impl Iterator<Item = &String> {
        self.agents.keys()
    }

    pub fn title(&self) -> Option<&str> {
        let named = self.custom_title.as_ref().or(self.generated_title.as_ref()).or(self.legacy_title.as_ref());
        named.or(self.teammate.as_ref().map(|it| &it.name)).map(String::as_str).or(self.main.prompt_as_title())
    }

    pub fn cwd(&self) -> Option<&str> {
        self.start.as_ref().map(|(_, cwd)| cwd.as_str())
    }

    pub fn worktree(&self) -> Option<&str> {
        self.worktree.as_deref().filter(|name| !name.is_empty())
    }

    pub(super) fn thread(&mut self, agent: Option<&str>) -> &mut ThreadSummary {
        let Some(id) = agent else { return &mut self.main };
        // This is called several times for each line, mostly of a file that has one agent. `entry` would copy the id.
        if self.agents.len() == 1 && self.agents.keys().all(|only| only == id) {
            return self.agents.values_mut().next().map_or(&mut self.main, |agent| &mut agent.thread);
        }
        if !self.agents.contains_key(id) {
            self.agents.insert(id.to_owned(), AgentSummary::default());
        }
        self.agents.get_mut(id).map_or(&mut self.main, |agent| &mut agent.thread)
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

    /// Returns when the plan limit that stopped the session resets. Returns `None` if the limit has already reset, or a
    /// model has answered since it was hit.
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
                texts.extend([
                    &mut meta.kind,
                    &mut meta.description,
                    &mut meta.teammate_name,
                    &mut meta.workflow_phase,
                ]);
            }
        }
        for launch in self.launches.values_mut() {
            texts.extend([&mut launch.kind, &mut launch.description]);
        }
        let names = self.workflows.values_mut().chain(self.teammate.as_mut().map(|teammate| &mut teammate.name));
        for text in texts.into_iter().flatten().chain(names) {
            visit(text);
        }
        self.uses.for_each_name(visit);
    }
}

impl ThreadSummary {
    pub(super) fn prompt_as_title(&self) -> Option<&str> {
        self.first_prompt.as_ref()?.title.as_deref()
    }
}
