//! Lines with the model's answers and its calls.

use super::plan_limit;
use crate::text::json::{Json, Walker};
use crate::transcript::event::text::{InputValue, Text};
use crate::transcript::event::{AgentLaunch, AgentProgress, ModelResponse, TaskProgress, ToolUse, TranscriptEvent};
use crate::transcript::record::{BlockKind, Record};

pub(super) fn billing<'a>(record: &Record<'a>, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    if !record.is_synthetic() {
        emit(TranscriptEvent::Response(response(record)));
    } else if let Some(limit) = plan_limit::read(record) {
        emit(TranscriptEvent::PlanLimit(limit));
    }
}

fn response<'a>(record: &Record<'a>) -> ModelResponse<'a> {
    let message = &record.message;
    ModelResponse {
        message_id: Text::encoded(message.id),
        request_id: Text::encoded(record.request_id),
        model: Text::encoded(message.model),
        requested_model: Text::encoded(record.requested_model),
        stop_reason: Text::encoded(message.stop_reason),
        refusal_category: refusal_category(message.stop_details),
        usage: message.usage,
        has_text: record.first_text().is_present(),
        request_ref: Text::encoded(record.request_ref),
        copied_from: Text::encoded(record.copied_from),
        line_uuid: Text::encoded(record.uuid),
        line_bytes: InputValue(record.whole),
    }
}

pub(super) fn refusal_category(stop_details: Json) -> Text {
    if stop_details.is_present() { Text::encoded(stop_details.get("category")) } else { Text::default() }
}

pub(super) fn content<'a>(record: &Record<'a>, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    if record.is_api_error {
        return emit(TranscriptEvent::ApiError(Text::encoded(record.first_text())));
    }
    for block in &record.message.blocks {
        let text = Text::encoded(block.body);
        match block.kind {
            BlockKind::Text if record.is_synthetic() => emit(TranscriptEvent::Notice(text)),
            BlockKind::Text => emit(TranscriptEvent::Reply(text)),
            BlockKind::Thinking => emit(TranscriptEvent::Thinking(text)),
            BlockKind::ToolUse => {
                let call = tool_use(block.call_id, block.name, block.body);
                let meaning = meaning_of(&call);
                emit(TranscriptEvent::ToolCall(call));
                if let Some(meaning) = meaning {
                    emit(meaning);
                }
            }
            BlockKind::ToolResult | BlockKind::Media | BlockKind::Other => {}
        }
    }
}

pub(super) fn tool_use<'a>(id: Json<'a>, name: Json<'a>, input: Json<'a>) -> ToolUse<'a> {
    ToolUse { id: Text::encoded(id), name: name.text().unwrap_or_default(), input: InputValue(input) }
}

/// The extra event that a call implies if it uses a skill, replaces the to-do list, or starts or stops a task.
fn meaning_of<'a>(call: &ToolUse<'a>) -> Option<TranscriptEvent<'a>> {
    let input = call.input.0;
    match call.name().as_str() {
        "Skill" => Some(TranscriptEvent::SkillUsed(Text::encoded(input.get("skill")))),
        "TaskStop" => Some(TranscriptEvent::StopRequested(Text::encoded(input.get("task_id")))),
        "TodoWrite" => {
            let todos = input.get("todos").items();
            let done = todos.iter().filter(|todo| todo.get("status").word() == b"completed").count();
            Some(TranscriptEvent::TodoList(TaskProgress { done, total: todos.len() }))
        }
        _ if call.name().launches_agent() => {
            let [agent_type, description, prompt] =
                input.fields(["subagent_type", "description", "prompt"]).map(Text::encoded);
            Some(TranscriptEvent::AgentLaunched(AgentLaunch {
                call_id: call.id.clone(),
                agent_type,
                description,
                prompt,
            }))
        }
        _ => None,
    }
}

pub(super) fn call_started<'a>(record: &Record<'a>, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    let [id, name, input] = record.whole.fields(["toolUseId", "name", "input"]);
    emit(TranscriptEvent::CallStarted(tool_use(id, name, input)));
}

pub(super) fn agent_progress<'a>(record: &Record<'a>, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    // A shell's progress lines can be most of a file. Checking the prefix avoids parsing them a second time.
    if record.data.raw().starts_with(br#"{"type":"bash_progress""#) {
        return;
    }
    let (mut kind, mut agent_id, mut inner) = (Json::default(), Json::default(), None);
    // The walk fails only if the line has no `data`.
    let _ = Walker::new(record.data.raw()).object(|walker, key| match (key, walker.peek()) {
        (b"type", _) => walker.keep(&mut kind),
        (b"agentId", _) => walker.keep(&mut agent_id),
        (b"message", b'{') => Record::nested(walker).map(|line| inner = Some(line)),
        _ => walker.skip(),
    });
    if kind.word() == b"agent_progress"
        && let Some(inner) = &inner
    {
        let is_response = inner.kind.word() == b"assistant" && !inner.is_synthetic();
        emit(TranscriptEvent::AgentProgress(AgentProgress {
            agent_id: Text::encoded(agent_id),
            call_id: Text::encoded(record.parent_call_id),
            time: inner.time,
            calls: inner.message.blocks.iter().filter(|block| block.kind == BlockKind::ToolUse).count(),
            response: is_response.then(|| response(inner)),
        }));
    }
}
