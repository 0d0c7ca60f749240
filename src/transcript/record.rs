//! The fields of a transcript line that most lines have. Rarer ones are read from `whole` when needed.

use jiff::fmt::temporal::DateTimeParser;
use smallvec::SmallVec;

use super::json::{Json, Malformed, Walked, Walker};
use crate::time::Millis;

#[derive(Default)]
pub(crate) struct Record<'a> {
    pub whole: Json<'a>,
    pub kind: Json<'a>,
    pub uuid: Json<'a>,
    pub parent_uuid: Json<'a>,
    pub session_id: Json<'a>,
    pub agent_id: Json<'a>,
    pub request_id: Json<'a>,
    pub requested_model: Json<'a>,
    pub cwd: Json<'a>,
    pub git_branch: Json<'a>,
    pub entrypoint: Json<'a>,
    pub attachment: Json<'a>,
    pub data: Json<'a>,
    pub tool_use_result: Json<'a>,
    pub time: Option<Millis>,
    pub is_sidechain: bool,
    /// Written by the client into the conversation, not typed by anyone.
    pub is_meta: bool,
    pub is_api_error: bool,
    /// Copied here from the session that was forked.
    pub is_copy: bool,
    pub is_background_session: bool,
    /// The result of an `Agent` call, which `tool_use_result` describes.
    pub reports_agent: bool,
    pub message: Message<'a>,
}

#[derive(Default)]
pub(crate) struct Message<'a> {
    pub id: Json<'a>,
    pub model: Json<'a>,
    pub stop_reason: Json<'a>,
    pub stop_details: Json<'a>,
    pub usage: Option<Usage<'a>>,
    pub blocks: SmallVec<[Block<'a>; 1]>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum BlockKind {
    Text,
    Thinking,
    ToolUse,
    ToolResult,
    #[default]
    Other,
}

#[derive(Default)]
pub(crate) struct Block<'a> {
    pub kind: BlockKind,
    /// The id of the tool call, in the call and in its result.
    pub call_id: Json<'a>,
    pub name: Json<'a>,
    /// The text, the call's input, or the result's content.
    pub body: Json<'a>,
    pub is_error: bool,
}

/// A `usage` object, or one entry of its `iterations`.
#[derive(Default)]
pub(crate) struct Usage<'a> {
    pub input: u64,
    pub output: u64,
    pub cache_write: u64,
    pub cache_write_5m: u64,
    pub cache_write_1h: u64,
    pub cache_read: u64,
    pub web_searches: u64,
    pub is_fast: bool,
    pub is_us: bool,
    pub is_batch: bool,
    pub iterations: Json<'a>,
}

impl<'a> Record<'a> {
    /// Reads the object that `bytes` start with. What follows it is left alone.
    pub fn parse(bytes: &'a [u8]) -> Walked<Self> {
        let mut record = Self::default();
        record.fill(bytes)?;
        Ok(record)
    }

    fn fill(&mut self, bytes: &'a [u8]) -> Walked {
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
            b"requestedModel" => walker.keep(&mut self.requested_model),
            b"cwd" => walker.keep(&mut self.cwd),
            b"gitBranch" => walker.keep(&mut self.git_branch),
            b"entrypoint" => walker.keep(&mut self.entrypoint),
            b"attachment" => walker.keep(&mut self.attachment),
            b"data" => walker.keep(&mut self.data),
            b"timestamp" => walker.read(&mut self.time, parse_time),
            b"isSidechain" => walker.read(&mut self.is_sidechain, Json::is_true),
            b"isMeta" | b"isCompactSummary" => walker.read(&mut (), |value| self.is_meta |= value.is_true()),
            b"isApiErrorMessage" => walker.read(&mut self.is_api_error, Json::is_true),
            b"forkedFrom" | b"requestSessionId" => walker.read(&mut (), |value| self.is_copy |= value.is_present()),
            b"sessionKind" => walker.read(&mut self.is_background_session, |kind| kind.word() == b"bg"),
            b"message" => self.message.fill(walker),
            b"toolUseResult" => {
                walker.peek();
                let start = walker.position();
                walker.object(|walker, key| {
                    self.reports_agent |= matches!(key, b"agentId" | b"totalToolUseCount");
                    walker.skip()
                })?;
                self.tool_use_result = Json::walked(&bytes[start..walker.position()]);
                Ok(())
            }
            _ => walker.skip(),
        })?;
        self.whole = Json::walked(&bytes[..walker.position()]);
        Ok(())
    }

    /// The subagent's line that an `agent_progress` line carries, and that agent's id.
    pub fn embedded(&self) -> Option<(Json<'a>, Record<'a>)> {
        // The test spares other progress lines, which can be most of a file, a second walk.
        if self.kind.word() != b"progress" || self.data.raw().starts_with(br#"{"type":"bash_progress""#) {
            return None;
        }
        let [kind, agent, line] = self.data.fields(["type", "agentId", "message"]);
        (kind.word() == b"agent_progress").then(|| Some((agent, Record::parse(line.raw()).ok()?)))?
    }

    /// A reply that the client made up, which no model was paid for.
    pub fn is_synthetic(&self) -> bool {
        self.message.model.word() == b"<synthetic>"
    }

    pub fn blocks(&self, kind: BlockKind) -> impl Iterator<Item = &Block<'a>> {
        self.message.blocks.iter().filter(move |block| block.kind == kind)
    }

    pub fn first_text(&self) -> Json<'a> {
        self.blocks(BlockKind::Text).next().map(|block| block.body).unwrap_or_default()
    }
}

