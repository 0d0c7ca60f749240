//! Follows the lines of one thread, and keeps what each of its requests carried.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::cache::{CacheWatcher, PrefixHashes, Rebuild};
use super::calls::{CallLog, FailureLoop};
use super::contents::{Change, Contents, Measure, Piece, StatedOutput};
use super::parts::{PartId, PartKind, PartTable};
use crate::app::live::call_summary::relative;
use crate::cost::request::Request;
use crate::system::time::Millis;
use crate::transcript::{AnswerFacts, ContextEvent, ContextSource, Line, RequestShape, SentSize, Text, ToolOutput};

/// One request of a thread.
pub(crate) struct Step {
    pub request: Request,
    /// The size of its context. It is 0 if the request tells nothing of the context, as when it failed.
    pub tokens: u64,
    /// Where its changes end in `ThreadContext::changes`. They start where those of the step before it end.
    pub changes_end: usize,
    /// How many prompts the session had had by then.
    pub prompts_before: usize,
    pub rebuild: Option<Rebuild>,
    /// How many tokens its reply seems to have, going by the size of what the transcript shows.
    pub visible_output: f64,
}

/// What a thread needs to know of a line, beside its context events.
pub(super) struct LineFacts<'a> {
    /// The request that the line answers, and the size of its context.
    pub request: Option<(Request, u64)>,
    pub results: SmallVec<[ToolOutput<'a>; 1]>,
    pub is_prompt: bool,
    /// Whether something that could not be read comes just before it in its file.
    pub follows_damage: bool,
    pub prompts_before: usize,
    pub cwd: Text<'a>,
    /// The skill that the user last named with a slash.
    pub typed_skill: &'a str,
}

#[derive(Default)]
pub(crate) struct ThreadContext {
    pub steps: Vec<Step>,
    pub started_at: Option<Millis>,
    /// The skills whose latest entry in the listing had no description.
    pub undescribed_skills: HashSet<PartId>,
    /// Whether it is a subagent that starts with the context of its parent.
    is_fork: bool,
    contents: Contents,
    cache: CacheWatcher,
    calls: CallLog,
    /// The index of each request's step, by its key.
    step_of: HashMap<u64, usize>,
    /// The pieces that each line sent, by a hash of its id. A line that sent nothing has an empty range.
    lines: HashMap<u64, Range<u32>>,
    /// Whether the last line named its parent. A transcript in which none does has no rewinds to find.
    is_linked: bool,
    /// The lines that the last compaction kept. A fork writes them again, with the usage that they once had.
    preserved: HashSet<u64>,
    /// The pieces that the conversation seems to have gone back over. The next request's size decides.
    rewinds: Vec<Range<usize>>,
    /// Where the latest reply starts among the pieces, and its count of thinking tokens.
    reply_start: usize,
    thinking_tokens: Option<u64>,
    /// By a hash of their ids.
    shapes: HashMap<u64, (Vec<Piece>, PrefixHashes)>,
    shape_in_use: Option<u64>,
    prefix: PrefixHashes,
    /// The size of each deferred tool's definition, and the pieces that wait for one, by a hash of the tool's name.
    definitions: HashMap<u64, u64>,
    loaded_tools: Vec<(usize, u64)>,
}

fn hash(text: &Text) -> u64 {
    xxh3_64(text.as_written())
}

impl ThreadContext {
    pub fn changes(&self) -> &[Change] {
        &self.contents.changes
    }

    /// How the context changed between the step at `index` and the one before it.
    pub fn changes_of(&self, index: usize) -> &[Change] {
        let start = index.checked_sub(1).map_or(0, |before| self.steps[before].changes_end);
        &self.changes()[start..self.steps[index].changes_end]
    }

    pub fn loops(&self) -> impl Iterator<Item = &FailureLoop> {
        self.calls.loops()
    }

    pub fn step_of(&self, request_key: u64) -> Option<&Step> {
        self.steps.get(*self.step_of.get(&request_key)?)
    }

