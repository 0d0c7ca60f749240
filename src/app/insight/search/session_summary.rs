//! A session's title and folder, for a search that does not wait for history.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::app::history::summary::SessionSummary;
use crate::app::insight::lines::{for_each_candidate, for_each_line};
use crate::transcript::{Line, LineOrigin, TranscriptFile};

const HEAD_BYTES: u64 = 64 << 10;

/// The types of the lines that can change a session's title or its folder after it has started.
static LATER_CHANGES: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| AhoCorasick::new(["-title\"", "\"summary\"", "worktree-state"]).ok());

/// Parses the file up to its first reply, and after that only the few lines that matter.
pub(crate) fn summary_from(file: &TranscriptFile, session: &str) -> SessionSummary {
    let mut summary = SessionSummary::in_file(file, session);
    let note = |summary: &mut SessionSummary, line: &Line, origin: LineOrigin| {
        if origin.thread.session == session {
            summary.note_line(line, &origin);
            line.for_each_event(&origin, |event| summary.note_event(&event, line, &origin));
        }
    };
    // The search has already reported what cannot be read of this file.
    let mut end = 0;
    while end < file.size && summary.main.replied_at.is_none() {
        let span = end..end * 2 + HEAD_BYTES;
        let _ = for_each_line(file, &span, |line, origin| note(&mut summary, line, origin));
        end = span.end;
    }
    let find = |lines: &[u8]| LATER_CHANGES.as_ref()?.find(lines).map(|found| found.start());
    let _ = for_each_candidate(file, &(end..u64::MAX), find, |line, origin| note(&mut summary, line, origin));
    summary
}
