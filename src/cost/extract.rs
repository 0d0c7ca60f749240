//! Finds the paid requests in a transcript's lines.

use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::call::{Call, PriceClass, Tokens};
use super::request::{Claim, Request};
use crate::system::time::Millis;
use crate::text::json::Json;
use crate::transcript::{Attribution, Counters, FileKind, Line, Record, Thread, TranscriptFile, Usage};

/// From 2026-09-24, a refusal in one of these categories is billed even without output.
const BILLED_REFUSALS: [&[u8]; 3] = [b"bio", b"frontier_llm", b"reasoning_extraction"];
const BILLED_REFUSALS_SINCE: Millis = 1_790_208_000_000;
const UNKNOWN_MODEL: &str = "unknown";

/// Follows one file from line to line.
pub(crate) struct RequestFinder {
    file_born: Millis,
    file_kind: FileKind,
    /// Stands in for a line's missing timestamp.
    latest_time: Millis,
    /// Shared by the requests that name it, which are nearly all of them.
    latest_model: Arc<str>,
    /// A compaction names its model on one line, and its usage on a later one.
    compaction_model: Option<Arc<str>>,
    /// A compaction's usage came without the line that names its model.
    pub lacks_earlier_lines: bool,
}

/// The parts of a reply that billing looks at.
struct Reply<'a> {
    key: u64,
    model: Arc<str>,
    usage: &'a Usage<'a>,
    stop_reason: Json<'a>,
    stop_details: Json<'a>,
}

impl RequestFinder {
    pub fn new(file: &TranscriptFile) -> Self {
        Self {
            file_born: file.born,
            file_kind: file.kind,
            latest_time: file.modified,
            latest_model: UNKNOWN_MODEL.into(),
            compaction_model: None,
            lacks_earlier_lines: false,
        }
    }

    pub fn find(&mut self, line: &Line, thread: &Arc<Thread>, attribution: &mut Attribution) -> Option<Request> {
        let record = &line.record;
        self.latest_time = record.time.unwrap_or(self.latest_time);
        match record.kind.word() {
            b"assistant" => self.reply(record, record, line.start, thread, 0),
            b"progress" => {
                let (agent, inner) = record.embedded().filter(|(_, inner)| inner.kind.word() == b"assistant")?;
                self.reply(&inner, record, line.start, &attribution.embedded_thread(record, agent), Claim::EMBEDDED)
            }
            b"attachment" if self.file_kind == FileKind::ModelCalls => self.compaction(line, thread),
            _ => None,
        }
    }

    fn reply(
        &mut self,
        own: &Record,
        outer: &Record,
        offset: u64,
        thread: &Arc<Thread>,
        distance: u8,
    ) -> Option<Request> {
        let message = &own.message;
        let usage = message.usage.as_ref().filter(|_| !own.is_synthetic())?;
        let (key, model) = (key_of(own, thread, offset), self.model(message.model));
        let reply = Reply { key, model, usage, stop_reason: message.stop_reason, stop_details: message.stop_details };
        let time = own.time.unwrap_or(self.latest_time);
        Some(reply.into_request(self.claim(outer, time, thread, distance)))
    }

    fn compaction(&mut self, line: &Line, thread: &Arc<Thread>) -> Option<Request> {
        let [kind, sent, came] = line.record.attachment.fields(["type", "sent", "came"]);
        if kind.word() != b"model_call" {
            return None;
        }
        if sent.is_present() {
            self.compaction_model = Some(self.model(sent.get("model")));
        }
        let [id, usage, stop_reason, stop_details] = came.fields(["requestId", "usage", "stop_reason", "stop_details"]);
        let usage = &Usage::parse(usage)?;
        self.lacks_earlier_lines |= self.compaction_model.is_none();
        let model = self.compaction_model.clone().unwrap_or_else(|| UNKNOWN_MODEL.into());
        let key = if id.word().is_empty() { key_of(&line.record, thread, line.start) } else { xxh3_64(id.word()) };
        let reply = Reply { key, model, usage, stop_reason, stop_details };
        Some(reply.into_request(self.claim(&line.record, self.latest_time, thread, 0)))
    }