    /// The requests that tell of the context.
    pub fn measured_steps(&self) -> impl DoubleEndedIterator<Item = &Step> + Clone {
        self.steps.iter().filter(|step| step.tokens > 0)
    }

    /// The tokens of each part in a step's context, in the order in which the parts first appeared in the session.
    pub fn parts_at(&self, step: &Step) -> impl Iterator<Item = (PartId, u64)> + use<> {
        let mut totals = Vec::<i64>::new();
        for change in &self.changes()[..step.changes_end] {
            totals.resize(totals.len().max(change.part.0 as usize + 1), 0);
            totals[change.part.0 as usize] += change.tokens;
        }
        (0..).map(PartId).zip(totals).filter(|(_, tokens)| *tokens > 0).map(|(part, tokens)| (part, tokens as u64))
    }

    pub(super) fn awaits_inheritance(&self) -> bool {
        self.is_fork && self.steps.is_empty()
    }

    pub(super) fn inherit(&mut self, parts: Vec<(PartId, u64)>) {
        if !parts.is_empty() {
            self.contents.inherit(parts.into_iter());
        }
    }

    /// Takes the usage of a line that was written again.
    pub(super) fn update_request(&mut self, copy: Option<Request>) {
        if let Some((index, copy)) = copy.and_then(|copy| Some((*self.step_of.get(&copy.key)?, copy))) {
            self.steps[index].request.absorb(copy);
        }
    }

    pub(super) fn add_line(&mut self, line: &Line, mut facts: LineFacts, parts: &mut PartTable) {
        let [id, parent] = [line.uuid_as_written(), line.parent_uuid_as_written()].map(|id| id.map(xxh3_64));
        let is_preserved = id.is_some_and(|id| self.preserved.contains(&id));
        let follows = match parent {
            Some(parent) => self.lines.get(&parent).map(|pieces| pieces.end as usize),
            None => Some(if self.is_linked { 0 } else { self.contents.messages.len() }),
        };
        let is_after_dropped = |end: usize| end > 0 && self.contents.messages[end - 1].measure == Measure::Dropped;
        let has_lost_lines = facts.follows_damage || (!is_preserved && follows.is_none_or(is_after_dropped));
        if has_lost_lines {
            self.contents.messages.push(Piece::unknown());
        }
        let mut start = self.contents.messages.len();
        let mut follows = follows.filter(|_| !has_lost_lines && !is_preserved).unwrap_or(start);
        line.for_each_context_event(|event| match event {
            ContextEvent::Sent(source, size) => self.add_piece(&source, &size, &facts, parts),
            ContextEvent::Answer(answer) => {
                if let Some((request, tokens)) = facts.request.take() {
                    let tokens = if is_preserved { 0 } else { tokens };
                    self.add_answer(request, tokens, &answer, facts.prompts_before, parts);
                }
                start = self.contents.messages.len();
                follows = start;
            }
            ContextEvent::Shape(shape) => self.add_shape(&shape, &facts, parts),
            ContextEvent::DeferredTool(name, bytes) => drop(self.definitions.insert(hash(&name), bytes)),
            ContextEvent::Request(request) => self.cache.note_request(&request),
            ContextEvent::Compacted(kept) => {
                self.compact(&kept);
                start = self.contents.messages.len();
                follows = start;
            }
            ContextEvent::Inherited => self.is_fork = true,
        });
        for result in &facts.results {
            self.calls.close(result);
        }

        let end = self.contents.messages.len();
        // The results of parallel calls branch off within their reply, and that is no rewind.
        let goes_back = follows < start && facts.results.is_empty() && (facts.is_prompt || follows <= self.reply_start);
        if end > start && goes_back {
            self.rewinds.push(follows..start);
        }
        if let Some(id) = id {
            self.is_linked = parent.is_some();
            self.lines.insert(id, if end > start { start as u32..end as u32 } else { follows as u32..follows as u32 });
        }
    }

