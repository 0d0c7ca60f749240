//! All that drawing may look at. It touches neither the disk nor the clock, so any screen can be tested as text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;

use super::state::UiState;
use super::target::{Target, finding_key, hook_key, item_key};
use crate::app::extensions::ItemKind;
use crate::app::health::ProjectHealth;
use crate::app::insight::cost_by_model::CostByModelRequest;
use crate::app::insight::replay::{ReplayRequest, ReplayScope, Replayed};
use crate::app::insight::request::PageRequest;
use crate::app::insight::search::SearchResults;
use crate::app::insight::why::{SessionWhy, WhyRequest};
use crate::app::live::{Feed, FeedEntry, Session};
use crate::app::observer::{LiveSnapshot, Snapshot};
use crate::cost::Total;
use crate::inventory::Item;
use crate::lint::Finding;
use crate::system::System;
use crate::system::time::Millis;

/// What a frame is drawn from, apart from the user's choices.
#[derive(Clone, Copy)]
pub(crate) struct FrameInput<'a> {
    pub snapshot: &'a Snapshot,
    pub now: Millis,
    pub zone: &'a TimeZone,
    pub home: &'a Path,
}

/// A frame's input together with the user's choices. Every pane and page is a function of it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub frame: FrameInput<'a>,
    pub ui: &'a UiState,
}

impl<'a> std::ops::Deref for View<'a> {
    type Target = FrameInput<'a>;

    fn deref(&self) -> &FrameInput<'a> {
        &self.frame
    }
}

impl<'a> View<'a> {
    pub fn live(&self) -> &'a LiveSnapshot {
        &self.frame.snapshot.live
    }

    pub fn health(&self) -> Option<&'a ProjectHealth> {
        self.frame.snapshot.health.as_deref()
    }

    pub fn session(&self) -> Option<&'a Session> {
        self.live().session(self.ui.session.as_deref()?).map(|session| &**session)
    }

    /// Returns `None` until the observer has begun to answer this request.
    pub fn response<R: PageRequest>(&self, request: &R) -> Option<&'a R::Response> {
        self.live().responses.get(request)
    }

    /// What the selected session spent on each model, the most expensive first.
    pub fn cost_by_model(&self) -> &'a [(String, Total)] {
        let response = self.ui.session.clone().and_then(|session| self.response(&CostByModelRequest { session }));
        response.map_or(&[], Vec::as_slice)
    }

    /// The context and the explanation of the whole selected session, once its files have been read.
    pub fn why(&self) -> Option<&'a SessionWhy> {
        let request = WhyRequest::of_whole(self.ui.session.as_deref()?);
        self.response(&request)?.as_deref().filter(|why| why.period == request.period)
    }

    pub fn search_results(&self) -> Option<&'a SearchResults> {
        self.response(self.ui.search.valid_request()?)
    }

    pub fn replayed(&self, scope: &ReplayScope) -> Option<&'a Replayed> {
        self.response(&ReplayRequest { scope: scope.clone(), anchor: None })
    }

    /// The part of the feed that was scrolled back to, if that is far from its end.
    pub fn window(&self) -> Option<&'a Feed> {
        self.replayed(&self.ui.scope(self.session()?))?.window.as_ref().filter(|_| self.ui.anchor.is_some())
    }

    /// The selected session's feed, as far as it is scrolled, narrowed and paused.
    pub fn events(&self) -> Option<Vec<&'a Arc<FeedEntry>>> {
        let scope = self.ui.scope(self.session()?);
        let whole = self.replayed(&scope).filter(|replayed| replayed.is_caught_up).map(|replayed| &replayed.latest);
        let recent = self.live().feed.as_ref().filter(|(id, _)| *id == scope.session).map(|(_, feed)| feed);
        let rows = &self.window().or(whole).or(recent)?.rows;
        let last = self.ui.paused_at.as_ref().and_then(|last| rows.iter().rposition(|event| event.id == last.id));
        Some(rows.iter().take(last.map_or(usize::MAX, |last| last + 1)).filter(|event| scope.covers(event)).collect())
    }

    pub fn event(&self, target: &Target) -> Option<Arc<FeedEntry>> {
        let open = self.ui.pages.iter().filter_map(|page| page.event.as_ref());
        self.events()?.into_iter().chain(open).rfind(|event| *target == Target::FeedEntry(event.id)).cloned()
    }

    pub fn finding(&self, key: &str) -> Option<&'a Finding> {
        self.health()?.findings.iter().find(|finding| finding_key(finding) == key)
    }

    pub fn hook_index(&self, key: &str) -> Option<usize> {
        self.health()?.setup.hooks().iter().position(|hook| hook_key(hook) == key)
    }

    pub fn item(&self, key: &str) -> Option<(ItemKind, &'a Item)> {
        self.health()?.inventory.items().find(|(kind, item)| item_key(*kind, item) == key)
    }

    /// Writes the home folder as `~` in a sentence that names files.
    pub fn with_short_paths(&self, text: &str) -> String {
        let home = format!(" {}", self.home.join("").display());
        match text.split_once(&home) {
            Some((before, rest)) => {
                format!("{before} ~/{}", System::CURRENT.with_forward_slashes(Path::new(&rest.replace(&home, " ~/"))))
            }
            None => text.to_owned(),
        }
    }

    pub fn short_path(&self, path: &Path) -> String {
        match path.strip_prefix(self.home) {
            Ok(rest) => {
                System::CURRENT.with_forward_slashes(&PathBuf::from_iter(Path::new("~").join(rest).components()))
            }
            Err(_) => path.display().to_string(),
        }
    }
}
