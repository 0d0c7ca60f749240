//! What the user has chosen. Selections hold ids, so sorting and new rows never move them.

use std::sync::Arc;

use foldhash::HashSet;
use ratatui::layout::Rect;

use super::keymap::Toggle;
use super::layout::Size;
use super::pane::Pane;
use super::reading::{Reading, SearchInput};
use super::target::Target;
use crate::app::insight::replay::{Anchor, ReplayScope};
use crate::app::live::{FeedEntry, Session, State};
use crate::app::observer::LiveSnapshot;
use crate::system::time::{Millis, SECOND};

const MESSAGE_TIME: Millis = 8 * SECOND;

#[derive(Clone, Debug, Default)]
pub(super) struct ListState {
    /// `None` follows the pane's default: the newest session, the newest event, or the first row.
    pub selected: Option<Target>,
    pub top: usize,
    /// The target of the top row in the last frame. It keeps the feed from moving when new rows shift the indices.
    pub top_target: Option<Target>,
    pub search: String,
}

#[derive(Clone, Debug)]
pub(super) struct OpenPage {
    pub target: Target,
    /// The page keeps its feed entry, since the feed may drop it while the page is open.
    pub event: Option<Arc<FeedEntry>>,
    pub top: usize,
    /// The index of the chosen row, among those that lead somewhere.
    pub link: usize,
    /// The state of a page that is the reader.
    pub reading: Option<Reading>,
}

impl OpenPage {
    pub fn new(target: Target, event: Option<Arc<FeedEntry>>) -> Self {
        Self { target, event, top: 0, link: 0, reading: None }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct UiState {
    pub(super) focus: Pane,
    pub(super) is_zoomed: bool,
    pub(super) is_typing: bool,
    pub(super) lists: [ListState; Pane::ALL.len()],
    pub(super) pages: Vec<OpenPage>,
    pub(super) search: SearchInput,
    /// How many times the reader has looked for a prompt or a match.
    pub(super) seeks: u64,
    pub(super) is_in_tmux: bool,
    /// The toggles that differ from their defaults.
    pub(super) toggled: HashSet<Toggle>,
    /// The session that the other panes follow.
    pub(super) session: Option<String>,
    /// The sessions that were running in the previous snapshot.
    running: HashSet<String>,
    /// Whether history has begun to load. Until then, only Claude Code's state files say which session is the newest.
    has_seen_history: bool,
    /// The agent that the feed is narrowed to.
    pub(super) narrowed: Option<String>,
    /// Where the feed is scrolled to. It is `None` while the feed follows its newest line.
    pub(super) anchor: Option<Anchor>,
    /// While the feed is paused, the last event that it shows.
    pub(super) paused_at: Option<Arc<FeedEntry>>,
    /// The ids of sessions and agents that have finished since the user last selected them.
    pub(super) unseen: HashSet<String>,
    /// The ids of the sessions whose agents the user has folded away.
    pub(super) folded: HashSet<String>,
    /// A message for the footer, and when it was first shown.
    pub(super) message: Option<(String, Millis)>,
    /// The area of each pane and row in the last frame, for mouse clicks. A pane's rows come after the pane.
    pub(super) regions: Vec<(Rect, Pane, Option<Target>)>,
    /// The height of the focused pane or page in the last frame, which is how far Page Down moves.
    pub(super) page_rows: usize,
    /// The width of the open page in the last frame.
    pub(super) page_columns: usize,
}

impl UiState {
    pub(super) fn starting_on(session: Option<String>) -> Self {
        let mut ui = Self::default();
        ui.list_mut(Pane::Sessions).selected = session.map(Target::Session);
        ui
    }

    /// The state of the reader, if that is the page in view.
    pub(super) fn reading(&self) -> Option<&Reading> {
        self.pages.last()?.reading.as_ref()
    }

    pub(super) fn reading_mut(&mut self) -> Option<&mut Reading> {
        self.pages.last_mut()?.reading.as_mut()
    }

    pub(super) fn page_size(&self) -> Size {
        Size { width: self.page_columns, height: self.page_rows }
    }

    pub(super) fn list(&self, pane: Pane) -> &ListState {
        &self.lists[pane as usize]
    }

    pub(super) fn list_mut(&mut self, pane: Pane) -> &mut ListState {
        &mut self.lists[pane as usize]
    }

    pub(super) fn shows(&self, toggle: Toggle) -> bool {
        matches!(toggle, Toggle::Tools | Toggle::Hooks) != self.toggled.contains(&toggle)
    }

    pub(super) fn page(&self) -> Option<&Target> {
        self.pages.last().map(|page| &page.target)
    }

    pub(super) fn show_message(&mut self, message: impl Into<String>, now: Millis) {
        self.message = Some((message.into(), now));
    }

    pub(super) fn expire_message(&mut self, now: Millis) {
        self.message.take_if(|(_, shown_at)| !(0..MESSAGE_TIME).contains(&(now - *shown_at)));
    }

    pub(super) fn follow_feed(&mut self) {
        self.list_mut(Pane::Live).selected = None;
        self.anchor = None;
        self.paused_at = None;
    }

    /// The session and the agents whose events the feed shows.
    pub(super) fn scope(&self, session: &Session) -> ReplayScope {
        let agents = self.narrowed.as_deref().map(|agent| session.family_of(agent));
        ReplayScope { session: session.id.clone(), agents: agents.unwrap_or_default() }
    }

    /// Decides which session the panes follow in a new snapshot.
    pub(super) fn correct_selection(&mut self, live: &LiveSnapshot) {
        let current = self.session.as_deref().and_then(|id| live.session(id));
        let picked = match &self.list(Pane::Sessions).selected {
            Some(Target::Session(id) | Target::Agent { session: id, .. } | Target::FoldedAgents(id)) => {
                live.session(id)
            }
            Some(_) => current,
            // A newer session must not take over while the user is reading this one.
            None if self.anchor.is_some() || self.narrowed.is_some() || !self.pages.is_empty() => {
                current.filter(|_| self.has_seen_history)
            }
            None => None,
        };
        let newest = live.changing.iter().find(|session| session.state() != State::Ended).or(live.sessions.first());
        // Two working sessions take turns at being the newest. So the panes leave a busy session only for one that has
        // just started running.
        let has_arrived = newest.is_some_and(|newest| !self.running.contains(&newest.id));
        let busy = current.filter(|session| session.state() <= State::Working);
        let session = picked.or(busy.filter(|_| !has_arrived && self.has_seen_history)).or(newest);

        if self.session.as_ref() != session.map(|session| &session.id) {
            self.session = session.map(|session| session.id.clone());
            self.narrowed = None;
            self.follow_feed();
        }
        self.has_seen_history = live.progress.has_begun;
        self.running = live
            .changing
            .iter()
            .filter(|session| session.state() != State::Ended)
            .map(|session| session.id.clone())
            .collect();
    }
}
