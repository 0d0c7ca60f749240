//! Finds the paid requests among a transcript's events.

use std::num::NonZeroU64;
use std::sync::Arc;

use super::call::{Call, PriceClass, Tokens};
use super::identity::{compaction_key, request_key, session_hash};
use super::request::{Claim, Request};
use crate::system::time::Millis;
use crate::transcript::{
    Counters, IterationKind, LineOrigin, ModelResponse, Text, TranscriptEvent, TranscriptFile, Usage,
};

/// From 2026-09-24, a refusal in one of these categories is billed even without output.
const BILLED_REFUSALS: [&[u8]; 3] = [b"bio", b"frontier_llm", b"reasoning_extraction"];
const BILLED_REFUSALS_SINCE: Millis = 1_790_208_000_000;
const UNKNOWN_MODEL: &str = "unknown";

/// Follows the events of one file.
pub(crate) struct RequestFinder {
    file_born: Millis,
    /// Nearly all requests of a file name the same model, so they share this string.
    latest_model: Arc<str>,
    latest_requested_model: Option<Arc<str>>,
    /// A compaction names its model on one line, and its usage on a later one.
    compaction_model: Option<Arc<str>>,
    /// Whether a compaction's usage was read without the earlier line that names its model.
    pub lacks_earlier_lines: bool,
}

impl RequestFinder {
    pub fn new(file: &TranscriptFile) -> Self {
        Self {
            file_born: file.born,
            latest_model: UNKNOWN_MODEL.into(),
            latest_requested_model: None,
            compaction_model: None,
            lacks_earlier_lines: false,
        }
    }

    // A request is large, and inlining has it built in place.
    #[inline(always)]
    pub fn find(&mut self, event: &TranscriptEvent, origin: &LineOrigin) -> Option<Request> {
        match event {
            TranscriptEvent::Response(response) => self.request(response, origin, 0),
            TranscriptEvent::AgentProgress(progress) => {
                let response = progress.response.as_ref()?;
                self.request(response, &origin.of_subagent(&progress.agent_id, progress.time), Claim::EMBEDDED)
            }
            TranscriptEvent::CompactionRequest(model) => {
                self.compaction_model = Some(self.shared_model(model));
                None
            }
            TranscriptEvent::CompactionResponse(response) => {
                self.lacks_earlier_lines |= self.compaction_model.is_none();
                let model = self.compaction_model.clone().unwrap_or_else(|| UNKNOWN_MODEL.into());
                new_request(compaction_key(response, origin), model, response, self.claim(origin, 0))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn request(&mut self, response: &ModelResponse, origin: &LineOrigin, distance: u8) -> Option<Request> {
        let model = self.shared_model(&response.model);
        let mut request = new_request(request_key(response, origin), model, response, self.claim(origin, distance))?;
        request.call.requested_model = self.shared_requested_model(response);
        Some(request)
    }

    fn shared_requested_model(&mut self, response: &ModelResponse) -> Option<Arc<str>> {
        let id = response.requested_model.as_written();
        if id.is_empty() || id == response.model.as_written() {
            return None;
        }
        if self.latest_requested_model.as_deref().unwrap_or_default().as_bytes() != id {
            self.latest_requested_model = model_name(&response.requested_model);
        }
        self.latest_requested_model.clone()
    }

    fn claim(&self, origin: &LineOrigin, distance: u8) -> Claim {
        let forked = if origin.is_forked_copy { Claim::FORKED } else { 0 };
        let sidechain = if origin.thread.agent.is_some() { Claim::SIDECHAIN } else { 0 };
        Claim {
            distance: distance + forked + sidechain,
            time: origin.time,
            is_background: origin.is_background_session,
            file_born: self.file_born,
            thread: origin.thread.clone(),
        }
    }

    fn shared_model(&mut self, id: &Text) -> Arc<str> {
        if self.latest_model.as_bytes() != id.as_written() {
            self.latest_model = model_name(id).unwrap_or_else(|| UNKNOWN_MODEL.into());
        }
        self.latest_model.clone()
    }
}

fn model_name(id: &Text) -> Option<Arc<str>> {
    id.non_empty().map(|id| crate::text::cut(&crate::text::one_line(&id), 300).into())
}

#[inline(always)]
fn new_request(key: u64, model: Arc<str>, response: &ModelResponse, claim: Claim) -> Option<Request> {
    let usage = response.usage.as_ref()?;
    let (answer, others) = itemised_calls(&model, usage);
    let call = answer.unwrap_or_else(|| new_call(model, &usage.counters, usage, true));
    let call = call.marked(PriceClass::FREE, is_free_refusal(response, usage, claim.time));
    Some(Request {
        key,
        time: claim.time,
        call: call.with_web_searches(usage.counters.web_searches.try_into().unwrap_or(u32::MAX)),
        other_calls: (!others.is_empty()).then(|| Box::new(others)),
        is_confirmed: !response.stop_reason.as_written().is_empty(),
        copied_from: NonZeroU64::new(match response.copied_from.as_written() {
            b"" => 0,
            session => session_hash(session),
        }),
        claim,
    })
}

#[inline(always)]
fn new_call(model: Arc<str>, counters: &Counters, usage: &Usage, is_answering_model: bool) -> Call {
    Call::new(model, Tokens::of(counters))
        .marked(PriceClass::FAST, usage.counters.is_fast && is_answering_model)
        .marked(PriceClass::US, usage.counters.is_us)
        .marked(PriceClass::BATCH, usage.counters.is_batch)
}

/// The call that answered, if the usage lists it apart, and the others that were billed.
fn itemised_calls(answering_model: &Arc<str>, usage: &Usage) -> (Option<Call>, Vec<Call>) {
    let iterations = usage.iterations();
    if iterations.is_empty() {
        return (None, Vec::new());
    }
    let count = |kind| iterations.iter().filter(|iteration| iteration.kind == kind).count();
    let is_itemised = iterations.len() - count(IterationKind::Advisor) >= 2 || count(IterationKind::Compaction) > 0;
    let fell_back = count(IterationKind::Fallback) > 0;

    let (mut answer, mut others) = (None, Vec::new());
    for iteration in &iterations {
        let model = model_name(&iteration.model).unwrap_or_else(|| answering_model.clone());
        let is_answering_model = model == *answering_model;
        let call = new_call(model, &iteration.counters, usage, is_answering_model);
        match iteration.kind {
            IterationKind::Advisor => others.push(call),
            _ if !is_itemised => {}
            // A model that declined is billed only if it produced output.
            IterationKind::Message if fell_back && call.tokens.output == 0 && !is_answering_model => {}
            _ => others.extend(answer.replace(call)),
        }
    }
    (answer, others)
}

fn is_free_refusal(response: &ModelResponse, usage: &Usage, time: Millis) -> bool {
    let is_billed = time >= BILLED_REFUSALS_SINCE && BILLED_REFUSALS.contains(&response.refusal_category.as_written());
    response.stop_reason.as_written() == b"refusal" && usage.counters.output == 0 && !is_billed
}
