//! Reads a session from its first line, for the timeline, an agent's page, and scrolling back in the feed.
//!
//! It keeps only the latest rows, a timeline, and the file offsets at which each page of events starts. Any part of the
//! feed can then be read again from those offsets.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::request::{PageRequest, RequestSources, StepResult};
use crate::app::insight::sections::{Section, read_in_full};
use crate::app::insight::timeline::Timeline;
use crate::app::live::{Feed, FeedEntry, FeedKind, Follower, MAX_ROWS, TailLimits};
use crate::text::secret::KnownSecrets;
use crate::transcript::TranscriptFile;

const LIMITS: TailLimits = TailLimits { backlog_bytes: u64::MAX, ..TailLimits::ON_SCREEN };
/// The first pass needs text only for the latest rows.
const FIRST_PASS: TailLimits = TailLimits { text_bytes: 256 << 10, ..LIMITS };
const EVENTS_PER_STEP: usize = 5000;
const PAGES_AROUND: usize = 2;
const WINDOW_PAGES: usize = 2 * PAGES_AROUND + 1;
const PAGE_EVENTS: usize = MAX_ROWS / WINDOW_PAGES;

#[derive(Clone, PartialEq)]
pub(crate) struct ReplayRequest {
    pub scope: ReplayScope,
    /// The position around which rows are wanted, or `None` for the end of the feed.
    pub anchor: Option<Anchor>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ReplayScope {
    pub session: String,
    /// An empty list stands for all threads.
    pub agents: Vec<String>,
}

/// The position in the feed that the user has scrolled to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Anchor {
    First,
    Near(Arc<FeedEntry>),
}

/// What a replay has found so far.
#[derive(Clone, Default)]
pub(crate) struct Replayed {
    pub is_caught_up: bool,
    /// The rows around the anchor, when that is far from the end.
    pub window: Option<Feed>,
    pub latest: Feed,
    pub timeline: Timeline,
    /// The first prompt and the last reply are read in full when the scope is one agent.
    pub prompt: Option<Arc<[Section]>>,
    pub last_reply: Option<Arc<[Section]>>,
}

type Offsets = HashMap<Arc<Path>, u64>;

pub(crate) struct Replay {
    scope: ReplayScope,
    found: Replayed,
    follower: Follower,
    /// How many of the events so far are shown in a feed.
    count: usize,
    read_to: Offsets,
    page_starts: Vec<Offsets>,
    /// The index of the first page in `found.window`.
    window_start: usize,
    /// Whether `found.latest` may have rows that the first pass read without their text.
    may_lack_text: bool,
}

impl PageRequest for ReplayRequest {
    type Response = Replayed;
    type Saved = Option<Replay>;

    fn step(&self, saved: &mut Option<Replay>, sources: RequestSources) -> StepResult<Replayed> {
        let replay = saved.get_or_insert_with(|| Replay::new(self.scope.clone(), sources.tracker.secrets().clone()));
        let has_more = replay.step(sources.tracker.files_of(&self.scope.session), self.anchor.as_ref());
        let found = replay.found.clone();
        if has_more { StepResult::Partial(found) } else { StepResult::Complete(found) }
    }

    /// Scrolling moves only the anchor, and must not start the replay again.
    fn continues(&self, earlier: &Self) -> bool {
        self.scope == earlier.scope
    }
}

impl ReplayScope {
    pub fn covers(&self, event: &FeedEntry) -> bool {
        self.agents.is_empty() || event.thread.agent.as_ref().is_some_and(|agent| self.agents.contains(agent))
    }

    /// Keeps only the files of the scope's agents, if each has its own file. Otherwise it keeps all files, because old
    /// versions of Claude Code wrote an agent's lines into the main file.
    fn files<'a>(&self, mut files: Vec<&'a TranscriptFile>) -> Vec<&'a TranscriptFile> {
        let has_own_file = |agent: &String| files.iter().any(|file| file.agent_id() == Some(agent));
        if !self.agents.is_empty() && self.agents.iter().all(has_own_file) {
            files.retain(|file| self.agents.iter().any(|agent| file.agent_id() == Some(agent)));
        }
        files
    }
}

impl Replay {
    fn new(scope: ReplayScope, secrets: KnownSecrets) -> Self {
        Self {
            scope,
            found: Replayed::default(),
            follower: Follower::new(FIRST_PASS, secrets),
            count: 0,
            read_to: Offsets::default(),
            page_starts: vec![Offsets::default()],
            window_start: 0,
            may_lack_text: false,
        }
    }

