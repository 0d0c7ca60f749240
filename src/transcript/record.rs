//! The fields of a transcript line that most lines have. Rarer ones are read from `whole` when needed.

use jiff::fmt::temporal::DateTimeParser;
use smallvec::SmallVec;

use super::usage::Usage;
use crate::system::time::Millis;
use crate::text::json::{Json, Malformed, Walked, Walker};

#[derive(Default)]
pub(super) struct Record<'a> {
    pub whole: Json<'a>,
    pub kind: Json<'a>,
    pub uuid: Json<'a>,
    pub parent_uuid: Json<'a>,
    pub session_id: Json<'a>,
    pub agent_id: Json<'a>,
    pub request_id: Json<'a>,
    /// Claude Code's own id for the request that this line answers.
    pub request_ref: Json<'a>,
    pub requested_model: Json<'a>,
    /// For how long the request was to be cached.
    pub cache_lifetime: Json<'a>,
    pub cwd: Json<'a>,
    pub git_branch: Json<'a>,
    pub entrypoint: Json<'a>,
    pub attachment: Json<'a>,
    pub data: Json<'a>,
    /// The call that a progress line belongs to.
    pub parent_call_id: Json<'a>,
    pub tool_use_result: Json<'a>,
    pub permission_decision: Json<'a>,
    pub denial_kind: Json<'a>,
    /// The team and the name of a teammate that has a session of its own.
    pub team_name: Json<'a>,
    pub teammate_name: Json<'a>,
    pub is_denied_by_person: bool,
    /// The turn is over with this result, and no reply follows.
    pub ends_turn: bool,
    /// It is the result of a call that started a team or a workflow.
    pub reports_group: bool,
    pub time: Option<Millis>,
    pub is_sidechain: bool,
    /// Claude Code wrote it into the conversation. Nobody typed it.
    pub is_meta: bool,
    pub is_api_error: bool,
    /// It was copied here from the session that was forked.
    pub is_copy: bool,
    /// The id of the session that it was copied from.
    pub copied_from: Json<'a>,
    pub is_background_session: bool,
    /// It is the result of an `Agent` call, which `tool_use_result` describes.
    pub reports_agent: bool,
    pub message: Message<'a>,
}

#[derive(Default)]
pub(super) struct Message<'a> {
    pub id: Json<'a>,
    pub model: Json<'a>,
    pub stop_reason: Json<'a>,
    pub stop_details: Json<'a>,
    pub diagnostics: Json<'a>,
    pub usage: Option<Usage<'a>>,
    pub blocks: SmallVec<[ContentBlock<'a>; 1]>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum BlockKind {
    Text,
    Thinking,
    ToolUse,
    ToolResult,
    /// An image or a document.
    Media,
    #[default]
    Other,
}

#[derive(Default)]
pub(super) struct ContentBlock<'a> {
    pub kind: BlockKind,
    /// The id of the tool call, in the call and in its result.
    pub call_id: Json<'a>,
    pub name: Json<'a>,
    /// The text, the call's input, or the result's content.
    pub body: Json<'a>,
    pub is_error: bool,
}

impl<'a> Record<'a> {
    /// Reads the object that `bytes` start with. What follows it is left alone.
    pub fn parse(bytes: &'a [u8]) -> Walked<Self> {
        let mut record = Self::default();
        record.fill(bytes)?;
        Ok(record)
    }

