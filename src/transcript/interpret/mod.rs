//! Turns a line into events. This is the only code that knows the names and shapes of a transcript's JSON.
//!
//! There is a file for each kind of line. Each hands its events to `emit`, in the order in which they happened.

mod assistant;
mod attachment;
mod bookkeeping;
mod context;
mod hook_runs;
mod plan_limit;
mod system;
mod user;
mod user_text;

pub(super) use context::context;
pub(super) use system::compaction;

use super::event::TranscriptEvent;
use super::record::Record;
use super::thread::LineOrigin;

pub(super) fn all<'a>(record: &Record<'a>, origin: &LineOrigin, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    match record.kind.word() {
        b"assistant" => {
            assistant::billing(record, emit);
            assistant::content(record, emit);
        }
        b"user" => user::interpret(record, origin, emit),
        b"attachment" => attachment::interpret(record, origin, emit),
        b"system" => system::interpret(record, origin, emit),
        b"progress" => assistant::agent_progress(record, emit),
        b"api-request" => emit(TranscriptEvent::RequestStarted),
        b"call-started" => assistant::call_started(record, emit),
        _ => bookkeeping::interpret(record, emit),
    }
}

/// Emits only the events that affect cost. A report that needs only cost is faster if it skips the other lines.
pub(super) fn billing<'a>(record: &Record<'a>, origin: &LineOrigin, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    match record.kind.word() {
        b"assistant" => assistant::billing(record, emit),
        b"progress" => assistant::agent_progress(record, emit),
        b"attachment" if origin.is_in_model_calls => attachment::model_call(record, emit),
        _ => {}
    }
}
