//! What the user has chosen. Selections hold ids, so sorting and new rows never move them.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::keymap::Toggle;
use super::panes::Pane;
use crate::observer::{Live, Wishes};
use crate::session::{Event, State};

/// What a row stands for, and what a page is about.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    Session(String),
    Agent {
        session: String,
        agent: String,
    },
    EndedSessions,
    Event(u64),
    /// The row's position, since every row of the Cost pane opens the same page.
    Cost(usize),
    /// Each by its file and JSON Pointer, and a finding by its code too.
    Finding(String),
    Hook(String),
    Item(String),
    Warnings,
    Help,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ListState {
    /// `None` follows the pane's default: the newest session, the newest event, or the first row.
    pub selected: Option<Target>,
    pub top: usize,
    pub search: String,
}

#[derive(Clone, Debug)]
pub(super) struct OpenPage {
    pub target: Target,
    /// Kept, since the feed may drop it while it is open.
    pub event: Option<Arc<Event>>,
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

    /// Corrects the selection for a new snapshot, and says what the screen now needs.
    pub fn settle(&mut self, live: &Live) -> Wishes {
        let picked = match &self.list(Pane::Sessions).selected {
            Some(Target::Session(id) | Target::Agent { session: id, .. }) => live.session(id),
            Some(_) => self.session.as_deref().and_then(|id| live.session(id)),
            None => None,
        };
        let newest = live.sessions.iter().find(|session| session.state() != State::Ended).or(live.sessions.first());
        // Two sessions that both work take turns at being the newest, so only an arrival takes over from a busy one.
        let has_arrived = newest.is_some_and(|newest| !self.running.contains(&newest.id));
        let busy =
            self.session.as_deref().and_then(|id| live.session(id)).filter(|session| session.state() <= State::Working);
        let session = picked.or(busy.filter(|_| !has_arrived)).or(newest);

        if self.session.as_ref() != session.map(|session| &session.id) {
            self.session = session.map(|session| session.id.clone());
            self.list_mut(Pane::Live).selected = None;
        }
        self.running = live
            .sessions
            .iter()
            .filter(|session| session.state() != State::Ended)
            .map(|session| session.id.clone())
            .collect();
        let current = |event: &Arc<Event>| {
            live.feed.iter().flat_map(|(_, feed)| &feed.rows).rfind(|row| row.id == event.id).unwrap_or(event).clone()
        };
        Wishes {
            session: self.session.clone(),
            folder: session.and_then(|session| session.cwd.as_ref()).map(PathBuf::from),
            record: self.pages.last().and_then(|page| page.event.as_ref()).map(current),
        }
    }
}
