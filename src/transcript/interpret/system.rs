//! Lines of the type `system`, in which Claude Code reports on itself.

use super::{hook_runs, user_text};
use crate::text::json::Json;
use crate::text::parse_token_count;
use crate::transcript::event::text::Text;
use crate::transcript::event::{Compaction, TranscriptEvent};
use crate::transcript::record::Record;
use crate::transcript::thread::LineOrigin;

pub(super) fn interpret<'a>(record: &Record<'a>, origin: &LineOrigin, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    let [subtype, content, tag, hook_notice] = record.whole.fields(["subtype", "content", "tag", "promptHookNotice"]);
    if let Some(run) = hook_runs::in_blocked_prompt(record, hook_notice, content, origin) {
        return emit(run);
    }
    match subtype.word() {
        b"turn_duration" => emit(TranscriptEvent::TurnEnded),
        b"stop_hook_summary" => hook_runs::in_stop_summary(record, origin, emit),
        b"compact_boundary" => emit(TranscriptEvent::Compaction(read_compaction(record))),
        b"api_error" => emit(retry(record)),
        b"local_command" => {
            if let Some(TranscriptEvent::Command(command)) = user_text::interpret(content, record) {
                emit(TranscriptEvent::LocalCommand(command));
            }
            // `/context` records this in print mode.
            if let window @ 1.. = record.whole.get("contextUsage").get("raw_max_tokens").counter() {
                emit(TranscriptEvent::WindowStated(window));
            }
        }
        _ => {
            if let Some(window) = (tag.word() == b"auto_compact_window").then(|| raised_window(content)).flatten() {
                emit(TranscriptEvent::WindowStated(window));
            }
            let notice = content.word();
            if notice.starts_with(b"Usage limit reached") || notice.starts_with(b"Automatic continue cancelled") {
                let will_continue = memchr::memmem::find(notice, b"continue automatically").is_some();
                emit(TranscriptEvent::AutoContinue(will_continue));
            }
            if !notice.is_empty() {
                emit(TranscriptEvent::Notice(Text::encoded(content)));
            }
        }
    }
}

/// The compaction that a line marks, if it is a boundary.
pub(in crate::transcript) fn compaction(record: &Record) -> Option<Compaction> {
    let is_boundary = record.kind.word() == b"system" && record.whole.get("subtype").word() == b"compact_boundary";
    is_boundary.then(|| read_compaction(record))
}

fn read_compaction(record: &Record) -> Compaction {
    let [trigger, before, after] = record.whole.get("compactMetadata").fields(["trigger", "preTokens", "postTokens"]);
    let size = |tokens: Json| tokens.is_present().then(|| tokens.counter());
    Compaction { trigger: trigger.string(), tokens_before: size(before), tokens_after: size(after) }
}

fn retry<'a>(record: &Record<'a>) -> TranscriptEvent<'a> {
    let [error, attempt, max_attempts] = record.whole.fields(["error", "retryAttempt", "maxRetries"]);
    let [formatted, status] = error.fields(["formatted", "status"]);
    let cause = formatted.text().or(status.number().map(|status| status.to_string().into()));
    TranscriptEvent::Retry {
        attempt: attempt.counter(),
        max_attempts: max_attempts.counter(),
        cause: Text::decoded(cause.unwrap_or_default()),
    }
}

/// Reads the new size of the context window. It appears only in the message, as in "from 400k to 432k tokens".
fn raised_window(content: Json) -> Option<u64> {
    let prose = content.text()?;
    let size = prose.split(" to ").skip(1).find_map(|rest| parse_token_count(rest.split_once(" tokens")?.0));
    size.filter(|&tokens| tokens > 0)
}
