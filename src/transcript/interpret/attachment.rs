//! Lines of the type `attachment`, with what Claude Code adds to the conversation.

use super::{assistant, hook_runs, user_text};
use crate::text::json::Json;
use crate::text::tool_name::ToolName;
use crate::transcript::event::text::{InputValue, Text};
use crate::transcript::event::{ModelResponse, ServerState, TranscriptEvent};
use crate::transcript::record::Record;
use crate::transcript::thread::LineOrigin;
use crate::transcript::usage::Usage;

pub(super) fn interpret<'a>(record: &Record<'a>, origin: &LineOrigin, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    let attachment = record.attachment;
    match type_of(attachment) {
        b"queued_command" => {
            if let Some(event) = user_text::interpret(attachment.get("prompt"), record) {
                emit(event);
            }
        }
        b"deferred_tools_delta" => server_states(attachment, emit),
        b"model_call" if origin.is_in_model_calls => model_call(record, emit),
        b"hook_system_message" => emit(TranscriptEvent::Notice(Text::encoded(attachment.get("content")))),
        kind if kind.starts_with(b"hook_") || kind == b"async_hook_response" => {
            if let Some(run) = hook_runs::in_attachment(kind, record, origin) {
                emit(run);
            }
            if kind == b"hook_stopped_continuation" {
                emit(TranscriptEvent::TurnEnded);
            }
        }
        _ => {}
    }
}

/// Returns the attachment's type. Claude Code writes the type first, so most attachments need not be parsed again.
pub(super) fn type_of<'a>(attachment: Json<'a>) -> &'a [u8] {
    let leading =
        attachment.raw().strip_prefix(br#"{"type":""#).and_then(|rest| rest.split(|&byte| byte == b'"').next());
    leading.unwrap_or_else(|| attachment.get("type").word())
}

fn server_states<'a>(delta: Json<'a>, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    let [tools, failed, needs_auth] = delta.fields(["addedNames", "failedMcpServers", "needsAuthMcpServers"]);
    let tools: Vec<_> = tools.items().into_iter().filter_map(Json::text).collect();
    let mut connected: Vec<_> = tools.iter().flat_map(|tool| ToolName::new(tool).possible_servers()).collect();
    connected.dedup();
    for server in connected {
        emit(TranscriptEvent::McpServer(server.to_owned(), ServerState::Connected));
    }
    for (servers, state) in [(failed, ServerState::Failed), (needs_auth, ServerState::NeedsAuth)] {
        for name in servers.items().into_iter().filter_map(|server| server.text().or(server.get("name").text())) {
            emit(TranscriptEvent::McpServer(ToolName::spell_server(&name), state));
        }
    }
}

/// A compaction names its model on one line, and its usage on a later one.
pub(super) fn model_call<'a>(record: &Record<'a>, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    let [kind, sent, came] = record.attachment.fields(["type", "sent", "came"]);
    if kind.word() != b"model_call" {
        return;
    }
    if sent.is_present() {
        emit(TranscriptEvent::CompactionRequest(Text::encoded(sent.get("model"))));
    }
    let [id, usage, stop_reason, stop_details] = came.fields(["requestId", "usage", "stop_reason", "stop_details"]);
    if let Some(usage) = Usage::parse(usage) {
        emit(TranscriptEvent::CompactionResponse(ModelResponse {
            request_id: Text::encoded(id),
            stop_reason: Text::encoded(stop_reason),
            refusal_category: assistant::refusal_category(stop_details),
            usage: Some(usage),
            line_uuid: Text::encoded(record.uuid),
            line_bytes: InputValue(record.whole),
            ..ModelResponse::default()
        }));
    }
}
