//! What a line adds to the model's context, and what it says of the request that carried it.

use super::ToolUse;
use super::text::Text;

/// One fact about the context that a line records. See [`Line::context_events`](crate::transcript::Line).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ContextEvent<'a> {
    /// This is sent to the model with the next request, and with each one after it.
    Sent(ContextSource<'a>, SentSize<'a>),
    /// The system prompt and the tools, from now on.
    Shape(RequestShape<'a>),
    /// The name of a deferred tool, and the bytes that its definition takes once it is loaded.
    DeferredTool(Text<'a>, u64),
    /// A request was sent.
    Request(SentRequest<'a>),
    /// The model answered. Each line of an answer repeats this.
    Answer(AnswerFacts<'a>),
    /// A compaction dropped the conversation, except for the lines with these ids.
    Compacted(Vec<Text<'a>>),
    /// This subagent starts with its parent's context.
    Inherited,
}

/// Where a piece of the context comes from. An empty name stands for the headings around the named pieces.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ContextSource<'a> {
    /// The system prompt.
    SystemPrompt,
    /// The definitions of Claude Code's own tools.
    BuiltInTools,
    /// The tools or instructions of an MCP server, whose name is spelt as tool names spell it.
    McpServer(String),
    /// A CLAUDE.md, an import, a rule or a memory file, by its path.
    InstructionFile(Text<'a>),
    /// A skill's entry in the listing.
    ListedSkill(Text<'a>),
    /// A skill's entry in the listing, whose description was left out for lack of room.
    ListedSkillName(Text<'a>),
    /// A skill's body. The text is the id of the call that loaded it, and is empty if the user typed its name.
    SkillBody(Text<'a>),
    /// An agent type's entry in the listing.
    ListedAgent(Text<'a>),
    /// The output of a hook, by its event.
    Hook(Text<'a>),
    /// What the user typed or pasted.
    Prompt,
    /// A file that came with a prompt, by its path.
    AttachedFile(Text<'a>),
    /// Text that the model wrote.
    Reply,
    /// The model's thinking. The size covers only what the transcript shows of it.
    Thinking,
    /// A call of a tool.
    ToolCall(ToolUse<'a>),
    /// The result of the call with this id.
    ToolResult(Text<'a>),
    /// The summary that a compaction wrote.
    Summary,
    /// Anything else, with a few words for what it is.
    Other(Text<'a>),
}

/// How large a piece of the context is. No transcript gives its tokens.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SentSize<'a> {
    /// Text of this many bytes.
    Bytes(u64),
    /// The definition of the deferred tool with this name.
    ToolDefinition(Text<'a>),
    /// An image or a document, whose bytes say nothing of its tokens.
    Unknown,
}

/// What comes before the conversation in a request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RequestShape<'a> {
    /// What requests call it. It is empty in transcripts that do not record requests.
    pub id: Text<'a>,
    /// The system prompt and each tool that is not deferred, with their sizes in bytes.
    pub pieces: Vec<(ContextSource<'a>, u64)>,
    /// This differs whenever the system prompt does.
    pub system_hash: u64,
    /// This differs whenever the tools do. It is `None` if the line does not record the tools.
    pub tools_hash: Option<u64>,
}

/// What Claude Code records of a request when it sends it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SentRequest<'a> {
    /// Claude Code's own id for it.
    pub id: Text<'a>,
    /// The id of its [`RequestShape`].
    pub shape_id: Text<'a>,
    /// How many messages it repeats from the start of the request before it.
    pub kept_messages: usize,
    /// A hash of each message that follows those.
    pub added_messages: Vec<Text<'a>>,
}

/// What an answer says of its request's cache, and of its own thinking.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnswerFacts<'a> {
    /// The id of its [`SentRequest`].
    pub request_id: Text<'a>,
    /// For how many minutes Claude Code asked the request to be cached.
    pub cache_minutes: Option<u32>,
    /// The server's word for why the cache was missed, such as `tools_changed`.
    pub miss_reason: Text<'a>,
    /// How many of the output tokens were thinking.
    pub thinking_tokens: Option<u64>,
}
