//! What the user has chosen. Selections hold ids, so sorting and new rows never move them.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use ratatui::layout::Rect;

use super::keymap::Toggle;
use super::panes::Pane;
use crate::app::live::{Anchor, FeedEntry, ReplayScope, Session, State};
use crate::app::observer::{Live, Wishes};
use crate::system::time::{Millis, SECOND};

const MESSAGE_TIME: Millis = 8 * SECOND;

/// What a row stands for, and what a page is about.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    Session(String),
    Agent {
        session: String,
        agent: String,
    },
    EndedSessions,
    EarlierAgents,
    FeedEntry(u64),
    /// The row's position, since every row of the Cost pane opens the same page.
    Cost(usize),
    /// Each by its file and JSON Pointer, and a finding by its code too.
    Finding(String),
    Hook(String),
    Item(String),
    Warnings,
    Lanes,
    Timeline,
    Help,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ListState {
    /// `None` follows the pane's default: the newest session, the newest event, or the first row.
    pub selected: Option<Target>,
    pub top: usize,
    /// What was in that row, for a list whose rows shift while it is read.
    pub top_target: Option<Target>,
    pub search: String,
}

#[derive(Clone, Debug)]
pub(super) struct OpenPage {
    pub target: Target,
    /// Kept, since the feed may drop it while it is open.
    pub event: Option<Arc<FeedEntry>>,
    pub top: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Ui {
    pub(super) focus: Pane,
    pub(super) is_zoomed: bool,
    pub(super) is_typing: bool,
    pub(super) lists: [ListState; Pane::ALL.len()],
    pub(super) pages: Vec<OpenPage>,
    /// The toggles that differ from their defaults.
    pub(super) flipped: HashSet<Toggle>,
    /// The session that the other panes follow.
    pub(super) session: Option<String>,
    running: HashSet<String>,
    /// Before that, only the clients' state files say which session is the newest.
    has_seen_history: bool,
    /// The agent that the feed is narrowed to.
    pub(super) narrowed: Option<String>,
    /// `None` while the feed follows its newest line.
    pub(super) anchor: Option<Anchor>,
    /// While the feed is paused, the last event that it shows.
    pub(super) paused_at: Option<Arc<FeedEntry>>,
    /// The ids of sessions and agents that have finished since the user was last on them.
    pub(super) unseen: HashSet<String>,
    /// For the footer, with when it expires.
    pub(super) message: Option<(String, Millis)>,
    /// What was drawn where, for the mouse. Rows come after their pane.
    pub(super) regions: Vec<(Rect, Pane, Option<Target>)>,
    /// The height of what was drawn in focus last.
    pub(super) page_rows: usize,
}

impl Ui {
    pub(super) fn list(&self, pane: Pane) -> &ListState {
        &self.lists[pane as usize]
    }

    pub(super) fn list_mut(&mut self, pane: Pane) -> &mut ListState {
        &mut self.lists[pane as usize]
    }

    pub(super) fn shows(&self, toggle: Toggle) -> bool {
        matches!(toggle, Toggle::Tools | Toggle::Hooks) != self.flipped.contains(&toggle)
    }

    pub(super) fn page(&self) -> Option<&Target> {
        self.pages.last().map(|page| &page.target)
    }

    pub(super) fn say(&mut self, message: impl Into<String>, now: Millis) {
        self.message = Some((message.into(), now));
    }

    pub(super) fn expire_message(&mut self, now: Millis) {
        self.message.take_if(|(_, said_at)| !(0..MESSAGE_TIME).contains(&(now - *said_at)));
    }

    pub(super) fn follow_feed(&mut self) {
        (self.list_mut(Pane::Live).selected, self.anchor, self.paused_at) = (None, None, None);
    }

    /// Whose events the feed shows.
    pub(super) fn scope(&self, session: &Session) -> ReplayScope {
        let agents = self.narrowed.as_deref().map(|agent| session.family_of(agent));
        ReplayScope { session: session.id.clone(), agents: agents.unwrap_or_default() }
    }

    /// Corrects the selection for a new snapshot, and says what the screen now needs.
    pub fn settle(&mut self, live: &Live) -> Wishes {
        let current = self.session.as_deref().and_then(|id| live.session(id));
        let picked = match &self.list(Pane::Sessions).selected {
            Some(Target::Session(id) | Target::Agent { session: id, .. }) => live.session(id),
            Some(_) => current,
            // What is being read must not be swapped for a newer session's.
            None if self.anchor.is_some() || self.narrowed.is_some() || !self.pages.is_empty() => {
                current.filter(|_| self.has_seen_history)
            }
            None => None,
        };
        let newest = live.sessions.iter().find(|session| session.state() != State::Ended).or(live.sessions.first());
        // Two sessions that both work take turns at being the newest, so only an arrival takes over from a busy one.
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
            .sessions
            .iter()
            .filter(|session| session.state() != State::Ended)
            .map(|session| session.id.clone())
            .collect();
        self.wishes(live, session.map(|session| &**session))
    }

    fn wishes(&self, live: &Live, session: Option<&Session>) -> Wishes {
        // A call's result may arrive while its page is open.
        let refreshed = |event: &Arc<FeedEntry>| {
            live.feed.iter().flat_map(|(_, feed)| &feed.rows).rfind(|row| row.id == event.id).unwrap_or(event).clone()
        };
        let replay = match self.page() {
            Some(Target::Agent { session, agent }) => {
                Some(ReplayScope { session: session.clone(), agents: vec![agent.clone()] })
            }
            Some(Target::Timeline) => self.session.clone().map(|session| ReplayScope { session, agents: Vec::new() }),
            _ => {
                session.filter(|_| self.anchor.is_some() || self.narrowed.is_some()).map(|session| self.scope(session))
            }
        };
        Wishes {
            session: self.session.clone(),
            folder: session.and_then(|session| session.cwd.as_ref()).map(PathBuf::from),
            record: self.pages.last().and_then(|page| page.event.as_ref()).map(refreshed),
            replay,
            anchor: self.anchor.clone(),
            lanes: self.page() == Some(&Target::Lanes),
        }
    }
}
