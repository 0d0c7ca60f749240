//! The small file that Claude Code keeps beside each subagent's transcript.

use crate::text::{self, json::Json};

const LABEL_COLUMNS: usize = 100;

/// The content of an `agent-<id>.meta.json`. Its text is shortened, and has its secrets masked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AgentMetadata {
    /// Such as `Explore`.
    pub agent_type: Option<String>,
    /// The task in a few words.
    pub description: Option<String>,
    /// The id of the call that started it.
    pub call_id: Option<String>,
    /// The id of the subagent that started this one. It is `None` if the main conversation started it.
    pub parent_id: Option<String>,
    /// Whether its parent goes on without waiting for it.
    pub is_background: bool,
    /// Whether it has ended.
    pub is_finished: bool,
    /// Whether the user stopped it.
    pub is_stopped: bool,
    /// Its name, if it is a member of a team.
    pub teammate_name: Option<String>,
    /// The phase of its workflow, if it is part of one.
    pub workflow_phase: Option<String>,
}

impl AgentMetadata {
    /// `None` if the bytes are not JSON, as when the file is caught half written.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let file = Json::parse(bytes)?;
        let label = |key| Some(text::excerpt(&file.get(key).text()?, LABEL_COLUMNS)).filter(|it| !it.is_empty());
        Some(Self {
            agent_type: label("agentType"),
            description: label("description"),
            teammate_name: label("name").filter(|_| file.get("teamName").is_present()),
            workflow_phase: label("workflowPhase"),
            call_id: file.get("toolUseId").string(),
            parent_id: file.get("parentAgentId").string(),
            is_background: file.get("requestShape").word() == b"background",
            is_finished: file.get("finished").is_true(),
            is_stopped: file.get("stoppedByUser").is_true(),
        })
    }
}
