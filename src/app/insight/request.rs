//! How a page or a pane gets its data: it sends a request, and finds the response in a later snapshot.
//!
//! A request is a type that implements [`PageRequest`]. The code between the screen and that type passes it along as
//! an [`AnyRequest`], so a new kind of request changes nothing there.

use std::any::{Any, TypeId};
use std::sync::Arc;

use foldhash::HashMap;

use crate::app::live::{Session, SessionTracker};
use crate::cost::Prices;
use crate::text::secret::KnownSecrets;

/// A question that the screen asks. Of each type, only the newest request is worked on.
pub(crate) trait PageRequest: Clone + PartialEq + Send + Sync + 'static {
    type Response: Send + Sync + 'static;
    /// What is kept from one step to the next, such as how far each file has been read.
    type Saved: Default + Send + 'static;

    /// Does a short piece of work, and returns the response so far. It must be short because the live feed waits for
    /// it.
    ///
    /// It is called again at once while it returns [`StepResult::Partial`], and after that whenever a session changes.
    fn step(&self, saved: &mut Self::Saved, sources: RequestSources) -> StepResult<Self::Response>;

    /// Whether this request carries on with what was saved for `earlier`, and may show its response meanwhile.
    fn continues(&self, earlier: &Self) -> bool {
        self == earlier
    }
}

/// The result of one step.
pub(crate) enum StepResult<T> {
    /// More is left to read.
    Partial(T),
    Complete(T),
}

/// What a request is answered from.
#[derive(Clone, Copy)]
pub(crate) struct RequestSources<'a> {
    /// The tracker knows each session's files, and the secrets to mask in their text.
    pub tracker: &'a SessionTracker,
    pub sessions: &'a [Arc<Session>],
    pub prices: &'a Prices,
}

/// A request of any type.
#[derive(Clone)]
pub(crate) struct AnyRequest(Arc<dyn ErasedRequest>);

impl AnyRequest {
    pub fn new(request: impl PageRequest) -> Self {
        Self(Arc::new(request))
    }

    fn as_any(&self) -> &dyn Any {
        &*self.0
    }
}

impl PartialEq for AnyRequest {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other.as_any())
    }
}

/// The responses to the screen's latest requests. For each type `R` of request it holds an `(R, R::Response)`.
#[derive(Clone, Default)]
pub(crate) struct Responses(HashMap<TypeId, Arc<dyn Any + Send + Sync>>);

impl Responses {
    /// Returns `None` until the first step of this request has run.
    pub fn get<R: PageRequest>(&self, request: &R) -> Option<&R::Response> {
        let (answered, response) = self.0.get(&TypeId::of::<R>())?.downcast_ref::<(R, R::Response)>()?;
        request.continues(answered).then_some(response)
    }
}

/// Answers requests a step at a time.
#[derive(Default)]
pub(crate) struct Responder {
    /// For each type `R` of request, an `(R, R::Saved)`. The entry is kept after the screen stops asking, because the
    /// same request is often made again.
    saved: HashMap<TypeId, Box<dyn Any + Send>>,
    /// The secrets that the saved text was masked with.
    secrets: KnownSecrets,
    responses: Responses,
    has_backlog: bool,
}

impl Responder {
    /// Runs one step of each request. If two have the same type, only the later one is answered.
    pub fn step(&mut self, requests: &[AnyRequest], sources: RequestSources) -> Responses {
        if self.secrets != *sources.tracker.secrets() {
            self.secrets = sources.tracker.secrets().clone();
            self.saved.clear();
        }
        self.has_backlog = false;
        for request in requests.iter().rev() {
            if !self.responses.0.contains_key(&request.as_any().type_id()) {
                request.0.answer(self, sources);
            }
        }
        std::mem::take(&mut self.responses)
    }

    /// Whether a response of the last step was partial.
    pub fn has_backlog(&self) -> bool {
        self.has_backlog
    }
}

/// [`PageRequest`] without its associated types, so that it can be a trait object.
trait ErasedRequest: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn answer(&self, responder: &mut Responder, sources: RequestSources);
}

impl<R: PageRequest> ErasedRequest for R {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn answer(&self, responder: &mut Responder, sources: RequestSources) {
        let kind = TypeId::of::<R>();
        let earlier = responder.saved.remove(&kind).and_then(|saved| saved.downcast::<(R, R::Saved)>().ok());
        let mut saved = match earlier.map(|boxed| *boxed) {
            Some((earlier, saved)) if self.continues(&earlier) => saved,
            _ => R::Saved::default(),
        };
        let reply = self.step(&mut saved, sources);
        responder.has_backlog |= matches!(reply, StepResult::Partial(_));
        let (StepResult::Partial(response) | StepResult::Complete(response)) = reply;
        responder.saved.insert(kind, Box::new((self.clone(), saved)));
        responder.responses.0.insert(kind, Arc::new((self.clone(), response)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Places;
    use crate::app::history::secret_watcher::SecretWatcher;
    use crate::support::Home;

    #[derive(Clone, PartialEq)]
    struct CountTo(u32);

    impl PageRequest for CountTo {
        type Response = u32;
        type Saved = u32;

        fn step(&self, count: &mut u32, _: RequestSources) -> StepResult<u32> {
            *count = self.0.min(*count + 1);
            if *count < self.0 { StepResult::Partial(*count) } else { StepResult::Complete(*count) }
        }
    }

    #[test]
    fn a_request_proceeds_in_steps_until_a_newer_one_replaces_it() {
        let home = Home::new();
        let places = Places::new(home.home(), home.project()).with_managed_dir(home.managed());
        let config = crate::app::config::Config::default();
        let tracker = SessionTracker::new(&places, &[], config.prices.clone(), SecretWatcher::new(&places, &[]));
        let sources = RequestSources { tracker: &tracker, sessions: &[], prices: &config.prices };
        let mut responder = Responder::default();
        let mut step = |goals: &[u32]| {
            let requests: Vec<_> = goals.iter().map(|&goal| AnyRequest::new(CountTo(goal))).collect();
            let responses = responder.step(&requests, sources);
            ([9, 2].map(|goal| responses.get(&CountTo(goal)).copied()), responder.has_backlog())
        };
        assert_eq!(step(&[9]), ([Some(1), None], true));
        assert_eq!(step(&[]), ([None, None], false));
        assert_eq!(step(&[9]), ([Some(2), None], true));
        assert_eq!(step(&[9, 2]), ([None, Some(1)], true));
        assert_eq!(step(&[2]), ([None, Some(2)], false));
    }
}
