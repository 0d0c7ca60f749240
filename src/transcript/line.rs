//! One record of a transcript, and what it means.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use jiff::Timestamp;

use super::event::context::ContextEvent;
use super::event::text::Text;
use super::event::{Compaction, TranscriptEvent};
use super::interpret;
use super::record::Record;
use super::thread::{Attribution, LineOrigin};

/// One complete record of a transcript. It borrows from its reader, and decodes only what is asked for.
pub struct Line<'a> {
    pub(super) record: Record<'a>,
    pub(super) start: u64,
}

impl<'a> Line<'a> {
    pub(super) fn blank() -> Self {
        Self { record: Record::default(), start: 0 }
    }

    /// What the line says, in order.
    pub fn events(&self) -> Vec<TranscriptEvent<'a>> {
        let mut events = Vec::new();
        self.for_each_event(&LineOrigin::of_lone_line(&self.record, self.start), |event| events.push(event));
        events
    }

    /// What the line adds to the model's context, in order.
    pub fn context_events(&self) -> Vec<ContextEvent<'a>> {
        let mut events = Vec::new();
        self.for_each_context_event(|event| events.push(event));
        events
    }

    pub(crate) fn for_each_context_event(&self, mut emit: impl FnMut(ContextEvent<'a>)) {
        interpret::context(&self.record, &mut emit);
    }

    /// Works out the line's thread and time. Pass the same `attribution` for every line of the file, in order.
    pub(crate) fn origin(&self, attribution: &mut Attribution) -> LineOrigin {
        attribution.origin_of(&self.record, self.start)
    }

    /// Like [`Self::events`], but passes each event to `emit` instead of building a list, and uses the given `origin`.
    pub(crate) fn for_each_event(&self, origin: &LineOrigin, mut emit: impl FnMut(TranscriptEvent<'a>)) {
        interpret::all(&self.record, origin, &mut emit);
    }

    /// Like `for_each_event`, but only for the events that affect cost.
    pub(crate) fn for_each_billing_event(&self, origin: &LineOrigin, mut emit: impl FnMut(TranscriptEvent<'a>)) {
        interpret::billing(&self.record, origin, &mut emit);
    }

    /// The record's `type`, such as `user`, `assistant` or `system`. The set is open.
    pub fn kind(&self) -> Option<Cow<'a, str>> {
        self.record.kind.text()
    }

    /// The record's own id.
    pub fn uuid(&self) -> Option<Cow<'a, str>> {
        self.record.uuid.text()
    }

    /// The id that the record had in the session that it was first written in. Some forks give their copies new ids.
    pub fn original_uuid(&self) -> Option<Cow<'a, str>> {
        let original = self.record.is_copy.then(|| self.record.whole.get("forkedFrom").get("messageUuid"));
        original.and_then(|id| id.text()).or_else(|| self.uuid())
    }

    /// The id of the record that this one follows in the conversation.
    pub fn parent_uuid(&self) -> Option<Cow<'a, str>> {
        self.record.parent_uuid.text()
    }

    /// Like [`Self::uuid`], but not decoded. That is quicker, and enough to compare ids.
    pub fn uuid_as_written(&self) -> Option<&'a [u8]> {
        Some(self.record.uuid.word()).filter(|id| !id.is_empty())
    }

    /// Like [`Self::parent_uuid`], but not decoded.
    pub fn parent_uuid_as_written(&self) -> Option<&'a [u8]> {
        Some(self.record.parent_uuid.word()).filter(|id| !id.is_empty())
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

    /// Whether it is a message of the user or the model.
    pub fn is_message(&self) -> bool {
        matches!(self.record.kind.word(), b"user" | b"assistant")
    }

    /// Whether it shows that its thread was at work, unlike a line about the session such as its title.
    pub fn is_activity(&self) -> bool {
        self.is_message()
            || matches!(
                self.record.kind.word(),
                b"api-request" | b"call-started" | b"system" | b"attachment" | b"progress"
            )
    }

    /// The folder that the conversation was in.
    pub fn cwd(&self) -> Text<'a> {
        Text::encoded(self.record.cwd)
    }

    /// The git branch of that folder.
    pub fn git_branch(&self) -> Text<'a> {
        Text::encoded(self.record.git_branch)
    }

    /// How Claude Code was started, such as `cli` or `sdk-cli`.
    pub fn entrypoint(&self) -> Text<'a> {
        Text::encoded(self.record.entrypoint)
    }

    /// The team and the name of the teammate that wrote it, if that runs as a session of its own.
    pub fn teammate(&self) -> Option<(Text<'a>, Text<'a>)> {
        let (team, name) = (self.record.team_name, self.record.teammate_name);
        let is_teammate = team.is_present() && !matches!(name.word(), b"" | b"team-lead");
        is_teammate.then(|| (Text::encoded(team), Text::encoded(name)))
    }

    /// When it happened. The lines of a file are not always in order of time.
    pub fn timestamp(&self) -> Option<Timestamp> {
        self.time_in_millis().map(crate::system::time::timestamp)
    }

    pub(crate) fn time_in_millis(&self) -> Option<i64> {
        self.record.time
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
        interpret::compaction(&self.record)
    }
}

/// Leaves the content out: tool output can hold secrets.
impl fmt::Debug for Line<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Line").field("kind", &self.kind()).field("range", &self.range()).finish_non_exhaustive()
    }
}
