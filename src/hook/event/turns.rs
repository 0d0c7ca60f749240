//! Events of a turn: prompts, replies, agents, tasks and stops.

use super::common::Common;
use super::values::{ApiError, ExpansionType, InterruptReason, InterruptSource, NotificationType, PromptSource};
use crate::hook::wire::wire_structs;

wire_structs! {
    /// A prompt was submitted, before any slash command is expanded.
    UserPromptSubmit {
        /// The fields that every event has.
        common: Common,
        /// Its text.
        prompt: String,
        /// Who sent it.
        source: Option<PromptSource>,
        /// The session's title.
        session_title: Option<String>,
        /// Images and documents that came with it.
        attachments: Option<Vec<Attachment>>,
    }

    /// A typed `/command` is being expanded.
    UserPromptExpansion {
        /// The fields that every event has.
        common: Common,
        /// What kind of command it is.
        expansion_type: ExpansionType,
        /// Its name.
        command_name: String,
        /// What followed the name.
        command_args: String,
        /// Where it comes from.
        command_source: Option<String>,
        /// The prompt as it was typed.
        prompt: String,
    }

    /// Some lines of a reply are about to be shown.
    MessageDisplay {
        /// The fields that every event has.
        common: Common,
        /// The turn.
        turn_id: String,
        /// The message. This is not the API's id.
        message_id: String,
        /// Which batch of lines this is, from 0.
        index: u64,
        /// Whether it is the last.
        is_final as "final": bool,
        /// The lines.
        delta: String,
    }

    /// Claude Code wants the user's attention.
    Notification {
        /// The fields that every event has.
        common: Common,
        /// What it says.
        message: String,
        /// Its title.
        title: Option<String>,
        /// Why it wants attention.
        notification_type: NotificationType,
    }

    /// The main agent has finished. It does not fire on an interrupt or an API error.
    Stop {
        /// The fields that every event has.
        common: Common,
        /// A Stop hook has already kept this turn going. Block again only if you mean to loop.
        stop_hook_active: bool,
        /// The text of the last reply.
        last_assistant_message: Option<String>,
        /// Work that will wake the session again.
        background_tasks: Option<Vec<BackgroundTask>>,
        /// Schedules that will wake the session again.
        session_crons: Option<Vec<SessionCron>>,
    }

    /// An API error ended the turn.
    StopFailure {
        /// The fields that every event has.
        common: Common,
        /// Its kind.
        error: ApiError,
        /// Details of the error.
        error_details: Option<String>,
        /// The error's text.
        last_assistant_message: Option<String>,
    }

    /// An interrupt ended the main turn.
    Interrupt {
        /// The fields that every event has.
        common: Common,
        /// Who interrupted.
        source: InterruptSource,
        /// Why the turn was interrupted.
        reason: InterruptReason,
        /// `terminal` or `client`.
        via: Option<String>,
    }

    /// A subagent was spawned or resumed.
    SubagentStart {
        /// The fields that every event has.
        common: Common,
        /// Its id.
        agent_id: String,
        /// Its type.
        agent_type: String,
    }

    /// A subagent has finished. Claude Code's own agents, such as compaction, fire it too.
    SubagentStop {
        /// The fields that every event has.
        common: Common,
        /// A Stop hook has already kept this turn going. Block again only if you mean to loop.
        stop_hook_active: bool,
        /// The subagent's id.
        agent_id: String,
        /// The subagent's type. It is empty for Claude Code's own agents.
        agent_type: String,
        /// The path of the subagent's own transcript.
        agent_transcript_path: String,
        /// The text of the last reply.
        last_assistant_message: Option<String>,
        /// Work that will wake the session again.
        background_tasks: Option<Vec<BackgroundTask>>,
        /// Schedules that will wake the session again.
        session_crons: Option<Vec<SessionCron>>,
    }

    /// A task is being created.
    TaskCreated {
        /// The fields that every event has.
        common: Common,
        /// The task's id.
        task_id: String,
        /// Its title.
        task_subject: String,
        /// Its description.
        task_description: Option<String>,
        /// The teammate, in an agent team.
        teammate_name: Option<String>,
        /// The team. Claude Code has deprecated it.
        team_name: Option<String>,
    }

    /// A task is being marked as done.
    TaskCompleted {
        /// The fields that every event has.
        common: Common,
        /// The task's id.
        task_id: String,
        /// Its title.
        task_subject: String,
        /// Its description.
        task_description: Option<String>,
        /// The teammate, in an agent team.
        teammate_name: Option<String>,
        /// The team. Claude Code has deprecated it.
        team_name: Option<String>,
    }

    /// A teammate is about to go idle.
    TeammateIdle {
        /// The fields that every event has.
        common: Common,
        /// The teammate.
        teammate_name: String,
        /// The team. Claude Code has deprecated it.
        team_name: Option<String>,
    }

    /// An image or a document in a prompt.
    Attachment {
        /// `image` or `document`.
        kind as "type": String,
        /// Its media type.
        media_type: Option<String>,
        /// Its file.
        file_path: Option<String>,
    }

    /// Work that is still running.
    BackgroundTask {
        /// Its id.
        id: String,
        /// Such as `shell`, `subagent`, `monitor` or `workflow`.
        kind as "type": String,
        /// Its status.
        status: String,
        /// What it does.
        description: String,
        /// A shell's command.
        command: Option<String>,
        /// A subagent's type.
        agent_type: Option<String>,
        /// An MCP task's server.
        server: Option<String>,
        /// An MCP task's tool.
        tool: Option<String>,
        /// A workflow's name.
        name: Option<String>,
    }

    /// A prompt that is scheduled.
    SessionCron {
        /// Its id.
        id: String,
        /// A cron expression.
        schedule: String,
        /// Whether it repeats.
        recurring: bool,
        /// The prompt.
        prompt: String,
    }
}
