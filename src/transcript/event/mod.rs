//! The events that a transcript line can record. Cost, session summaries, hook runs and the live feed are all computed
//! from these events.

pub(super) mod context;
pub(crate) mod hook_run;
pub(super) mod phase;
pub(super) mod text;

use std::borrow::Cow;

use hook_run::{HookRun, HookText};
use serde::{Deserialize, Serialize};
use text::{InputValue, Text};

use super::usage::Usage;
use crate::system::time::Millis;
use crate::text::tool_name::ToolName;

/// One event that a line records. A line can record several events, or none that this release knows.
///
/// Times are milliseconds since the Unix epoch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TranscriptEvent<'a> {
    /// What the user typed, or the task that a subagent was given.
    Prompt(Text<'a>),
    /// A slash command or a `!` shell line, as the user typed it.
    Command(Text<'a>),
    /// A slash command that Claude Code answered by itself.
    LocalCommand(Text<'a>),
    /// Another member of a team wrote to this thread.
    #[non_exhaustive]
    TeamMessage {
        /// The sender's name.
        from: Text<'a>,
        /// What it says. If the sender has only finished its turn, this says so.
        text: Text<'a>,
    },
    /// The user stopped the turn.
    Interruption,

    /// A request was sent to the model.
    RequestStarted,
    /// A request failed, and will be sent again.
    #[non_exhaustive]
    Retry {
        /// Counted from 1.
        attempt: u64,
        /// How many there will be at most.
        max_attempts: u64,
        /// The error, or the HTTP status.
        cause: Text<'a>,
    },
    /// The model answered. Each block of an answer has its own line, and each of those lines repeats this event.
    Response(ModelResponse<'a>),
    /// Text that the model wrote.
    Reply(Text<'a>),
    /// The model's thinking, which is often left empty.
    Thinking(Text<'a>),
    /// The request failed, and will not be retried.
    ApiError(Text<'a>),
    /// A limit of the user's plan stopped the session.
    PlanLimit(PlanLimit),
    /// Whether the session will go on by itself when that limit resets.
    AutoContinue(bool),
    /// Requests are made with a subscription, and so count against its limits.
    Subscription,
    /// The turn is over.
    TurnEnded,

    /// The model asked for a tool.
    ToolCall(ToolUse<'a>),
    /// A call was permitted, and began to run. This can reach the disk before the call itself.
    CallStarted(ToolUse<'a>),
    /// A call ended.
    ToolResult(ToolOutput<'a>),
    /// A hook ran. A hook that succeeds without output leaves no record, except on Stop.
    HookRun(HookRun, HookText<'a>),
    /// A call of the `Skill` tool named this skill.
    SkillUsed(Text<'a>),
    /// A call of `TodoWrite` replaced the thread's list.
    TodoList(TaskProgress),
    /// A task of the session's list was created or updated.
    #[non_exhaustive]
    TaskChanged {
        /// The task's id.
        id: Text<'a>,
        /// Its state from now on.
        state: TaskState,
        /// Whether it was just created.
        is_new: bool,
    },

    /// A call starts a subagent.
    AgentLaunched(AgentLaunch<'a>),
    /// A call's result names its subagent.
    #[non_exhaustive]
    AgentReported {
        /// The id of the call.
        call_id: Text<'a>,
        /// The subagent's id. Early releases of Claude Code leave it empty.
        agent_id: Text<'a>,
        /// `None` if the subagent goes on in the background.
        end: Option<AgentState>,
    },
    /// A call started a member of the team with this name.
    TeammateStarted(Text<'a>),
    /// A call started a workflow.
    #[non_exhaustive]
    WorkflowStarted {
        /// The id of the run, which also names the folder of its agents.
        run_id: Text<'a>,
        /// The workflow's name.
        name: Text<'a>,
    },
    /// A call asks to stop the task with this id, or the teammate with this name.
    StopRequested(Text<'a>),
    /// A copy of a subagent's line, which some releases of Claude Code write into its parent's transcript.
    AgentProgress(AgentProgress<'a>),
    /// The model was told that a background agent or shell has ended.
    TaskEnded(TaskEnd<'a>),
    /// A background agent or shell has ended, and the model has yet to be told.
    TaskEndQueued(TaskEnd<'a>),

    /// The conversation was replaced by a summary.
    Compaction(Compaction),
    /// This model was asked for such a summary.
    CompactionRequest(Text<'a>),
    /// The response to a compaction request. It does not name its model.
    CompactionResponse(ModelResponse<'a>),
    /// Claude Code named the size of its context window, in tokens.
    WindowStated(u64),

    /// A remark by Claude Code, or a hook's message to the user.
    Notice(Text<'a>),
    /// The name and state of an MCP server. The name is spelt as [`ToolName::spell_server`] spells it.
    McpServer(String, ServerState),
    /// The session was given a title.
    Title(TitleKind, Text<'a>),
    /// The session entered the worktree of this name, or left it if the name is empty.
    Worktree(Text<'a>),
    /// Where the worktree is that the session entered.
    #[non_exhaustive]
    WorktreeLocation {
        /// The worktree's folder.
        path: Text<'a>,
        /// The folder that the session came from.
        original_cwd: Text<'a>,
    },
    /// The conversation goes on in the session with this id.
    ContinuedIn(Text<'a>),
    /// Claude Code exited, or went on in another session.
    #[non_exhaustive]
    Exit {
        /// Claude Code's own total for the session, in dollars.
        total_usd: Option<f64>,
    },
}

/// The facts about a model's answer, without its content.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelResponse<'a> {
    /// The API's id for the message. Copies of the line keep it.
    pub message_id: Text<'a>,
    /// The API's id for the request.
    pub request_id: Text<'a>,
    /// The model that answered.
    pub model: Text<'a>,
    /// The model's name in the request. Only this name carries the `[1m]` suffix.
    pub requested_model: Text<'a>,
    /// Empty while the answer is incomplete.
    pub stop_reason: Text<'a>,
    /// Why the model refused, if it did.
    pub refusal_category: Text<'a>,
    /// The tokens that were used.
    pub usage: Option<Usage<'a>>,
    pub(crate) has_text: bool,
    /// Claude Code's own id for the request, which no gateway can change.
    pub(crate) request_ref: Text<'a>,
    /// The id of the session that made the request, if this line is a fork's copy.
    pub(crate) copied_from: Text<'a>,
    /// This field and `line_bytes` identify the response when it has neither a message id nor a request id.
    pub(crate) line_uuid: Text<'a>,
    pub(crate) line_bytes: InputValue<'a>,
}

/// A call of a tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolUse<'a> {
    /// The id that the call's result repeats.
    pub id: Text<'a>,
    pub(super) name: Cow<'a, str>,
    /// What the tool was given.
    pub input: InputValue<'a>,
}

impl ToolUse<'_> {
    /// The tool.
    pub fn name(&self) -> ToolName<'_> {
        ToolName::new(&self.name)
    }
}

/// The result of a call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolOutput<'a> {
    /// The id of the call.
    pub call_id: Text<'a>,
    /// What the model was told.
    pub content: Text<'a>,
    /// Whether the call failed or was refused.
    pub is_error: bool,
    /// Whether it was the user who refused or interrupted it.
    pub is_stopped_by_user: bool,
    /// Whether it never ran, because the user or a rule said no.
    pub is_refused: bool,
    /// Who decided whether it may run.
    pub permission: Permission,
}

/// Who decided whether a call may run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Permission {
    /// The transcript does not say.
    #[default]
    Unknown,
    /// A rule, a hook or the permission mode.
    Automatic,
    /// A model judged it, in auto mode.
    Judged,
    /// The user was asked.
    Asked,
}

/// The call that starts a subagent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgentLaunch<'a> {
    /// The id of the call.
    pub call_id: Text<'a>,
    /// Empty for the general-purpose agent.
    pub agent_type: Text<'a>,
    /// The task in a few words.
    pub description: Text<'a>,
    /// The task in full.
    pub prompt: Text<'a>,
}

/// What a parent's transcript repeats of a subagent's line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgentProgress<'a> {
    /// The subagent's id.
    pub agent_id: Text<'a>,
    /// The id of the call that started it.
    pub call_id: Text<'a>,
    /// The time of the subagent's line.
    pub time: Option<i64>,
    /// Present if that line was an answer of the model.
    pub response: Option<ModelResponse<'a>>,
    /// How many calls that line made.
    pub calls: usize,
}

/// The end of a background agent or shell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TaskEnd<'a> {
    /// The id of the agent or the shell.
    pub task_id: Text<'a>,
    /// `None` for a status that this release does not know.
    pub state: Option<AgentState>,
    /// A one-line summary of how the task ended.
    pub summary: Text<'a>,
    /// All that the model is told, which includes an agent's result.
    pub message: Text<'a>,
    /// When it ended, if the line says so. The line may be written much later.
    pub sent_at: Option<i64>,
}

/// A point where the conversation was replaced by a summary.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compaction {
    /// `manual` or `auto`.
    pub trigger: Option<String>,
    /// The size of the context before.
    pub tokens_before: Option<u64>,
    /// The size of the context after. Claude Code records it from 2.1.143 on.
    pub tokens_after: Option<u64>,
}

// The types from here on are stored in `history.db`, so their fields and variants keep their names.

/// A limit of the user's plan that was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlanLimit {
    /// When it was reached.
    pub hit_at: Millis,
    /// When it resets.
    pub until: Millis,
    /// Whether the server said that it is the five-hour limit.
    pub is_five_hour: bool,
}

/// Whether a subagent is still running, and if not, how it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentState {
    /// It has not ended.
    Running,
    /// It finished its task.
    Completed,
    /// It ended with an error.
    Failed,
    /// The user or its parent stopped it.
    Stopped,
    /// No end was recorded, and the Claude Code process that ran the subagent is gone.
    Unknown,
}

impl AgentState {
    /// The name that JSON reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
            Self::Unknown => "unknown",
        }
    }
}

/// How much of a list of tasks is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskProgress {
    /// The tasks that are completed.
    pub done: usize,
    /// All tasks.
    pub total: usize,
}

/// The state of one task of a session's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TaskState {
    /// Pending or in progress.
    Open,
    /// Done.
    Completed,
    /// Taken off the list.
    Deleted,
}

/// Whether Claude Code could reach an MCP server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServerState {
    /// It offers tools.
    Connected,
    /// It did not start, or did not answer.
    Failed,
    /// The user has to sign in.
    NeedsAuth,
}

/// Where a session's title comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TitleKind {
    /// The user chose it.
    Custom,
    /// A model wrote it.
    Generated,
    /// The summary that earlier releases of Claude Code wrote in place of a title.
    Legacy,
}
