//! A record as library users see it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use jiff::Timestamp;

use super::record::Record;

/// One complete record of a transcript. It borrows from its reader, and decodes only what is asked for.
pub struct Line<'a> {
    pub(crate) record: Record<'a>,
    pub(crate) start: u64,
}

/// A point where the conversation was replaced by a summary.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compaction {
    /// `manual` or `auto`.
    pub trigger: Option<String>,
    /// The size of the context before.
    pub tokens_before: Option<u64>,
    /// The size of the context after. Clients before 2.1.143 do not record it.
    pub tokens_after: Option<u64>,
}

impl<'a> Line<'a> {
    pub(super) fn blank() -> Self {
        Self { record: Record::default(), start: 0 }
    }

    /// The record's `type`, such as `user`, `assistant` or `system`. The set is open.
    pub fn kind(&self) -> Option<Cow<'a, str>> {
        self.record.kind.text()
    }

    /// The record's own id.
    pub fn uuid(&self) -> Option<Cow<'a, str>> {
        self.record.uuid.text()
    }

    /// The id of the record that this one follows in the conversation.
    pub fn parent_uuid(&self) -> Option<Cow<'a, str>> {
        self.record.parent_uuid.text()
    }

    /// The session's id. A subagent's lines carry that of its session.
    pub fn session_id(&self) -> Option<Cow<'a, str>> {
        self.record.session_id.text()
    }

    /// The subagent's id.
    pub fn agent_id(&self) -> Option<Cow<'a, str>> {
        self.record.agent_id.text()
    }

    /// The id of the API response, which all lines of one response share.
    pub fn message_id(&self) -> Option<Cow<'a, str>> {
        self.record.message.id.text()
    }

    /// Whether a subagent wrote the record.
    pub fn is_sidechain(&self) -> bool {
        self.record.is_sidechain
    }

    /// When it happened. Lines are not always in this order.
    pub fn timestamp(&self) -> Option<Timestamp> {
        self.record.time.map(crate::system::time::timestamp)
    }

    /// Where the record is in its file, without the line end.
    pub fn range(&self) -> Range<u64> {
        self.start..self.start + self.bytes().len() as u64
    }

    /// The record as it was written.
    pub fn bytes(&self) -> &'a [u8] {
        self.record.whole.raw()
    }

    /// Decodes the record into a type of your own, or into a `serde_json::Value`.
    /// Lone surrogates and bytes that are not UTF-8 become U+FFFD.
    pub fn payload<T: serde::de::DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&crate::text::repair_json(self.bytes()))
    }

    /// The compaction that this record marks, if it is a boundary.
    pub fn compaction(&self) -> Option<Compaction> {
        if self.record.kind.word() != b"system" {
            return None;
        }
        let [subtype, metadata] = self.record.whole.fields(["subtype", "compactMetadata"]);
        let [trigger, before, after] = metadata.fields(["trigger", "preTokens", "postTokens"]);
        let [tokens_before, tokens_after] = [before, after].map(|tokens| tokens.is_present().then(|| tokens.counter()));
        (subtype.word() == b"compact_boundary").then(|| Compaction {
            trigger: trigger.string(),
            tokens_before,
            tokens_after,
        })
    }
}

/// Leaves the content out: tool output can hold secrets.
impl fmt::Debug for Line<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Line").field("kind", &self.kind()).field("range", &self.range()).finish_non_exhaustive()
    }
}
