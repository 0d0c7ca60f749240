//! Lines about the session as a whole, which are no part of the conversation.

use super::user_text;
use crate::transcript::event::text::Text;
use crate::transcript::event::{TitleKind, TranscriptEvent};
use crate::transcript::record::Record;

pub(super) fn interpret<'a>(record: &Record<'a>, emit: &mut impl FnMut(TranscriptEvent<'a>)) {
    let field = |key| record.whole.get(key);
    let title = |kind, key| TranscriptEvent::Title(kind, Text::encoded(field(key)));
    match record.kind.word() {
        b"custom-title" => emit(title(TitleKind::Custom, "customTitle")),
        b"ai-title" => emit(title(TitleKind::Generated, "aiTitle")),
        b"summary" => emit(title(TitleKind::Legacy, "summary")),
        b"worktree-state" => {
            let [name, path, original_cwd] =
                field("worktreeSession").fields(["worktreeName", "worktreePath", "originalCwd"]).map(Text::encoded);
            emit(TranscriptEvent::Worktree(name));
            if !path.as_written().is_empty() {
                emit(TranscriptEvent::WorktreeLocation { path, original_cwd });
            }
        }
        b"continued-in" => {
            emit(TranscriptEvent::ContinuedIn(Text::encoded(field("continuedInSessionId"))));
            emit(TranscriptEvent::Exit { total_usd: None });
        }
        b"api-request-route" if field("credential").word() == b"login" => emit(TranscriptEvent::Subscription),
        b"cost-state" => emit(TranscriptEvent::Exit { total_usd: field("totalCostUSD").number() }),
        b"queue-operation" => {
            let [operation, content] = record.whole.fields(["operation", "content"]);
            if operation.word() == b"enqueue"
                && let Some(TranscriptEvent::TaskEnded(end)) = user_text::interpret(content, record)
            {
                emit(TranscriptEvent::TaskEndQueued(end));
            }
        }
        _ => {}
    }
}