fn parse_time(value: Json) -> Option<Millis> {
    static PARSER: DateTimeParser = DateTimeParser::new();
    PARSER.parse_timestamp(value.word()).ok().map(|time| time.as_millisecond())
}

impl<'a> Message<'a> {
    fn fill(&mut self, walker: &mut Walker<'a>) -> Walked {
        walker.object(|walker, key| match (key, walker.peek()) {
            (b"id", _) => walker.keep(&mut self.id),
            (b"model", _) => walker.keep(&mut self.model),
            (b"stop_reason", _) => walker.keep(&mut self.stop_reason),
            (b"stop_details", _) => walker.keep(&mut self.stop_details),
            (b"usage", b'{') => self.usage.insert(Usage::default()).fill(walker),
            (b"content", b'"') => walker.read(&mut (), |body| {
                self.blocks.push(Block { kind: BlockKind::Text, body, ..Block::default() });
            }),
            (b"content", _) => walker.array(|walker| {
                let mut block = Block::default();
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

impl<'a> Block<'a> {
    fn fill(&mut self, walker: &mut Walker<'a>) -> Walked {
        walker.object(|walker, key| match key {
            b"type" => walker.read(&mut self.kind, |kind| match kind.word() {
                b"text" => BlockKind::Text,
                b"thinking" => BlockKind::Thinking,
                b"tool_use" => BlockKind::ToolUse,
                b"tool_result" => BlockKind::ToolResult,
                _ => BlockKind::Other,
            }),
            b"id" | b"tool_use_id" => walker.keep(&mut self.call_id),
            b"name" => walker.keep(&mut self.name),
            b"text" | b"thinking" | b"input" | b"content" => walker.keep(&mut self.body),
            b"is_error" => walker.read(&mut self.is_error, Json::is_true),
            _ => walker.skip(),
        })
    }

    /// The text of a result, whose content is a string or a list of blocks.
    pub fn result_text(&self) -> String {
        self.body.string().unwrap_or_else(|| {
            self.body.items().iter().filter_map(|part| part.get("text").text()).collect::<Vec<_>>().join("\n")
        })
    }
}

impl<'a> Usage<'a> {
    pub fn parse(object: Json<'a>) -> Option<Self> {
        let mut usage = Self::default();
        (object.raw().starts_with(b"{") && usage.fill(&mut Walker::new(object.raw())).is_ok()).then_some(usage)
    }

    fn fill(&mut self, walker: &mut Walker<'a>) -> Walked {
        walker.object(|walker, key| match key {
            b"input_tokens" => walker.read(&mut self.input, Json::counter),
            b"output_tokens" => walker.read(&mut self.output, Json::counter),
            b"cache_creation_input_tokens" => walker.read(&mut self.cache_write, Json::counter),
            b"cache_read_input_tokens" => walker.read(&mut self.cache_read, Json::counter),
            b"speed" => walker.read(&mut self.is_fast, |speed| speed.word() == b"fast"),
            b"inference_geo" => walker.read(&mut self.is_us, |geo| geo.word() == b"us"),
            b"service_tier" => walker.read(&mut self.is_batch, |tier| tier.word() == b"batch"),
            b"iterations" => walker.keep(&mut self.iterations),
            b"cache_creation" | b"server_tool_use" => walker.object(|walker, key| match key {
                b"ephemeral_5m_input_tokens" => walker.read(&mut self.cache_write_5m, Json::counter),
                b"ephemeral_1h_input_tokens" => walker.read(&mut self.cache_write_1h, Json::counter),
                b"web_search_requests" => walker.read(&mut self.web_searches, Json::counter),
                _ => walker.skip(),
            }),
            _ => walker.skip(),
        })
    }

    /// All cache writes. Clients before 2.1.152 could leave the total at 0 and fill in only the split.
    pub fn written(&self) -> u64 {
        if self.cache_write == 0 { self.cache_write_5m + self.cache_write_1h } else { self.cache_write }
    }

    /// The entries of `iterations`, each with its `type` and `model`.
    pub fn entries(&self) -> Vec<([Json<'a>; 2], Usage<'a>)> {
        if self.iterations.raw().len() <= b"null".len() {
            return Vec::new();
        }
        let entry = |item: Json<'a>| Some((item.fields(["type", "model"]), Usage::parse(item)?));
        self.iterations.items().into_iter().filter_map(entry).collect()
    }

    pub fn prompt(&self) -> u64 {
        self.input + self.written() + self.cache_read
    }

    /// How full the context was: the top level of a request with several iterations is their sum.
    pub fn context(&self) -> u64 {
        let entries = self.entries();
        let last = entries.iter().rfind(|([kind, _], _)| matches!(kind.word(), b"message" | b"fallback_message"));
        last.map_or(self.prompt(), |(_, entry)| entry.prompt())
    }
}