    /// Reads the next events. Returns whether more are left.
    fn step(&mut self, files: Vec<&TranscriptFile>, anchor: Option<&Anchor>) -> bool {
        let files = self.scope.files(files);
        for file in &files {
            self.follower.notice(file);
        }
        let mut events: Vec<_> = std::iter::from_fn(|| self.follower.next_event()).take(EVENTS_PER_STEP).collect();
        let has_more = events.len() == EVENTS_PER_STEP;
        // Discard the read errors, since the history scan reads the same files and reports them.
        self.follower.take_problems();
        // A parent's copies count only for an agent whose own file is missing.
        let has_own_file =
            |event: &FeedEntry| files.iter().any(|file| file.agent_id() == event.thread.agent.as_deref());
        events.retain(|event| !matches!(event.kind, FeedKind::Progress { .. }) || !has_own_file(event));
        self.may_lack_text |= events.iter().any(|event| event.lacks_text);
        self.add(events);
        if !has_more {
            self.found.is_caught_up = true;
            if std::mem::take(&mut self.may_lack_text) {
                self.found.latest = self.read_pages(self.page_starts.len().saturating_sub(WINDOW_PAGES), &files);
            }
        }

        match anchor.and_then(|anchor| self.page_of(anchor)) {
            Some(page) if has_more || page + WINDOW_PAGES - 1 < self.page_starts.len() => {
                self.load_window(page, &files)
            }
            _ => self.found.window = None,
        }
        has_more
    }

    fn add(&mut self, mut events: Vec<FeedEntry>) {
        let found = &mut self.found;
        events.retain(|event| self.scope.covers(event));
        if let [_] = self.scope.agents[..] {
            let in_full = |event: &FeedEntry| read_in_full(event, &self.follower.secrets).into();
            let prompt = || {
                events
                    .iter()
                    .find(|event| matches!(event.kind, FeedKind::Prompt | FeedKind::Message { .. }))
                    .map(in_full)
            };
            let last_reply = events.iter().rfind(|event| matches!(event.kind, FeedKind::Reply | FeedKind::Error));
            found.prompt = found.prompt.take().or_else(prompt);
            found.last_reply = last_reply.map(in_full).or(found.last_reply.take());
        }
        for event in events {
            Arc::make_mut(found.timeline.entry(event.thread.agent.clone()).or_default()).observe(&event);
            if event.is_shown() {
                self.read_to.insert(event.place.path.clone(), event.place.end);
                self.count += 1;
                if self.count.is_multiple_of(PAGE_EVENTS) {
                    self.page_starts.push(self.read_to.clone());
                }
                found.latest.add(Arc::new(event));
            }
        }
    }

    /// Returns `None` until the replay has reached the anchor.
    fn page_of(&self, anchor: &Anchor) -> Option<usize> {
        let Anchor::Near(event) = anchor else { return Some(0) };
        let is_before = |offsets: &Offsets| offsets.get(&event.place.path).is_none_or(|&end| end <= event.place.offset);
        (!is_before(&self.read_to)).then(|| self.page_starts.partition_point(is_before) - 1)
    }

    /// Reads the pages around `page` into the window, unless it is already near enough.
    fn load_window(&mut self, page: usize, files: &[&TranscriptFile]) {
        let start = page.saturating_sub(PAGES_AROUND);
        if self.found.window.is_some()
            && start.abs_diff(self.window_start) < PAGES_AROUND
            && (start > 0 || self.window_start == 0)
        {
            return;
        }
        self.found.window = Some(self.read_pages(start, files));
        self.window_start = start;
    }

    /// Reads a feed's worth of rows from the start of a page. Lines that have only just come are left to the first pass.
    fn read_pages(&self, start: usize, files: &[&TranscriptFile]) -> Feed {
        let mut follower = Follower::new(LIMITS, self.follower.secrets.clone());
        let mut window = Feed::default();
        for file in files {
            follower.notice_from(file, self.page_starts[start].get(file.path()).copied().unwrap_or(0));
        }
        let events = std::iter::from_fn(|| follower.next_shown()).filter(|event| self.scope.covers(event));
        let is_passed =
            |event: &FeedEntry| self.read_to.get(&event.place.path).is_some_and(|&end| event.place.end <= end);
        for event in events.take(MAX_ROWS).filter(|event| !self.found.is_caught_up || is_passed(event)) {
            window.add(Arc::new(event));
        }
        window
    }
}
