//! A `usage` object, or one entry of its `iterations`.

use std::fmt;

use super::event::text::Text;
use crate::text::json::{Json, Walked, Walker, match_key};

/// The tokens that a request used. `cost::Tokens::from(&usage)` splits them by the rate that they are charged at.
#[derive(Clone, Copy, Default)]
pub struct Usage<'a> {
    pub(crate) counters: Counters,
    /// This is absent unless the iterations add information. A single ordinary iteration only repeats the top level.
    pub(super) iterations: Json<'a>,
}

/// One of several calls of a model that the server made for one request.
pub(crate) struct Iteration<'a> {
    pub kind: IterationKind,
    /// The model that was called. It is empty if that is the model that answered the request.
    pub model: Text<'a>,
    pub counters: Counters,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IterationKind {
    Message,
    Fallback,
    Advisor,
    Compaction,
    Other,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counters {
    pub input: u64,
    pub output: u64,
    /// The share of `output` that was thinking.
    pub thinking: Option<u64>,
    cache_write: u64,
    cache_write_5m: u64,
    pub cache_write_1h: u64,
    pub cache_read: u64,
    pub web_searches: u64,
    pub is_fast: bool,
    pub is_us: bool,
    pub is_batch: bool,
}

impl<'a> Usage<'a> {
    pub(super) fn parse(object: Json<'a>) -> Option<Self> {
        object.raw().starts_with(b"{").then(|| Self::walk(&mut Walker::new(object.raw())).ok())?
    }

    pub(super) fn walk(walker: &mut Walker<'a>) -> Walked<Self> {
        let (mut counters, mut iterations) = (Counters::default(), Json::default());
        walker.object(
            #[inline(always)]
            |walker, key| match_key!(key {
                b"input_tokens" => walker.count(&mut counters.input),
                b"output_tokens" => walker.count(&mut counters.output),
                b"cache_creation_input_tokens" => walker.count(&mut counters.cache_write),
                b"cache_read_input_tokens" => walker.count(&mut counters.cache_read),
                b"cache_creation" | b"server_tool_use" | b"output_tokens_details" => walker.object(
                    #[inline(always)]
                    |walker, key| match_key!(key {
                        b"thinking_tokens" => walker.count(counters.thinking.insert(0)),
                        b"ephemeral_5m_input_tokens" => walker.count(&mut counters.cache_write_5m),
                        b"ephemeral_1h_input_tokens" => walker.count(&mut counters.cache_write_1h),
                        b"web_search_requests" => walker.count(&mut counters.web_searches),
                        _ => walker.skip(),
                    }),
                ),
                b"iterations" => {
                    let (mut entries, mut kind) = (0, Json::default());
                    let list = walker.spanning(|walker| {
                        walker.array(|walker| {
                            entries += 1;
                            walker.object(
                                |walker, key| if key == b"type" { walker.keep(&mut kind) } else { walker.skip() },
                            )
                        })
                    })?;
                    iterations =
                        if entries > 1 || (entries == 1 && kind.word() != b"message") { list } else { Json::default() };
                    Ok(())
                },
                _ => walker.read(&mut (), |value| match_key!(key {
                    b"speed" => counters.is_fast = value.word() == b"fast",
                    b"inference_geo" => counters.is_us = value.word() == b"us",
                    b"service_tier" => counters.is_batch = value.word() == b"batch",
                    _ => {}
                })),
            }),
        )?;
        Ok(Self { counters, iterations })
    }

    pub(crate) fn iterations(&self) -> Vec<Iteration<'a>> {
        if !self.iterations.is_present() {
            return Vec::new();
        }
        let iteration = |item: Json<'a>| {
            let [kind, model] = item.fields(["type", "model"]);
            let kind = match kind.word() {
                b"message" => IterationKind::Message,
                b"fallback_message" => IterationKind::Fallback,
                b"advisor_message" => IterationKind::Advisor,
                b"compaction" => IterationKind::Compaction,
                _ => IterationKind::Other,
            };
            Some(Iteration { kind, model: Text::encoded(model), counters: Usage::parse(item)?.counters })
        };
        self.iterations.items().into_iter().filter_map(iteration).collect()
    }

    /// The size of the prompt that the model answered: input, cache writes and cache reads.
    pub fn context_tokens(&self) -> u64 {
        // The top level of a request with several iterations is their sum.
        let iterations = self.iterations();
        let last = iterations.iter().rfind(|it| matches!(it.kind, IterationKind::Message | IterationKind::Fallback));
        let counters = last.map_or(&self.counters, |iteration| &iteration.counters);
        counters.input + counters.written() + counters.cache_read
    }
}

impl fmt::Debug for Usage<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.counters.fmt(formatter)
    }
}

impl Counters {
    /// All cache writes. Before 2.1.152, Claude Code could leave the total at 0 and fill in only the split.
    pub fn written(&self) -> u64 {
        if self.cache_write == 0 { self.cache_write_5m + self.cache_write_1h } else { self.cache_write }
    }
}
