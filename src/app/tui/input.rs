//! What each key and click does to the interface's state.

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::effect::{Effect, KeyOutcome};
use super::keymap::{KeyAction, Motion, Toggle, action_of};
use super::layout::Size;
use super::pages::BINDINGS;
use super::pane::Pane;
use super::panes;
use super::state::{ListState, OpenPage, UiState};
use super::target::Target;
use super::typed_line::{edit_line, paste_into};
use super::view::{FrameInput, View};
use crate::app::insight::replay::Anchor;
use crate::app::live::FeedEntry;

impl UiState {
    pub(super) fn press(&mut self, key: KeyEvent, frame: FrameInput) -> Option<Effect> {
        self.message = None;
        if self.is_typing && self.type_search(key, frame) {
            return None;
        }
        let typed = self.type_search_of_all(key, frame).or_else(|| self.type_in_reader(key, frame));
        let outcome = typed.or_else(|| {
            let action = action_of(&BINDINGS, key)?;
            self.perform_in_reader(action, frame).or_else(|| Some(self.perform(action, frame)))
        });
        outcome?.unwrap_or_else(|reason| {
            self.show_message(reason, frame.now);
            None
        })
    }

    /// Pasted text goes into the search that is being typed. It is never taken for keys.
    pub(super) fn paste(&mut self, text: &str, frame: FrameInput) {
        self.message = None;
        if self.is_typing {
            paste_into(&mut self.list_mut(self.focus).search, text);
        } else if self.page() == Some(&Target::Search) {
            paste_into(&mut self.search.typed, text);
            self.search.search_again(frame.now);
        } else if self.edit_in_reader(|typed| paste_into(typed, text)).is_none() {
            self.show_message("To search for pasted text, press s first.", frame.now);
        }
    }

    fn perform(&mut self, action: KeyAction, frame: FrameInput) -> KeyOutcome {
        let view = View { frame, ui: self };
        let pane_count = Pane::ALL.len();
        let mut effect = None;
        match action {
            KeyAction::Quit => effect = Some(Effect::Quit),
            KeyAction::Suspend => effect = Some(Effect::Suspend),
            KeyAction::Redraw => effect = Some(Effect::Redraw),
            KeyAction::Mouse => effect = Some(Effect::ToggleMouse),
            KeyAction::Copy => effect = Some(Effect::Copy(view.text_to_copy().ok_or("Nothing to copy.")?)),
            KeyAction::Edit => {
                let source = view.selection().and_then(|target| view.source_of(&target));
                let (file, line) = source.ok_or("Select a finding, hook or item first.")?;
                effect = Some(Effect::Edit(file, line));
            }
            KeyAction::Jump => {
                let pane = view.session().and_then(|session| session.tmux_pane);
                effect = Some(Effect::JumpToPane(pane.ok_or("This session is not running in tmux.")?));
            }
            KeyAction::Narrow => self.narrow(frame)?,
            KeyAction::Fold => {
                let session = self.session.clone().ok_or("No session is selected.")?;
                if !self.folded.remove(&session) {
                    self.list_mut(Pane::Sessions).selected = Some(Target::Session(session.clone()));
                    self.folded.insert(session);
                }
            }
            KeyAction::NextPane => self.focus_on(Pane::ALL[(self.focus as usize + 1) % pane_count]),
            KeyAction::PreviousPane => self.focus_on(Pane::ALL[(self.focus as usize + pane_count - 1) % pane_count]),
            KeyAction::Focus(pane) => self.focus_on(pane),
            KeyAction::Zoom => self.is_zoomed ^= self.pages.is_empty(),
            KeyAction::Move(motion) => self.move_by(motion, frame),
            KeyAction::Open if matches!(self.page(), Some(Target::Resume(_))) => return self.run_resume_command(frame),
            KeyAction::Open => self.open(frame),
            KeyAction::SearchAll => self.search_all(frame),
            KeyAction::Read => self.read_selection(frame)?,
            KeyAction::Resume => return self.resume(frame),
            KeyAction::Seek(..) => return Err("That key works in the reader: press r first."),
            KeyAction::Back => self.back(),
            KeyAction::Search if self.pages.is_empty() => self.is_typing = true,
            KeyAction::Search => return Err("That works in a pane: press esc first, or s to search all sessions."),
            KeyAction::Toggle(Toggle::SortByCost) if !self.shows(Toggle::SortByCost) => {
                self.toggle(Toggle::SortByCost);
                let dearest = panes::rows(Pane::Sessions, View { frame, ui: self }, Size::ANY).targets.first().cloned();
                self.list_mut(Pane::Sessions).selected = dearest;
            }
            KeyAction::Toggle(toggle) => self.toggle(toggle),
            KeyAction::Pause => self.pause(frame),
            KeyAction::Follow => {
                self.list_mut(Pane::Sessions).selected = None;
                self.follow_feed();
            }
            KeyAction::OpenPage(name) => self.toggle_page(Target::KeyedPage(name)),
            KeyAction::Help => self.toggle_page(Target::Help),
        }
        Ok(effect)
    }

