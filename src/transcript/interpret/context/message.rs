//! What the messages of the user and the model send.

use crate::text::json::Json;
use crate::transcript::event::context::{AnswerFacts, ContextEvent, ContextSource, SentSize};
use crate::transcript::event::text::Text;
use crate::transcript::interpret::assistant::tool_use;
use crate::transcript::record::{BlockKind, Record};

pub(super) const COMMANDS: &str = "commands and their output";

pub(super) fn assistant<'a>(record: &Record<'a>, emit: &mut dyn FnMut(ContextEvent<'a>)) {
    let message = &record.message;
    emit(ContextEvent::Answer(AnswerFacts {
        request_id: Text::encoded(record.request_ref),
        cache_minutes: match record.cache_lifetime.word() {
            b"5m" => Some(5),
            b"1h" => Some(60),
            _ => None,
        },
        miss_reason: Text::encoded(message.diagnostics.get("cache_miss_reason").get("type")),
        thinking_tokens: message.usage.and_then(|usage| usage.counters.thinking),
    }));
    for block in &message.blocks {
        let (source, bytes) = match block.kind {
            BlockKind::Text => (ContextSource::Reply, block.body.text_len()),
            BlockKind::Thinking => (ContextSource::Thinking, block.body.text_len()),
            BlockKind::ToolUse => (
                ContextSource::ToolCall(tool_use(block.call_id, block.name, block.body)),
                block.name.text_len() + block.body.raw().len() as u64,
            ),
            _ => continue,
        };
        emit(ContextEvent::Sent(source, SentSize::Bytes(bytes)));
    }
}

pub(super) fn user<'a>(record: &Record<'a>, emit: &mut dyn FnMut(ContextEvent<'a>)) {
    for block in &record.message.blocks {
        match block.kind {
            BlockKind::Text => {
                emit(ContextEvent::Sent(source_of_text(record, block.body), SentSize::Bytes(block.body.text_len())));
            }
            BlockKind::Media => emit(ContextEvent::Sent(ContextSource::Prompt, SentSize::Unknown)),
            BlockKind::ToolResult => for_each_size(block.body, |size| {
                emit(ContextEvent::Sent(ContextSource::ToolResult(Text::encoded(block.call_id)), size));
            }),
            _ => {}
        }
    }
}

/// `content` is a string, or a list of blocks.
pub(super) fn for_each_size<'a>(content: Json<'a>, mut visit: impl FnMut(SentSize<'a>)) {
    if !content.raw().starts_with(b"[") {
        return visit(SentSize::Bytes(content.text_len()));
    }
    for block in content.items() {
        let [kind, text, tool] = block.fields(["type", "text", "tool_name"]);
        visit(match kind.word() {
            b"text" => SentSize::Bytes(text.text_len()),
            b"tool_reference" => SentSize::ToolDefinition(Text::encoded(tool)),
            b"image" | b"document" => SentSize::Unknown,
            _ => SentSize::Bytes(block.raw().len() as u64),
        });
    }
}

fn source_of_text<'a>(record: &Record<'a>, text: Json<'a>) -> ContextSource<'a> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| text.word().starts_with(start.as_bytes()));
    let other = |name: &'static str| ContextSource::Other(Text::decoded(name));
    if starts_with(&["<command-", "<local-command-", "<bash-"]) {
        return other(COMMANDS);
    }
    if starts_with(&["<task-notification"]) {
        return other("results of background tasks");
    }
    if !record.is_meta {
        return ContextSource::Prompt;
    }
    let [is_summary, skill_call] = record.whole.fields(["isCompactSummary", "sourceToolUseID"]);
    if is_summary.is_true() {
        ContextSource::Summary
    } else if skill_call.is_present() || starts_with(&["Base directory for this skill"]) {
        ContextSource::SkillBody(Text::encoded(skill_call))
    } else if starts_with(&["Stop hook feedback"]) {
        ContextSource::Hook(Text::decoded("Stop"))
    } else {
        other("notes from Claude Code")
    }
}
