//! Goes through a session from its first line, for what its latest lines cannot tell.
//!
//! Of what it passes it keeps only a timeline, and the offsets at which each page of events starts. Any part of the
//! feed can then be read again from those.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::event::{FeedEntry, FeedKind};
use super::follower::Follower;
use super::in_full::{Section, read_in_full};
use super::rows::{Feed, MAX_ROWS};
use super::tail::TailLimits;
use super::timeline::Timeline;
use crate::text::secret::KnownSecrets;
use crate::transcript::TranscriptFile;

const LIMITS: TailLimits = TailLimits { backlog_bytes: u64::MAX, ..TailLimits::ON_SCREEN };
const EVENTS_PER_TURN: usize = 2000;
const PAGES_AROUND: usize = 2;
const WINDOW_PAGES: usize = 2 * PAGES_AROUND + 1;
const PAGE_EVENTS: usize = MAX_ROWS / WINDOW_PAGES;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ReplayScope {
    pub session: String,
    /// With none, all threads.
    pub agents: Vec<String>,
}

/// Where in the feed the reader is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Anchor {
    First,
    Near(Arc<FeedEntry>),
}

/// What a replay has found so far.
#[derive(Clone)]
pub(crate) struct Replayed {
    pub scope: ReplayScope,
    pub is_caught_up: bool,
    /// The rows around the anchor, when that is far from the end.
    pub window: Option<Feed>,
    pub latest: Feed,
    pub timeline: Timeline,
    /// In full, when the scope is an agent.
    pub prompt: Option<Arc<[Section]>>,
    pub last_word: Option<Arc<[Section]>>,
}

type Offsets = HashMap<Arc<Path>, u64>;

pub(crate) struct Replay {
    pub found: Replayed,
    follower: Follower,
    count: usize,
    read_to: Offsets,
    page_starts: Vec<Offsets>,
    window_start: usize,
}

impl ReplayScope {
    pub fn covers(&self, event: &FeedEntry) -> bool {
        self.agents.is_empty() || event.thread.agent.as_ref().is_some_and(|agent| self.agents.contains(agent))
    }

    /// Old clients wrote an agent's lines into the main file.
    fn files<'a>(&self, mut files: Vec<&'a TranscriptFile>) -> Vec<&'a TranscriptFile> {
        let has_own_file = |agent: &String| files.iter().any(|file| file.agent_id() == Some(agent));
        if !self.agents.is_empty() && self.agents.iter().all(has_own_file) {
            files.retain(|file| self.agents.iter().any(|agent| file.agent_id() == Some(agent)));
        }
        files
    }
}

impl Replay {
    pub fn new(scope: ReplayScope, secrets: KnownSecrets) -> Self {
        let (window, latest, timeline, prompt, last_word) = Default::default();
        let found = Replayed { scope, is_caught_up: false, window, latest, timeline, prompt, last_word };
        let (follower, read_to) = (Follower::new(LIMITS, secrets), Offsets::default());
        Self { found, follower, count: 0, read_to, page_starts: vec![Offsets::default()], window_start: 0 }
    }

    pub fn secrets(&self) -> &KnownSecrets {
        &self.follower.secrets
    }

    /// Reads on for one turn. Returns whether more is left.
    pub fn step(&mut self, files: Vec<&TranscriptFile>, anchor: Option<&Anchor>) -> bool {
        let files = self.found.scope.files(files);
        files.iter().for_each(|file| self.follower.notice(file));
        let events: Vec<_> = std::iter::from_fn(|| self.follower.next_event()).take(EVENTS_PER_TURN).collect();
        let has_more = events.len() == EVENTS_PER_TURN;
        self.found.is_caught_up |= !has_more;
        // History reads the same files, and reports what it cannot.
        self.follower.take_problems();
        self.take(events);

        match anchor.and_then(|anchor| self.page_of(anchor)) {
            Some(page) if has_more || page + WINDOW_PAGES - 1 < self.page_starts.len() => self.show(page, &files),
            _ => self.found.window = None,
        }
        has_more
    }

    fn take(&mut self, mut events: Vec<FeedEntry>) {
        let found = &mut self.found;
        events.retain(|event| found.scope.covers(event));
        if let [_] = found.scope.agents[..] {
            let in_full = |event: &FeedEntry| read_in_full(event, &self.follower.secrets).into();
            let prompt = || events.iter().find(|event| event.kind == FeedKind::Prompt).map(in_full);
            let last_word = events.iter().rfind(|event| matches!(event.kind, FeedKind::Reply | FeedKind::Error));
            found.prompt = found.prompt.take().or_else(prompt);
            found.last_word = last_word.map(in_full).or(found.last_word.take());
        }
        for event in events {
            Arc::make_mut(found.timeline.entry(event.thread.agent.clone()).or_default()).observe(&event);
            if event.is_shown() {
                self.read_to.insert(event.place.path.clone(), event.place.end);
                self.count += 1;
                self.page_starts.extend(self.count.is_multiple_of(PAGE_EVENTS).then(|| self.read_to.clone()));
                found.latest.add(Arc::new(event));
            }
        }
    }

    /// `None` until the replay has come that far.
    fn page_of(&self, anchor: &Anchor) -> Option<usize> {
        let Anchor::Near(event) = anchor else { return Some(0) };
        let is_before = |offsets: &Offsets| offsets.get(&event.place.path).is_none_or(|&end| end <= event.place.offset);
        (!is_before(&self.read_to)).then(|| self.page_starts.partition_point(is_before) - 1)
    }

    fn show(&mut self, page: usize, files: &[&TranscriptFile]) {
        let start = page.saturating_sub(PAGES_AROUND);
        if self.found.window.is_some()
            && start.abs_diff(self.window_start) < PAGES_AROUND
            && (start > 0 || self.window_start == 0)
        {
            return;
        }
        let (mut follower, mut window) = (Follower::new(LIMITS, self.secrets().clone()), Feed::default());
        for file in files {
            follower.notice_from(file, self.page_starts[start].get(file.path()).copied().unwrap_or(0));
        }
        let events = std::iter::from_fn(|| follower.next_shown()).filter(|event| self.found.scope.covers(event));
        events.take(MAX_ROWS).for_each(|event| window.add(Arc::new(event)));
        (self.found.window, self.window_start) = (Some(window), start);
    }
}
