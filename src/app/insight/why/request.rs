//! The screen's request for a session's context and explanation. It follows the session's files as they grow.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use foldhash::HashMap;

use super::chart::{ChartPoint, chart};
use super::explain::explain;
use super::explanation::Explanation;
use crate::app::history::SessionHistory;
use crate::app::insight::context::{Part, SessionContext, by_label};
use crate::app::insight::request::{PageRequest, RequestSources, StepResult};
use crate::cost::{Money, Prices};
use crate::system::time::Millis;

/// The feed waits for each step, which takes a few milliseconds at this size.
const STEP_BYTES: u64 = 4 << 20;
/// Memory grows with each request, so a screen that stays open follows no more than this.
const MAX_REQUESTS: u64 = 50_000;
/// While lines keep coming, a long session is explained again only after this many times as long as that last took.
const REST_PER_WORK: u32 = 20;
/// An explanation that took less than this is always renewed.
const QUICK_MILLISECONDS: u128 = 3;

#[derive(Clone, PartialEq)]
pub(crate) struct WhyRequest {
    pub session: String,
    pub period: Range<Millis>,
}

pub(crate) struct SessionWhy {
    pub period: Range<Millis>,
    pub explanation: Explanation,
    /// The parts of the main thread's context now, and the same by label with the largest first.
    pub parts: Vec<(Part, u64)>,
    pub largest_parts: Vec<(String, u64)>,
    pub chart: Vec<ChartPoint>,
    /// By the id of the prompt's entry in the feed.
    pub prompt_costs: HashMap<u64, Money>,
}

pub(crate) struct FollowedSession {
    context: SessionContext,
    latest: Option<Explained>,
}

/// An explanation, and what it was made from.
struct Explained {
    why: Arc<SessionWhy>,
    lines_read: u64,
    history: Arc<SessionHistory>,
    cost: Money,
    rests_until: Instant,
}

impl WhyRequest {
    pub fn of_whole(session: &str) -> Self {
        Self { session: session.to_owned(), period: Millis::MIN..Millis::MAX }
    }

    fn explain(&self, history: &SessionHistory, context: &SessionContext, prices: &Prices) -> SessionWhy {
        let mut explanation = explain(&self.session, history, context, &self.period, prices);
        explanation.sort();
        let parts = context.threads.get(&None).map(|main| context.latest_parts(main)).unwrap_or_default();
        let prompts = explanation.prompts.iter().filter_map(|prompt| Some((prompt.entry.as_ref()?.id, prompt.cost)));
        SessionWhy {
            period: self.period.clone(),
            prompt_costs: prompts.collect(),
            largest_parts: by_label(parts.iter().copied()),
            parts: parts.into_iter().map(|(part, tokens)| (part.clone(), tokens)).collect(),
            chart: chart(context, &explanation),
            explanation,
        }
    }
}

impl PageRequest for WhyRequest {
    /// `None` until the session's files have been read to their ends once.
    type Response = Option<Arc<SessionWhy>>;
    type Saved = Option<FollowedSession>;

    fn step(&self, saved: &mut Self::Saved, sources: RequestSources) -> StepResult<Self::Response> {
        let Some(session) = sources.sessions.iter().find(|session| session.id == self.session) else {
            return StepResult::Complete(None);
        };
        let FollowedSession { context, latest } = saved.get_or_insert_with(|| FollowedSession {
            context: SessionContext::new(sources.tracker.secrets().clone()),
            latest: None,
        });
        let history = &session.history;
        let files = sources.tracker.files.with_requests_of(&session.id, &history.summary);
        if SessionContext::is_too_large(&files) || session.total.requests > MAX_REQUESTS {
            if context.lines_read > 0 {
                *context = SessionContext::new(sources.tracker.secrets().clone());
            }
            context.errors = vec!["Its transcripts are too large to follow here. `cch-top why` reads them.".to_owned()];
        } else if context.read(files, STEP_BYTES) {
            return StepResult::Partial(latest.as_ref().map(|latest| latest.why.clone()));
        }
        // History follows the same lines, so its change brings another step.
        let stands = |latest: &Explained| {
            let has_same_lines = latest.lines_read == context.lines_read || Instant::now() < latest.rests_until;
            let has_same_sums = Arc::ptr_eq(&latest.history, history) || latest.history.sums == history.sums;
            latest.why.period == self.period && latest.cost == session.total.cost && has_same_sums && has_same_lines
        };
        if !latest.as_ref().is_some_and(stands) {
            let started = Instant::now();
            let why = Arc::new(self.explain(history, context, sources.prices));
            let took = Some(started.elapsed()).filter(|took| took.as_millis() >= QUICK_MILLISECONDS);
            *latest = Some(Explained {
                why,
                lines_read: context.lines_read,
                history: history.clone(),
                cost: session.total.cost,
                rests_until: Instant::now() + took.unwrap_or_default() * REST_PER_WORK,
            });
        }
        StepResult::Complete(latest.as_ref().map(|latest| latest.why.clone()))
    }

    /// Another period needs no new reading.
    fn continues(&self, earlier: &Self) -> bool {
        self.session == earlier.session
    }
}