    fn add_piece(&mut self, source: &ContextSource, size: &SentSize, facts: &LineFacts, parts: &mut PartTable) {
        let (part, measure) = self.part_of(source, facts, parts);
        let piece = match size {
            SentSize::Bytes(0) if measure != Measure::Thinking => return,
            SentSize::Bytes(bytes) => Piece::new(part, measure, *bytes),
            SentSize::ToolDefinition(name) => {
                self.loaded_tools.push((self.contents.messages.len(), hash(name)));
                Piece::new(part, Measure::Unknown, 0)
            }
            SentSize::Unknown => Piece::new(part, Measure::Unknown, 0),
        };
        if let (Measure::Output | Measure::Thinking, Some(step)) = (measure, self.steps.last_mut()) {
            step.visible_output += f64::from(piece.bytes) * self.contents.tokens_per_byte();
        }
        self.contents.messages.push(piece);
    }

    fn part_of(&mut self, source: &ContextSource, facts: &LineFacts, parts: &mut PartTable) -> (PartId, Measure) {
        let part = match source {
            ContextSource::Reply => return (parts.id(PartKind::Reply, ""), Measure::Output),
            ContextSource::Thinking => return (parts.id(PartKind::Thinking, ""), Measure::Thinking),
            ContextSource::ToolCall(call) => {
                let step = self.steps.len().saturating_sub(1);
                return (self.calls.open(call, &facts.cwd, step, parts), Measure::Output);
            }
            ContextSource::ToolResult(call) => {
                let part = self.calls.result_part(call).unwrap_or_else(|| parts.id(PartKind::ToolResult, ""));
                return (part, Measure::ToolResult);
            }
            ContextSource::SystemPrompt => parts.id(PartKind::System, ""),
            ContextSource::BuiltInTools => parts.id(PartKind::Tools, ""),
            ContextSource::McpServer(server) => parts.id(PartKind::Mcp, server),
            ContextSource::InstructionFile(path) => parts.id(PartKind::Instructions, &path.decode()),
            ContextSource::ListedSkill(name) => {
                let part = parts.id(PartKind::Skills, &name.decode());
                self.undescribed_skills.remove(&part);
                part
            }
            ContextSource::ListedSkillName(name) => {
                let part = parts.id(PartKind::Skills, &name.decode());
                self.undescribed_skills.insert(part);
                part
            }
            ContextSource::SkillBody(call) => {
                self.calls.skill_of(call).unwrap_or_else(|| parts.id(PartKind::SkillBody, facts.typed_skill))
            }
            ContextSource::ListedAgent(name) => parts.id(PartKind::Agents, &name.decode()),
            ContextSource::Hook(event) => parts.id(PartKind::Hook, &event.decode()),
            ContextSource::Prompt => parts.id(PartKind::Prompt, ""),
            ContextSource::AttachedFile(path) => {
                parts.id(PartKind::Prompt, relative(&path.decode(), &facts.cwd.decode()))
            }
            ContextSource::Summary => parts.id(PartKind::Summary, ""),
            ContextSource::Other(name) => parts.id(PartKind::Other, &name.decode()),
        };
        (part, Measure::Text)
    }

    fn add_shape(&mut self, shape: &RequestShape, facts: &LineFacts, parts: &mut PartTable) {
        let is_snapshot = shape.id.as_written().is_empty();
        // A snapshot says less than a recorded shape, and one without tools says less than one with them.
        if is_snapshot && (!self.shapes.is_empty() || (shape.tools_hash.is_none() && self.prefix.tools.is_some())) {
            return;
        }
        let piece = |(source, bytes): &(ContextSource, u64)| {
            Piece::new(self.part_of(source, facts, parts).0, Measure::Text, *bytes)
        };
        let mut pieces: Vec<Piece> = shape.pieces.iter().map(piece).collect();
        pieces.extend(shape.tools_hash.is_none().then(Piece::unknown));
        // A snapshot without tools also lacks a line of the system prompt, so its hash cannot be compared.
        let hashes = PrefixHashes { system: shape.tools_hash.map(|_| shape.system_hash), tools: shape.tools_hash };
        if is_snapshot {
            self.contents.replace_prefix(&pieces);
            self.prefix = hashes;
        } else {
            self.shapes.insert(hash(&shape.id), (pieces, hashes));
        }
    }

