//! Lets a correction of the counting rules reach requests that are already stored.
//!
//! Each stored request has the version of the rules that counted it. When [`COUNTING_VERSION`] rises, every transcript
//! is read again, and each line replaces the row that earlier rules made of it. A row whose lines are gone is kept.

use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::cost::identity::is_first_party_id;
use crate::cost::request::Request;
use crate::system::time::Millis;
use crate::transcript::{LineOrigin, ModelResponse, Text, Thread, TranscriptEvent};

/// Raise this whenever the same lines would give different requests. If their keys change too, add the old way of
/// making them to `RecountedLine::new`.
pub(super) const COUNTING_VERSION: u8 = 2;

/// A line with usage that earlier rules may have counted.
#[derive(Debug, PartialEq)]
pub(crate) struct RecountedLine {
    /// The key of its request.
    pub key: u64,
    /// The keys that earlier rules gave this line, and the line that it is a copy of.
    former_keys: [u64; 2],
    pub thread: Arc<Thread>,
    pub prompt_tokens: u64,
    distance: u8,
    time: Millis,
}

impl RecountedLine {
    /// `request` must be the one that was found in `event`.
    pub fn new(request: &Request, event: &TranscriptEvent, origin: &LineOrigin) -> Option<Self> {
        let former_keys = match event {
            TranscriptEvent::CompactionResponse(response) if !response.request_id.as_written().is_empty() => {
                [xxh3_64(response.request_id.as_written()); 2]
            }
            TranscriptEvent::Response(response) | TranscriptEvent::CompactionResponse(response) => {
                version_1_keys(response, origin)
            }
            TranscriptEvent::AgentProgress(progress) => version_1_keys(progress.response.as_ref()?, origin),
            _ => return None,
        };
        let claim = &request.claim;
        Some(Self {
            key: request.key,
            former_keys,
            thread: claim.thread.clone(),
            prompt_tokens: request.call.tokens.prompt(),
            distance: claim.distance,
            time: claim.time,
        })
    }

    /// Whether it only repeats `earlier`, as the later lines of one reply do.
    pub fn repeats(&self, earlier: &Self) -> bool {
        (self.key, self.former_keys, &self.thread) == (earlier.key, earlier.former_keys, &earlier.thread)
            && self.distance == earlier.distance
    }

    /// The keys under which its request may be stored.
    pub fn possible_keys(&self) -> impl Iterator<Item = u64> {
        let keys = [self.key, self.former_keys[0], self.former_keys[1]];
        (0..keys.len()).filter(move |&index| !keys[..index].contains(&keys[index])).map(move |index| keys[index])
    }

    /// Whether it is the line that a stored request belongs to, and not a copy of that line.
    pub fn is_source_of(&self, stored: &Request) -> bool {
        self.thread == stored.claim.thread && self.distance <= stored.claim.distance
    }

    /// Copies keep their time, which tells them from other requests that a gateway gave the same id.
    pub fn has_time_of(&self, stored: &Request) -> bool {
        (stored.time..=stored.claim.time).contains(&self.time)
    }
}

/// Version 1 knew neither `requestRef` nor which session a fork's line was copied from.
fn version_1_keys(response: &ModelResponse, origin: &LineOrigin) -> [u64; 2] {
    let own = origin.thread.session.as_bytes();
    let original = Some(response.copied_from.as_written()).filter(|session| !session.is_empty()).unwrap_or(own);
    [own, original].map(|session| {
        let in_session = |id: &[u8]| xxh3_64_with_seed(id, xxh3_64(session));
        match [&response.message_id, &response.request_id, &response.line_uuid].map(Text::as_written) {
            [b"", b"", b""] => in_session(response.line_bytes.as_written()) ^ origin.offset,
            [b"", b"", id] | [b"", id, _] => in_session(id),
            [id, b"", _] if !is_first_party_id(id) => in_session(id),
            [id, ..] => xxh3_64(id),
        }
    })
}