    fn claim(&self, record: &Record, time: Millis, thread: &Arc<Thread>, distance: u8) -> Claim {
        let forked = if record.is_copy { Claim::FORKED } else { 0 };
        let sidechain = if thread.agent.is_some() { Claim::SIDECHAIN } else { 0 };
        let (is_background, file_born) = (record.is_background_session, self.file_born);
        Claim { distance: distance + forked + sidechain, time, is_background, file_born, thread: thread.clone() }
    }

    fn model(&mut self, id: Json) -> Arc<str> {
        if self.latest_model.as_bytes() != id.word() {
            self.latest_model = model_name(id).unwrap_or_else(|| UNKNOWN_MODEL.into());
        }
        self.latest_model.clone()
    }
}

fn model_name(id: Json) -> Option<Arc<str>> {
    id.text().map(|id| crate::text::cut(&crate::text::one_line(&id), 300).into())
}

/// The message id alone, since copies change `requestId` and `sessionId`. These hashes are stored in `history.db`.
fn key_of(record: &Record, thread: &Thread, offset: u64) -> u64 {
    let in_session = |id: &[u8]| xxh3_64_with_seed(id, xxh3_64(thread.session.as_bytes()));
    match [record.message.id, record.request_id, record.uuid].map(Json::word) {
        [b"", b"", b""] => in_session(record.whole.raw()) ^ offset,
        [b"", b"", id] | [b"", id, _] => in_session(id),
        // A gateway can reuse its ids.
        [id, b"", _] if !is_first_party_id(id) => in_session(id),
        [id, ..] => xxh3_64(id),
    }
}

fn is_first_party_id(id: &[u8]) -> bool {
    let Some(rest) = id.strip_prefix(b"msg_") else { return false };
    let rest = rest.strip_prefix(b"bdrk_").or_else(|| rest.strip_prefix(b"vrtx_")).unwrap_or(rest);
    rest.len() >= 20 && rest.iter().all(u8::is_ascii_alphanumeric)
}

impl Reply<'_> {
    fn into_request(self, claim: Claim) -> Request {
        let (call, others) = self.calls();
        let call = call.marked(PriceClass::FREE, self.is_free_refusal(claim.time));
        Request {
            key: self.key,
            time: claim.time,
            call: call.with_web_searches(self.usage.counters.web_searches.try_into().unwrap_or(u32::MAX)),
            other_calls: (!others.is_empty()).then(|| Box::new(others)),
            is_confirmed: !self.stop_reason.word().is_empty(),
            claim,
        }
    }

    /// The answering call, and the others that were billed.
    fn calls(&self) -> (Call, Vec<Call>) {
        let entries = self.usage.entries();
        let count = |wanted: &[u8]| entries.iter().filter(|([kind, _], _)| kind.word() == wanted).count();
        let is_itemised = entries.len() - count(b"advisor_message") >= 2 || count(b"compaction") > 0;
        let fell_back = count(b"fallback_message") > 0;

        let (mut answer, mut others) = (None, Vec::new());
        for ([kind, model], usage) in &entries {
            let call = self.call(model_name(*model).unwrap_or_else(|| self.model.clone()), usage);
            match kind.word() {
                b"advisor_message" => others.push(call),
                _ if !is_itemised => {}
                // A model that declined is billed only if it produced output.
                b"message" if fell_back && usage.output == 0 && call.model != self.model => {}
                _ => others.extend(answer.replace(call)),
            }
        }
        (answer.unwrap_or_else(|| self.call(self.model.clone(), &self.usage.counters)), others)
    }

    fn call(&self, model: Arc<str>, usage: &Counters) -> Call {
        let is_fast = self.usage.counters.is_fast && model == self.model;
        Call::new(model, Tokens::of(usage))
            .marked(PriceClass::FAST, is_fast)
            .marked(PriceClass::US, self.usage.counters.is_us)
            .marked(PriceClass::BATCH, self.usage.counters.is_batch)
    }

    fn is_free_refusal(&self, time: Millis) -> bool {
        let is_billed =
            || time >= BILLED_REFUSALS_SINCE && BILLED_REFUSALS.contains(&self.stop_details.get("category").word());
        self.stop_reason.word() == b"refusal" && self.usage.counters.output == 0 && !is_billed()
    }
}