    fn add_answer(
        &mut self,
        request: Request,
        tokens: u64,
        answer: &AnswerFacts,
        prompts_before: usize,
        parts: &mut PartTable,
    ) {
        let new_index = self.steps.len();
        let index = *self.step_of.entry(request.key).or_insert(new_index);
        if index == new_index {
            let changes_end = self.steps.last().map_or(0, |step| step.changes_end);
            self.steps.push(Step {
                request,
                tokens: 0,
                changes_end,
                prompts_before,
                rebuild: None,
                visible_output: 0.0,
            });
            self.reply_start = self.contents.messages.len();
        } else {
            self.steps[index].request.absorb(request);
        }
        if index + 1 < self.steps.len() {
            return;
        }
        // A gateway may give the usage only with a reply's last line.
        if self.steps[index].tokens == 0 && tokens > 0 {
            self.settle(index, tokens, answer, parts);
        }
        self.thinking_tokens = answer.thinking_tokens;
        // Thinking can be left out of the transcript altogether.
        if index == new_index && answer.thinking_tokens > Some(0) {
            self.contents.messages.push(Piece::new(parts.id(PartKind::Thinking, ""), Measure::Thinking, 0));
        }
    }

    fn settle(&mut self, index: usize, tokens: u64, answer: &AnswerFacts, parts: &mut PartTable) {
        let shape_id = self.cache.shape_of(answer).filter(|id| Some(*id) != self.shape_in_use);
        if let Some((pieces, hashes)) = shape_id.and_then(|id| self.shapes.get(&id)) {
            self.contents.replace_prefix(pieces);
            (self.shape_in_use, self.prefix) = (shape_id, *hashes);
        }
        self.size_loaded_tools();
        let mut is_rewound = false;
        for range in std::mem::take(&mut self.rewinds) {
            is_rewound |= self.contents.rewind(range, tokens);
        }
        // Another model counts the same text as more or fewer tokens.
        if self.cache.is_other_model(&self.steps[index].request) && self.reply_start == self.contents.messages.len() {
            self.contents.messages.push(Piece::new(parts.id(PartKind::Other, "change of model"), Measure::Unknown, 0));
            self.reply_start += 1;
        }
        let previous = index.checked_sub(1).map(|index| &self.steps[index].request).filter(|it| it.is_confirmed);
        let output = previous.map(|it| StatedOutput { tokens: it.call.tokens.output, thinking: self.thinking_tokens });
        self.contents.settle(tokens, self.reply_start, output);
        let step = &mut self.steps[index];
        step.tokens = tokens;
        step.changes_end = self.contents.changes.len();
        step.rebuild = self.cache.note_answer(&step.request, answer, self.prefix, is_rewound);
    }

    /// A tool's definition is recorded after the result that loads it.
    fn size_loaded_tools(&mut self) {
        for (index, name) in self.loaded_tools.drain(..) {
            if let Some(&bytes) = self.definitions.get(&name) {
                let piece = &mut self.contents.messages[index];
                *piece = Piece { tokens: piece.tokens, ..Piece::new(piece.part, Measure::ToolResult, bytes) };
            }
        }
    }

    fn compact(&mut self, kept: &[Text]) {
        self.size_loaded_tools();
        self.preserved = kept.iter().map(hash).collect();
        let mut lines: Vec<_> = self.lines.drain().filter(|(id, _)| self.preserved.contains(id)).collect();
        lines.sort_by_key(|(_, pieces)| (pieces.start, pieces.end));
        let ranges = lines.iter().map(|(_, pieces)| pieces.start as usize..pieces.end as usize);
        self.contents.compact(&ranges.filter(|range| !range.is_empty()).collect::<Vec<_>>());
        // What follows a kept line follows all that was kept.
        let end = self.contents.messages.len();
        self.lines.extend(lines.into_iter().map(|(id, _)| (id, end as u32..end as u32)));
        self.reply_start = end;
        self.rewinds.clear();
        self.cache.note_compaction();
    }
}
