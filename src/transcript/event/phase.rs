//! The states of a thread and the transitions between them. The history, the live view and the timeline all use these.

use serde::{Deserialize, Serialize};

use super::TranscriptEvent;
use crate::text::tool_name::ToolName;

/// What a session's main conversation, or one of its subagents, is doing between two events.
// `history.db` stores these names. It does not need to tell the three busy phases apart, so all are stored as
// `working`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// It waits for the model.
    #[serde(rename = "working")]
    Thinking,
    /// A tool is running, or awaits permission.
    #[serde(rename(serialize = "working"))]
    Calling,
    /// It waits for a subagent.
    #[serde(rename(serialize = "working"))]
    Delegating,
    /// It put a question or a plan to the user.
    Asking,
    /// The model wrote text and gave no stop reason. That ends the turn in old releases of Claude Code, but not in new
    /// ones.
    Spoke,
    /// Its turn is over.
    Done,
    /// Its turn ended with an error or at a plan limit.
    Failed,
    /// The user stopped its turn.
    Interrupted,
}

impl Phase {
    /// The phase that an event begins, or `None` if it changes nothing.
    pub fn after(event: &TranscriptEvent) -> Option<Self> {
        use TranscriptEvent::*;

        Some(match event {
            Prompt(_) | TeamMessage { .. } | RequestStarted | ToolResult(_) | TaskEnded(_) => Self::Thinking,
            Response(response) => match response.stop_reason.as_written() {
                b"" if response.has_text => Self::Spoke,
                b"" | b"tool_use" | b"pause_turn" => Self::Thinking,
                _ => Self::Done,
            },
            // A tool that asks the user is recorded as started only after the user has answered.
            CallStarted(call) if call.name().asks_the_user() => Self::Calling,
            ToolCall(call) | CallStarted(call) => Self::during_call(call.name()),
            TurnEnded => Self::Done,
            ApiError(_) | PlanLimit(_) => Self::Failed,
            Interruption => Self::Interrupted,
            _ => return None,
        })
    }

    /// The phase while a call of this tool has no result.
    pub fn during_call(tool: ToolName) -> Self {
        if tool.launches_agent() {
            Self::Delegating
        } else if tool.asks_the_user() {
            Self::Asking
        } else {
            Self::Calling
        }
    }

    /// Whether a turn is certainly under way.
    pub fn is_mid_turn(self) -> bool {
        matches!(self, Self::Thinking | Self::Calling | Self::Delegating | Self::Asking)
    }
}
