//! Notices requests that had to write to the cache again what the request before them had cached, and says why.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::cost::request::Request;
use crate::system::time::{MINUTE, Millis};
use crate::transcript::{AnswerFacts, SentRequest};

/// A read that is short by no more than this, or by no more than a twentieth, is normal.
const TOLERATED_TOKENS: u64 = 2048;
/// A request is recorded just before its answer. A few more are kept, for retries and requests on the side.
const REMEMBERED_REQUESTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RebuildCause {
    Idle,
    Model,
    Tools,
    System,
    History,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rebuild {
    pub cause: RebuildCause,
    pub tokens: u64,
    /// The time since the request before it.
    pub pause: Millis,
}

/// What identifies the start of a request. A hash is `None` if the transcript does not record that part.
#[derive(Clone, Copy, Default)]
pub(super) struct PrefixHashes {
    pub system: Option<u64>,
    pub tools: Option<u64>,
}

struct Recorded {
    id: u64,
    shape_id: u64,
    changes_history: bool,
}

struct Previous {
    time: Millis,
    model: Arc<str>,
    cached_tokens: u64,
    prefix: PrefixHashes,
}

#[derive(Default)]
pub(super) struct CacheWatcher {
    previous: Option<Previous>,
    /// Whether the thread was last cached for an hour, and not for five minutes.
    is_long_lived: bool,
    /// The hashes of the messages of the latest request.
    messages: Vec<u64>,
    recorded: VecDeque<Recorded>,
    /// Whether a request since the last answer changed earlier messages. A retry repeats them as they then are.
    has_changed_history: bool,
}

impl RebuildCause {
    /// Words that follow "after".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Idle => "a break",
            Self::Model => "a change of model",
            Self::Tools => "a change of tools",
            Self::System => "a change of the system prompt",
            Self::History => "a rewind or a change of earlier messages",
            Self::Unknown => "an unknown change",
        }
    }
}

impl CacheWatcher {
    pub fn note_request(&mut self, request: &SentRequest) {
        let added: Vec<u64> = request.added_messages.iter().map(|hash| xxh3_64(hash.as_written())).collect();
        let kept = request.kept_messages.min(self.messages.len());
        self.has_changed_history |= !added.starts_with(&self.messages[kept..]);
        self.messages.splice(kept.., added);
        self.recorded.truncate(REMEMBERED_REQUESTS - 1);
        self.recorded.push_front(Recorded {
            id: xxh3_64(request.id.as_written()),
            shape_id: xxh3_64(request.shape_id.as_written()),
            changes_history: self.has_changed_history,
        });
    }

    fn recorded(&self, answer: &AnswerFacts) -> Option<&Recorded> {
        let id = xxh3_64(answer.request_id.as_written());
        self.recorded.iter().find(|request| request.id == id)
    }

    /// A hash of the id of the shape that the answer's request had.
    pub fn shape_of(&self, answer: &AnswerFacts) -> Option<u64> {
        self.recorded(answer).map(|request| request.shape_id)
    }

    /// After a compaction, a new cache is expected.
    pub fn note_compaction(&mut self) {
        self.previous = None;
    }

    pub fn is_other_model(&self, request: &Request) -> bool {
        self.previous.as_ref().is_some_and(|previous| previous.model != request.call.model)
    }

    pub fn note_answer(
        &mut self,
        request: &Request,
        answer: &AnswerFacts,
        prefix: PrefixHashes,
        is_rewound: bool,
    ) -> Option<Rebuild> {
        let tokens = request.call.tokens;
        let written = tokens.cache_write_5m + tokens.cache_write_1h;
        let lifetime = if self.is_long_lived { 60 * MINUTE } else { 5 * MINUTE };
        let is_other_model = self.is_other_model(request);
        let changes_history = is_rewound || self.recorded(answer).is_some_and(|request| request.changes_history);
        self.has_changed_history = false;
        self.is_long_lived = match answer.cache_minutes {
            Some(minutes) => minutes > 5,
            None => tokens.cache_write_1h > 0 || (written == 0 && self.is_long_lived),
        };
        let (time, model) = (request.time, request.call.model.clone());
        let previous =
            self.previous.replace(Previous { time, model, cached_tokens: tokens.cache_read + written, prefix })?;

        let expected = previous.cached_tokens.min(tokens.prompt());
        let shortfall = expected.saturating_sub(tokens.cache_read);
        if shortfall <= TOLERATED_TOKENS || shortfall.saturating_mul(20) <= expected || written == 0 {
            return None;
        }
        let pause = time.saturating_sub(previous.time);
        let differs = |before: Option<u64>, now: Option<u64>| before.zip(now).is_some_and(|(a, b)| a != b);
        let cause = match answer.miss_reason.as_written() {
            _ if pause > lifetime => RebuildCause::Idle,
            _ if is_other_model => RebuildCause::Model,
            b"model_changed" => RebuildCause::Model,
            b"tools_changed" => RebuildCause::Tools,
            b"system_changed" => RebuildCause::System,
            b"messages_changed" => RebuildCause::History,
            _ if differs(previous.prefix.tools, prefix.tools) => RebuildCause::Tools,
            _ if differs(previous.prefix.system, prefix.system) => RebuildCause::System,
            _ if changes_history => RebuildCause::History,
            _ => RebuildCause::Unknown,
        };
        Some(Rebuild { cause, tokens: shortfall.min(written), pause })
    }
}