    pub(super) fn fill(&mut self, bytes: &'a [u8]) -> Walked {
        if bytes.first() != Some(&b'{') {
            return Err(Malformed);
        }
        let mut walker = Walker::new(bytes);
        walker.object(|walker, key| match key {
            b"type" => walker.keep(&mut self.kind),
            b"uuid" => walker.keep(&mut self.uuid),
            b"parentUuid" => walker.keep(&mut self.parent_uuid),
            b"sessionId" => walker.keep(&mut self.session_id),
            b"agentId" => walker.keep(&mut self.agent_id),
            b"requestId" => walker.keep(&mut self.request_id),
            b"requestRef" => walker.keep(&mut self.request_ref),
            b"requestedModel" => walker.keep(&mut self.requested_model),
            b"promptCacheRequested" => walker.keep(&mut self.cache_lifetime),
            b"cwd" => walker.keep(&mut self.cwd),
            b"gitBranch" => walker.keep(&mut self.git_branch),
            b"entrypoint" => walker.keep(&mut self.entrypoint),
            b"attachment" => walker.keep(&mut self.attachment),
            b"data" => walker.keep(&mut self.data),
            b"parentToolUseID" => walker.keep(&mut self.parent_call_id),
            b"permissionDecision" => walker.keep(&mut self.permission_decision),
            b"toolDenialKind" => walker.keep(&mut self.denial_kind),
            b"toolDenialByPerson" => walker.read(&mut self.is_denied_by_person, Json::is_true),
            b"toolEndsTurn" => walker.read(&mut self.ends_turn, Json::is_true),
            b"teamName" => walker.keep(&mut self.team_name),
            b"agentName" => walker.keep(&mut self.teammate_name),
            b"timestamp" => walker.read(&mut self.time, parse_time),
            b"isSidechain" => walker.read(&mut self.is_sidechain, Json::is_true),
            b"isMeta" | b"isCompactSummary" => walker.read(&mut (), |value| self.is_meta |= value.is_true()),
            b"isApiErrorMessage" => walker.read(&mut self.is_api_error, Json::is_true),
            b"requestSessionId" => walker.read(&mut (), |session| {
                self.is_copy |= session.is_present();
                self.copied_from = if session.is_present() { session } else { self.copied_from };
            }),
            b"forkedFrom" => walker.read(&mut (), |fork| {
                self.is_copy |= fork.is_present();
                self.copied_from = if self.copied_from.is_present() { self.copied_from } else { fork.get("sessionId") };
            }),
            b"sessionKind" => walker.read(&mut self.is_background_session, |kind| kind.word() == b"bg"),
            b"message" => self.message.fill(walker),
            b"toolUseResult" => {
                self.tool_use_result = walker.spanning(|walker| {
                    walker.object(|walker, key| {
                        self.reports_agent |= matches!(key, b"agentId" | b"totalToolUseCount");
                        self.reports_group |= matches!(key, b"team_name" | b"workflowName");
                        walker.skip()
                    })
                })?;
                Ok(())
            }
            _ => walker.skip(),
        })?;
        self.whole = Json::walked(&bytes[..walker.position()]);
        Ok(())
    }

    /// Whether Claude Code wrote this reply itself. No model was called, so the reply cost nothing.
    pub fn is_synthetic(&self) -> bool {
        self.message.model.word() == b"<synthetic>"
    }

    pub fn may_hold_usage(&self) -> bool {
        let is_model_call = self.attachment.get("type").word() == b"model_call";
        self.message.usage.is_some() || is_model_call || self.data.get("type").word() == b"agent_progress"
    }

    pub fn first_text(&self) -> Json<'a> {
        self.message
            .blocks
            .iter()
            .find(|block| block.kind == BlockKind::Text)
            .map(|block| block.body)
            .unwrap_or_default()
    }
}

impl<'a> Message<'a> {
    fn fill(&mut self, walker: &mut Walker<'a>) -> Walked {
        walker.object(|walker, key| match (key, walker.peek()) {
            (b"id", _) => walker.keep(&mut self.id),
            (b"model", _) => walker.keep(&mut self.model),
            (b"stop_reason", _) => walker.keep(&mut self.stop_reason),
            (b"stop_details", _) => walker.keep(&mut self.stop_details),
            (b"diagnostics", _) => walker.keep(&mut self.diagnostics),
            (b"usage", b'{') => Usage::walk(walker).map(|usage| self.usage = Some(usage)),
            (b"content", b'"') => walker.read(&mut (), |body| {
                self.blocks.push(ContentBlock { kind: BlockKind::Text, body, ..ContentBlock::default() });
            }),
            (b"content", _) => walker.array(|walker| {
                let mut block = ContentBlock::default();
                block.fill(walker)?;
                if block.kind != BlockKind::Other {
                    self.blocks.push(block);
                }
                Ok(())
            }),
            _ => walker.skip(),
        })
    }
}

impl<'a> ContentBlock<'a> {
    fn fill(&mut self, walker: &mut Walker<'a>) -> Walked {
        walker.object(|walker, key| match key {
            b"type" => walker.read(&mut self.kind, |kind| match kind.word() {
                b"text" => BlockKind::Text,
                b"thinking" => BlockKind::Thinking,
                b"tool_use" => BlockKind::ToolUse,
                b"tool_result" => BlockKind::ToolResult,
                b"image" | b"document" => BlockKind::Media,
                _ => BlockKind::Other,
            }),
            b"id" | b"tool_use_id" => walker.keep(&mut self.call_id),
            b"name" => walker.keep(&mut self.name),
            b"text" | b"thinking" | b"input" | b"content" => walker.keep(&mut self.body),
            b"is_error" => walker.read(&mut self.is_error, Json::is_true),
            _ => walker.skip(),
        })
    }
}

fn parse_time(value: Json) -> Option<Millis> {
    static PARSER: DateTimeParser = DateTimeParser::new();
    PARSER.parse_timestamp(value.word()).ok().map(|time| time.as_millisecond())
}
