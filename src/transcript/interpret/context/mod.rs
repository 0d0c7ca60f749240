//! Works out what each line sends to the model.

mod attachment;
mod message;
mod shape;

use crate::text::json::Json;
use crate::transcript::event::context::{ContextEvent, ContextSource, SentRequest, SentSize};
use crate::transcript::event::text::Text;
use crate::transcript::record::Record;

pub(in crate::transcript) fn context<'a>(record: &Record<'a>, emit: &mut dyn FnMut(ContextEvent<'a>)) {
    match record.kind.word() {
        b"assistant" if !record.is_synthetic() => message::assistant(record, emit),
        b"user" => message::user(record, emit),
        b"attachment" => attachment::interpret(record, emit),
        b"system" => system(record, emit),
        b"api-request-shape" => shape::of_request(record, emit),
        b"api-request" => {
            let [id, shape, kept, added] = record.whole.fields(["id", "shapeHash", "keep", "tail"]);
            emit(ContextEvent::Request(SentRequest {
                id: Text::encoded(id),
                shape_id: Text::encoded(shape),
                kept_messages: kept.counter() as usize,
                added_messages: texts(added),
            }));
        }
        b"fork-context-ref" => emit(ContextEvent::Inherited),
        _ => {}
    }
}

fn system<'a>(record: &Record<'a>, emit: &mut dyn FnMut(ContextEvent<'a>)) {
    let [subtype, content, compaction] = record.whole.fields(["subtype", "content", "compactMetadata"]);
    match subtype.word() {
        b"compact_boundary" => emit(ContextEvent::Compacted(texts(compaction.get("preservedMessages").get("uuids")))),
        // A copy with colours is only for the screen.
        b"local_command" if memchr::memmem::find(content.raw(), br"\u001b").is_none() => {
            let source = ContextSource::Other(Text::decoded(message::COMMANDS));
            emit(ContextEvent::Sent(source, SentSize::Bytes(content.text_len())));
        }
        _ => {}
    }
}

fn texts(list: Json) -> Vec<Text> {
    list.items().into_iter().map(Text::encoded).collect()
}
