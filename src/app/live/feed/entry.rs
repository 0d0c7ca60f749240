//! One entry of the feed. All its text is sanitised, masked and short.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::call_clock::CallTimes;
use crate::system::time::Millis;
use crate::transcript::{AgentState, HookRun, Line, Permission, Phase, Thread};

/// The position of a line in its file, from which the whole line can be read again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LinePlace {
    pub path: Arc<Path>,
    pub offset: u64,
    pub end: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FeedEntry {
    /// Reading the same line again gives the same id.
    pub id: u64,
    pub time: Millis,
    pub thread: Arc<Thread>,
    pub place: LinePlace,
    /// The phase that the line's events have set, up to and including this entry's event, if any.
    pub phase: Option<Phase>,
    pub text: String,
    /// Whether it was read without its text, to save time.
    pub lacks_text: bool,
    pub kind: FeedKind,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum FeedKind {
    Prompt,
    /// From another member of the team.
    Message {
        from: String,
    },
    Reply,
    Thinking,
    ToolCall {
        tool: String,
        call_id: String,
        /// Filled in by the feed, which shows a call and its result as one row.
        #[serde(skip)]
        result: Option<Arc<FeedEntry>>,
    },
    ToolResult {
        call_id: String,
        /// `tool` and `times` are set once the result is paired with its call.
        tool: Option<String>,
        #[serde(flatten)]
        times: Box<CallTimes>,
        is_error: bool,
        is_refused: bool,
        #[serde(skip)]
        permission: Permission,
    },
    Hook {
        #[serde(flatten)]
        run: HookRun,
        handler: Option<String>,
    },
    /// A background agent or shell has ended.
    TaskEnd {
        task_id: String,
        state: AgentState,
    },
    Compaction {
        tokens_before: Option<u64>,
        tokens_after: Option<u64>,
    },
    Retry,
    Error,
    Interruption,
    Notice,
    /// This variant and those below it are not shown. They only change a thread's state.
    Request,
    Permitted {
        call_id: String,
    },
    TurnEnd,
    /// A line of a subagent that its parent's transcript repeats.
    Progress {
        calls: usize,
    },
}

impl FeedEntry {
    /// The id of the entry at this position among those of a line.
    pub fn id_in(line: &Line, position: usize) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(line.bytes(), position as u64)
    }

    pub fn is_shown(&self) -> bool {
        !matches!(
            self.kind,
            FeedKind::Request | FeedKind::Permitted { .. } | FeedKind::TurnEnd | FeedKind::Progress { .. }
        )
    }
}
