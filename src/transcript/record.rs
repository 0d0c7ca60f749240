//! The fields of a transcript line that most lines have. Rarer ones are read from `whole` when needed.

use smallvec::SmallVec;

use super::timestamp::parse_time;
use super::usage::Usage;
use crate::system::time::Millis;
use crate::text::json::{Json, Malformed, RepeatedMembers, Walked, Walker, match_key};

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

/// The members that follow `userType`. They describe the session, so they seldom change from line to line.
pub(super) struct SessionMembers(RepeatedMembers<6>);

impl Default for SessionMembers {
    fn default() -> Self {
        Self(RepeatedMembers::new(["entrypoint", "cwd", "sessionId", "gitBranch", "version", "slug"]))
    }
}

impl<'a> Record<'a> {
    /// Reads the object that `bytes` start with. What follows it is left alone.
    pub fn parse(bytes: &'a [u8]) -> Walked<Self> {
        let mut record = Self::default();
        record.fill(bytes, None)?;
        Ok(record)
    }

    /// Pass the same `repeated` for all lines of a file.
    pub(super) fn fill(&mut self, bytes: &'a [u8], repeated: Option<&mut SessionMembers>) -> Walked {
        if bytes.first() != Some(&b'{') {
            return Err(Malformed);
        }
        self.whole = Walker::new(bytes).spanning(|walker| self.walk(walker, repeated))?;
        Ok(())
    }

    /// Reads the record that a line of progress carries, without a pass of its own over those bytes.
    pub fn nested(walker: &mut Walker<'a>) -> Walked<Self> {
        let mut record = Self::default();
        record.whole = walker.spanning(|walker| record.walk(walker, None))?;
        Ok(record)
    }

    #[inline(never)]
    fn walk(&mut self, walker: &mut Walker<'a>, mut repeated: Option<&mut SessionMembers>) -> Walked {
        walker.object(
            #[inline(always)]
            |walker, key| {
                match_key!(key {
                    b"message" => self.message.fill(walker),
                    b"userType" => match &mut repeated {
                        Some(repeated) => self.fill_session_members(walker, repeated),
                        None => walker.skip(),
                    },
                    b"toolUseResult" => {
                        self.tool_use_result = walker.spanning(#[inline(always)] |walker| {
                            walker.object(#[inline(always)] |walker, key| {
                                self.reports_agent |= matches!(key, b"agentId" | b"totalToolUseCount");
                                self.reports_group |= matches!(key, b"team_name" | b"workflowName");
                                walker.skip()
                            })
                        })?;
                        Ok(())
                    },
                    _ => {
                        self.set(key, walker.value()?);
                        Ok(())
                    }
                })
            },
        )
    }

    #[inline(always)]
    fn fill_session_members(&mut self, walker: &mut Walker<'a>, repeated: &mut SessionMembers) -> Walked {
        let [entrypoint, cwd, session_id, git_branch, ..] = repeated.0.consume(walker)?;
        self.entrypoint = entrypoint.unwrap_or(self.entrypoint);
        self.cwd = cwd.unwrap_or(self.cwd);
        self.session_id = session_id.unwrap_or(self.session_id);
        self.git_branch = git_branch.unwrap_or(self.git_branch);
        Ok(())
    }

    #[inline(always)]
    fn set(&mut self, key: &[u8], value: Json<'a>) {
        match_key!(key {
            b"type" => self.kind = value,
            b"uuid" => self.uuid = value,
            b"parentUuid" => self.parent_uuid = value,
            b"sessionId" => self.session_id = value,
            b"agentId" => self.agent_id = value,
            b"requestId" => self.request_id = value,
            b"requestRef" => self.request_ref = value,
            b"requestedModel" => self.requested_model = value,
            b"promptCacheRequested" => self.cache_lifetime = value,
            b"cwd" => self.cwd = value,
            b"gitBranch" => self.git_branch = value,
            b"entrypoint" => self.entrypoint = value,
            b"attachment" => self.attachment = value,
            b"data" => self.data = value,
            b"parentToolUseID" => self.parent_call_id = value,
            b"permissionDecision" => self.permission_decision = value,
            b"toolDenialKind" => self.denial_kind = value,
            b"toolDenialByPerson" => self.is_denied_by_person = value.is_true(),
            b"toolEndsTurn" => self.ends_turn = value.is_true(),
            b"teamName" => self.team_name = value,
            b"agentName" => self.teammate_name = value,
            b"timestamp" => self.time = parse_time(value.word()),
            b"isSidechain" => self.is_sidechain = value.is_true(),
            b"isMeta" | b"isCompactSummary" => self.is_meta |= value.is_true(),
            b"isApiErrorMessage" => self.is_api_error = value.is_true(),
            b"requestSessionId" | b"forkedFrom" => self.note_copy(key, value),
            b"sessionKind" => self.is_background_session = value.word() == b"bg",
            _ => {}
        })
    }

    fn note_copy(&mut self, key: &[u8], value: Json<'a>) {
        self.is_copy |= value.is_present();
        if key == b"requestSessionId" && value.is_present() {
            self.copied_from = value;
        } else if !self.copied_from.is_present() {
            self.copied_from = value.get("sessionId");
        }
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
    #[inline(always)]
    fn fill(&mut self, walker: &mut Walker<'a>) -> Walked {
        walker.object(
            #[inline(always)]
            |walker, key| {
                match walker.peek() {
                    b'{' if key == b"usage" => self.usage = Some(Usage::walk(walker)?),
                    b'[' if key == b"content" => walker.array(
                        #[inline(always)]
                        |walker| {
                            let block = ContentBlock::walk(walker)?;
                            if block.kind != BlockKind::Other {
                                self.blocks.push(block);
                            }
                            Ok(())
                        },
                    )?,
                    _ => self.set(key, walker.value()?),
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn set(&mut self, key: &[u8], value: Json<'a>) {
        match_key!(key {
            b"id" => self.id = value,
            b"model" => self.model = value,
            b"stop_reason" => self.stop_reason = value,
            b"stop_details" => self.stop_details = value,
            b"diagnostics" => self.diagnostics = value,
            b"content" => if value.raw().starts_with(b"\"") {
                self.blocks.push(ContentBlock { kind: BlockKind::Text, body: value, ..ContentBlock::default() });
            },
            _ => {}
        })
    }
}

impl<'a> ContentBlock<'a> {
    #[inline(always)]
    fn walk(walker: &mut Walker<'a>) -> Walked<Self> {
        let mut block = Self::default();
        walker.object(
            #[inline(always)]
            |walker, key| {
                let value = walker.value()?;
                match_key!(key {
                    b"type" => block.kind = BlockKind::named(value.word()),
                    b"id" | b"tool_use_id" => block.call_id = value,
                    b"name" => block.name = value,
                    b"text" | b"thinking" | b"input" | b"content" => block.body = value,
                    b"is_error" => block.is_error = value.is_true(),
                    _ => {}
                });
                Ok(())
            },
        )?;
        Ok(block)
    }
}

impl BlockKind {
    fn named(name: &[u8]) -> Self {
        match_key!(name {
            b"text" => Self::Text,
            b"thinking" => Self::Thinking,
            b"tool_use" => Self::ToolUse,
            b"tool_result" => Self::ToolResult,
            b"image" | b"document" => Self::Media,
            _ => Self::Other,
        })
    }
}
