//! Lines of the role `user`: prompts, and the results of calls.

use super::{hook_runs, user_text};
use crate::text::json::Json;
use crate::transcript::event::text::Text;
use crate::transcript::event::{AgentState, Permission, TaskState, ToolOutput, TranscriptEvent};
use crate::transcript::record::{BlockKind, ContentBlock, Record};
use crate::transcript::thread::LineOrigin;

pub(super) fn interpret<'a>(record: &Record<'a>, origin: &LineOrigin, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    for block in &record.message.blocks {
        match block.kind {
            BlockKind::ToolResult => tool_result(record, block, origin, emit),
            BlockKind::Text if !record.is_meta => {
                if let Some(event) = user_text::interpret(block.body, record) {
                    emit(event);
                }
            }
            _ => {}
        }
    }
}

fn tool_result<'a>(
    record: &Record<'a>,
    result: &ContentBlock<'a>,
    origin: &LineOrigin,
    emit: &mut impl FnMut(TranscriptEvent<'a>),
) {
    let starts_with = |start: &str| result.body.word().starts_with(start.as_bytes());
    let call_id = Text::encoded(result.call_id);
    if let Some(run) = result.is_error.then(|| hook_runs::in_refused_call(record, result, origin)).flatten() {
        emit(run);
    }
    emit(TranscriptEvent::ToolResult(ToolOutput {
        call_id: call_id.clone(),
        content: Text::encoded(result.body),
        is_error: result.is_error,
        is_stopped_by_user: result.is_error
            && (starts_with("[Request interrupted") || record.denial_kind.word() == b"user-rejected"),
        is_refused: result.is_error && is_refusal(record),
        permission: permission(record),
    }));
    if record.ends_turn {
        emit(TranscriptEvent::TurnEnded);
    }
    if result.is_error {
        return;
    }
    if record.reports_group {
        let [team, run_id, name] = record.tool_use_result.fields(["team_name", "runId", "workflowName"]);
        emit(if team.is_present() {
            TranscriptEvent::TeammateStarted(Text::encoded(team))
        } else {
            TranscriptEvent::WorkflowStarted { run_id: Text::encoded(run_id), name: Text::encoded(name) }
        });
    }
    if record.reports_agent {
        let [status, agent_id] = record.tool_use_result.fields(["status", "agentId"]);
        // Before Claude Code had background agents, results had no status, and every result meant that the agent had
        // ended.
        let end = if status.is_present() { user_text::end_state(status.word()) } else { Some(AgentState::Completed) };
        emit(TranscriptEvent::AgentReported { call_id, agent_id: Text::encoded(agent_id), end });
    } else if starts_with("Task #") || starts_with("Updated task #") {
        emit(task_change(record.tool_use_result));
    }
}

/// A call that the user interrupts while it runs is marked as rejected too, but it had been accepted.
fn is_refusal(record: &Record) -> bool {
    match record.permission_decision.get("decision").word() {
        b"" => record.is_denied_by_person && record.whole.get("toolDenialBeforeRun").is_true(),
        decision => decision == b"reject",
    }
}

/// A source that starts with `user_` can also be the user's settings. Then there is a type of reason.
fn permission(record: &Record) -> Permission {
    let [source, reason] = record.permission_decision.fields(["source", "reasonType"]).map(Json::word);
    match (source, reason) {
        (b"", _) if record.is_denied_by_person => Permission::Asked,
        (b"", _) => Permission::Unknown,
        (_, b"") if source.starts_with(b"user_") => Permission::Asked,
        (_, b"classifier") => Permission::Judged,
        _ => Permission::Automatic,
    }
}

fn task_change(result: Json) -> TranscriptEvent {
    let [created, id, change] = result.fields(["task", "taskId", "statusChange"]);
    let new_status = change.get("to").word();
    let is_new = new_status.is_empty();
    let state = match new_status {
        b"completed" => TaskState::Completed,
        b"deleted" => TaskState::Deleted,
        _ => TaskState::Open,
    };
    TranscriptEvent::TaskChanged { id: Text::encoded(if is_new { created.get("id") } else { id }), state, is_new }
}
