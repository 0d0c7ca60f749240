//! A `usage` object, or one entry of its `iterations`.

use crate::text::json::{Json, Walked, Walker};

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage<'a> {
    pub counters: Counters,
    /// Absent unless they say more than the top level does, which one plain entry does not.
    pub iterations: Json<'a>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counters {
    pub input: u64,
    pub output: u64,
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
    pub fn parse(object: Json<'a>) -> Option<Self> {
        object.raw().starts_with(b"{").then(|| Self::walk(&mut Walker::new(object.raw())).ok())?
    }

    pub(super) fn walk(walker: &mut Walker<'a>) -> Walked<Self> {
        let (mut counters, mut iterations) = (Counters::default(), Json::default());
        walker.object(|walker, key| match key {
            b"input_tokens" => walker.count(&mut counters.input),
            b"output_tokens" => walker.count(&mut counters.output),
            b"cache_creation_input_tokens" => walker.count(&mut counters.cache_write),
            b"cache_read_input_tokens" => walker.count(&mut counters.cache_read),
            b"speed" => walker.read(&mut counters.is_fast, |speed| speed.word() == b"fast"),
            b"inference_geo" => walker.read(&mut counters.is_us, |geo| geo.word() == b"us"),
            b"service_tier" => walker.read(&mut counters.is_batch, |tier| tier.word() == b"batch"),
            b"cache_creation" | b"server_tool_use" => walker.object(|walker, key| match key {
                b"ephemeral_5m_input_tokens" => walker.count(&mut counters.cache_write_5m),
                b"ephemeral_1h_input_tokens" => walker.count(&mut counters.cache_write_1h),
                b"web_search_requests" => walker.count(&mut counters.web_searches),
                _ => walker.skip(),
            }),
            b"iterations" => {
                let (mut entries, mut kind) = (0, Json::default());
                let list = walker.spanning(|walker| {
                    walker.array(|walker| {
                        entries += 1;
                        walker.object(|walker, key| if key == b"type" { walker.keep(&mut kind) } else { walker.skip() })
                    })
                })?;
                iterations =
                    if entries > 1 || (entries == 1 && kind.word() != b"message") { list } else { Json::default() };
                Ok(())
            }
            _ => walker.skip(),
        })?;
        Ok(Self { counters, iterations })
    }

    /// The entries of `iterations`, each with its `type` and `model`.
    pub fn entries(&self) -> Vec<([Json<'a>; 2], Counters)> {
        if !self.iterations.is_present() {
            return Vec::new();
        }
        let entry = |item: Json<'a>| Some((item.fields(["type", "model"]), Usage::parse(item)?.counters));
        self.iterations.items().into_iter().filter_map(entry).collect()
    }

    /// How full the context was: the top level of a request with several iterations is their sum.
    pub fn context(&self) -> u64 {
        let entries = self.entries();
        let last = entries.iter().rfind(|([kind, _], _)| matches!(kind.word(), b"message" | b"fallback_message"));
        let counters = last.map_or(&self.counters, |(_, entry)| entry);
        counters.input + counters.written() + counters.cache_read
    }
}

impl Counters {
    /// All cache writes. Clients before 2.1.152 could leave the total at 0 and fill in only the split.
    pub fn written(&self) -> u64 {
        if self.cache_write == 0 { self.cache_write_5m + self.cache_write_1h } else { self.cache_write }
    }
}