    /// A click selects a row, and a click on the selected row opens it.
    pub(super) fn handle_mouse(&mut self, mouse: MouseEvent, frame: FrameInput) {
        let motion = match mouse.kind {
            MouseEventKind::ScrollUp => Some(Motion::Up),
            MouseEventKind::ScrollDown => Some(Motion::Down),
            MouseEventKind::Down(MouseButton::Left) => None,
            _ => return,
        };
        let position = Position::new(mouse.column, mouse.row);
        let (pane, row) = (self.regions.iter().rfind(|(area, ..)| area.contains(position)))
            .map_or((self.focus, None), |(_, pane, row)| (*pane, row.clone()));
        let was_focused = std::mem::replace(&mut self.focus, pane) == pane;
        match (motion, row) {
            (Some(motion), _) => self.move_by(motion, frame),
            (None, Some(row)) if was_focused && self.list(pane).selected.as_ref() == Some(&row) => self.open(frame),
            (None, Some(row)) => self.select(row, frame),
            (None, None) => {}
        }
    }

    /// Returns whether the key was part of the search. Arrows still move, so that a match can be picked while typing.
    fn type_search(&mut self, key: KeyEvent, frame: FrameInput) -> bool {
        let search = &mut self.lists[self.focus as usize].search;
        match key.code {
            KeyCode::Backspace => self.is_typing = search.pop().is_some(),
            KeyCode::Enter => {
                self.is_typing = false;
                // The other panes follow the selected session, which the search may have hidden. Select a visible one.
                match (View { frame, ui: self }).selection() {
                    _ if self.focus != Pane::Sessions => {}
                    Some(found) => self.select(found, frame),
                    None => self.search_all(frame),
                }
            }
            KeyCode::Esc => {
                search.clear();
                self.is_typing = false;
            }
            _ => return edit_line(search, key),
        }
        true
    }

    fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        self.is_typing = false;
        self.pages.clear();
    }

    fn toggle(&mut self, toggle: Toggle) {
        if !self.toggled.remove(&toggle) {
            self.toggled.insert(toggle);
        }
    }

    fn toggle_page(&mut self, target: Target) {
        let was_open = self.page() == Some(&target);
        self.pages.retain(|page| !matches!(page.target, Target::KeyedPage(_) | Target::Help));
        if !was_open {
            self.pages.push(OpenPage::new(target, None));
        }
    }

    fn pause(&mut self, frame: FrameInput) {
        if self.paused_at.is_some() {
            return self.follow_feed();
        }
        self.paused_at = View { frame, ui: self }.events().and_then(|events| events.last().copied().cloned());
        self.anchor = self.anchor.take().or(self.paused_at.clone().map(Anchor::Near));
    }

    fn narrow(&mut self, frame: FrameInput) -> Result<(), &'static str> {
        let view = View { frame, ui: self };
        let agent = view.selection().and_then(|target| view.agent_of(&target));
        let widens = self.narrowed.is_some() && (self.focus == Pane::Live || agent.is_none() || agent == self.narrowed);
        self.narrowed =
            if widens { None } else { Some(agent.ok_or("Select a subagent, or one of its lines, first.")?) };
        self.follow_feed();
        self.focus_on(if self.is_zoomed { Pane::Live } else { self.focus });
        Ok(())
    }

    fn move_by(&mut self, motion: Motion, frame: FrameInput) {
        let page_rows = self.page_rows.max(2) - 1;
        let moved = |from: usize| match motion {
            Motion::Up => from.saturating_sub(1),
            Motion::Down => from.saturating_add(1),
            Motion::PageUp => from.saturating_sub(page_rows),
            Motion::PageDown => from.saturating_add(page_rows),
            Motion::First => 0,
            Motion::Last => usize::MAX,
        };
        if self.reading().is_some() {
            return self.move_in_reader(motion, frame);
        }
        if self.page() == Some(&Target::Search) {
            let count = View { frame, ui: self }.search_results().map_or(0, |results| results.rows.len());
            self.search.selected = moved(self.search.selected).min(count.saturating_sub(1));
            return;
        }
        let links = View { frame, ui: self }.links();
        if let Some(page) = self.pages.last_mut() {
            return page.move_by(motion, &links, self.page_rows);
        }
        let rows = panes::rows(self.focus, View { frame, ui: self }, Size::ANY);
        let last = rows.targets.len().saturating_sub(1);
        let index = moved(rows.selected).min(last);
        let previous = rows.selected;
        let target = rows.targets.get(index).cloned();
        drop(rows);
        if let Some(target) = target {
            self.select(target, frame);
        }
        if self.focus == Pane::Live {
            self.scroll_feed(motion, index == previous, index == last, frame);
        }
    }

    /// The loaded rows are only a part of the feed, so moving past their end has to load more.
    fn scroll_feed(&mut self, motion: Motion, is_stuck: bool, is_at_bottom: bool, frame: FrameInput) {
        let view = View { frame, ui: self };
        let events = view.events().unwrap_or_default();
        let is_at_end = view.window().is_none();
        let edge = match motion {
            Motion::First => {
                self.list_mut(Pane::Live).selected = None;
                self.anchor = Some(Anchor::First);
                return;
            }
            Motion::Last => return self.follow_feed(),
            Motion::Up | Motion::PageUp => events.first(),
            _ if is_at_bottom && is_at_end && self.paused_at.is_none() => return self.follow_feed(),
            Motion::Down | Motion::PageDown => events.last(),
        };
        // A search or a toggle can hide all rows between the selection and the edge of the loaded part. The selection
        // then cannot move, so the anchor moves to that edge instead.
        if let Some(edge) = edge.filter(|_| is_stuck) {
            self.anchor = Some(Anchor::Near((*edge).clone()));
        }
    }

    fn select(&mut self, target: Target, frame: FrameInput) {
        self.mark_seen(&target, frame);
        if self.focus == Pane::Live {
            self.anchor = View { frame, ui: self }.event(&target).map(Anchor::Near);
        }
        self.list_mut(self.focus).selected = Some(target);
    }

    /// Clears the star of a finished session or agent.
    fn mark_seen(&mut self, target: &Target, frame: FrameInput) {
        let (Target::Session(id) | Target::Agent { agent: id, .. }) = target else { return };
        let is_session_seen = self.unseen.remove(id);
        let agents = frame.snapshot.live.session(id).filter(|_| is_session_seen).map(|session| &session.agents);
        for agent in agents.into_iter().flatten() {
            self.unseen.remove(&agent.id);
        }
    }

    fn open(&mut self, frame: FrameInput) {
        let view = View { frame, ui: self };
        let Some(target) = (if self.pages.is_empty() { view.selection() } else { view.selected_link() }) else {
            return;
        };
        let event = view.event(&target);
        if let Target::PlaceInFeed { session, entry } = target {
            return self.show_in_feed(session, entry);
        }
        if matches!(&target, Target::FoldedAgents(session) if self.folded.remove(session)) {
            return;
        }
        if matches!(target, Target::EndedSessions | Target::FoldedAgents(_)) {
            return self.toggle(Toggle::EndedSessions);
        }
        self.mark_seen(&target, frame);
        self.pages.push(OpenPage::new(target, event));
    }

    fn show_in_feed(&mut self, session: String, entry: Arc<FeedEntry>) {
        self.focus_on(Pane::Live);
        self.follow_feed();
        self.narrowed = None;
        self.list_mut(Pane::Sessions).selected = Some(Target::Session(session.clone()));
        self.session = Some(session);
        *self.list_mut(Pane::Live) = ListState { selected: Some(Target::FeedEntry(entry.id)), ..ListState::default() };
        self.anchor = Some(Anchor::Near(entry));
    }

    /// Undoes the first of these that applies: an open page, a search, a narrowed feed, or the zoom. If none does, it
    /// clears the selection and the stars.
    fn back(&mut self) {
        let has_undone = self.pages.pop().is_some()
            || !std::mem::take(&mut self.list_mut(self.focus).search).is_empty()
            || self.narrowed.take().is_some()
            || std::mem::take(&mut self.is_zoomed);
        if !has_undone {
            self.list_mut(self.focus).selected = None;
            self.unseen.clear();
            self.follow_feed();
        }
    }
}
