//! What an attachment sends. Its line says so in `rendered`, and the attachment itself names the parts of that text.

use super::message::for_each_size;
use super::shape::{self, Definition};
use crate::text::json::Json;
use crate::text::tool_name::ToolName;
use crate::transcript::event::context::{ContextEvent, ContextSource, SentSize};
use crate::transcript::event::text::Text;
use crate::transcript::interpret::attachment::type_of;
use crate::transcript::record::Record;

/// This is recorded around a rendered text, but is not sent in a message of the role `system`.
const REMINDER_TAGS: u64 = "<system-reminder>\n\n</system-reminder>".len() as u64;
/// The first release that is known to write `rendered`.
const RENDERED_SINCE: [u32; 3] = [2, 1, 275];

type Pieces<'a> = Vec<(ContextSource<'a>, u64)>;

pub(super) fn interpret<'a>(record: &Record<'a>, emit: &mut dyn FnMut(ContextEvent<'a>)) {
    let (attachment, kind) = (record.attachment, type_of(record.attachment));
    match kind {
        b"prompt_snapshot" => return shape::of_snapshot(attachment, emit),
        b"deferred_tools_record" => {
            return attachment
                .get("entries")
                .items()
                .into_iter()
                .for_each(|it| emit(Definition::read(it).as_deferred()));
        }
        _ => {}
    }
    let [rendered, role, version] = record.whole.fields(["rendered", "renderedRole", "version"]);
    if !rendered.is_present() && (writes_rendered(version) || !was_sent_by_old_releases(kind, attachment)) {
        return;
    }
    let (rest, named) = sources(kind, attachment);
    let mut bytes = 0;
    for message in rendered.items() {
        for_each_size(message.get("content"), |size| match size {
            SentSize::Bytes(size) if role.word() == b"system" => bytes += size.saturating_sub(REMINDER_TAGS),
            SentSize::Bytes(size) => bytes += size,
            other => emit(ContextEvent::Sent(rest.clone(), other)),
        });
    }
    if !rendered.is_present() {
        bytes = if named.is_empty() { unrendered_size(attachment) } else { named.iter().map(|(_, size)| size).sum() };
    }
    for (source, size) in named {
        // What was rendered can be shorter than what was recorded, as when it is moved to a file.
        let size = size.min(bytes);
        bytes -= size;
        emit(ContextEvent::Sent(source, SentSize::Bytes(size)));
    }
    emit(ContextEvent::Sent(rest, SentSize::Bytes(bytes)));
}

fn writes_rendered(version: Json) -> bool {
    let version = version.text().unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    numbers[..] >= RENDERED_SINCE[..]
}

fn was_sent_by_old_releases(kind: &[u8], attachment: Json) -> bool {
    match kind {
        b"hook_success" => matches!(attachment.get("hookEvent").word(), b"SessionStart" | b"UserPromptSubmit"),
        b"hook_additional_context" | b"hook_blocking_error" => true,
        b"command_permissions" | b"model_call" | b"structured_output" => false,
        _ => !kind.starts_with(b"hook_"),
    }
}

fn unrendered_size(attachment: Json) -> u64 {
    let content = attachment.get("content");
    if content.is_present() { content } else { attachment }.raw().len() as u64
}

/// The source of the attachment as a whole, and the pieces of it that have sources of their own.
fn sources<'a>(kind: &'a [u8], attachment: Json<'a>) -> (ContextSource<'a>, Pieces<'a>) {
    let field = |key| Text::encoded(attachment.get(key));
    // Each entry is followed by a line break.
    let entries = |names: &str, texts: &str, source: fn(Json<'a>) -> ContextSource<'a>| -> Pieces<'a> {
        let [names, texts] = attachment.fields([names, texts]).map(Json::items);
        names.into_iter().zip(texts).map(|(name, text)| (source(name), text.text_len() + 1)).collect()
    };
    let whole = |source| (source, Vec::new());
    match kind {
        b"instructions" => {
            let file = |file: Json<'a>| {
                let [path, content] = file.fields(["path", "content"]);
                (ContextSource::InstructionFile(Text::encoded(path)), content.text_len())
            };
            (
                ContextSource::InstructionFile(Text::default()),
                attachment.get("files").items().into_iter().map(file).collect(),
            )
        }
        b"nested_memory" => whole(ContextSource::InstructionFile(field("path"))),
        b"skill_listing" => (ContextSource::ListedSkill(Text::default()), listed_skills(attachment)),
        b"agent_listing_delta" => (
            ContextSource::ListedAgent(Text::default()),
            entries("addedTypes", "addedLines", |name| ContextSource::ListedAgent(Text::encoded(name))),
        ),
        b"mcp_instructions_delta" => (
            ContextSource::McpServer(String::new()),
            entries("addedNames", "addedBlocks", |name| {
                ContextSource::McpServer(ToolName::spell_server(&name.text().unwrap_or_default()))
            }),
        ),
        b"deferred_tools_delta" => {
            let mut names = entries("addedNames", "addedLines", shape::source_of_tool);
            names.retain(|(source, _)| matches!(source, ContextSource::McpServer(_)));
            (ContextSource::Other(Text::decoded("names of deferred tools")), names)
        }
        b"file" => whole(ContextSource::AttachedFile(field("filename"))),
        b"queued_command" if attachment.get("prompt").word().starts_with(b"<task-notification") => {
            whole(ContextSource::Other(Text::decoded("results of background tasks")))
        }
        b"queued_command" => whole(ContextSource::Prompt),
        _ if kind.starts_with(b"hook_") || kind == b"async_hook_response" => {
            whole(ContextSource::Hook(field("hookEvent")))
        }
        _ => whole(ContextSource::Other(Text::decoded(String::from_utf8_lossy(kind).replace('_', " ")))),
    }
}

/// An entry is `- name: description`, or `- name` alone. A description can have lines that look like entries, so the
/// list of names decides where there is one.
fn listed_skills(listing: Json) -> Pieces {
    let [content, names] = listing.fields(["content", "names"]);
    let names: Vec<_> = names.items().into_iter().filter_map(Json::text).collect();
    let mut pieces = Pieces::new();
    for line in content.text().unwrap_or_default().split_inclusive('\n') {
        let entry = line.strip_prefix("- ").map(str::trim_end);
        let entry = entry.map(|entry| entry.split_once(": ").map_or((entry, false), |(name, _)| (name, true)));
        let is_name =
            |name: &str| if names.is_empty() { !name.contains(' ') } else { names.iter().any(|it| it == name) };
        if let Some((name, has_description)) = entry.filter(|(name, _)| is_name(name)) {
            let source = if has_description { ContextSource::ListedSkill } else { ContextSource::ListedSkillName };
            pieces.push((source(Text::decoded(name.to_owned())), 0));
        }
        if let Some((_, bytes)) = pieces.last_mut() {
            *bytes += line.len() as u64;
        }
    }
    pieces
}
