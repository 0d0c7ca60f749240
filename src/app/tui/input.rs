//! What each key and click does to the interface's state.

use std::path::PathBuf;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::keymap::{Action, Motion, Toggle, action_of};
use super::panes::{Pane, Room};
use super::state::{OpenPage, Target, Ui};
use super::view::{Scene, View};
use crate::app::live::Anchor;

/// What only the event loop can do.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Effect {
    Quit,
    Suspend,
    Redraw,
    ToggleMouse,
    Copy(String),
    Edit(PathBuf, usize),
    JumpToPane(u32),
}

impl Ui {
    pub(super) fn press(&mut self, key: KeyEvent, scene: Scene) -> Option<Effect> {
        self.message = None;
        if self.is_typing && self.type_search(key, scene) {
            return None;
        }
        self.act(action_of(key)?, scene).unwrap_or_else(|why_not| {
            self.say(why_not, scene.now);
            None
        })
    }

    fn act(&mut self, action: Action, scene: Scene) -> Result<Option<Effect>, &'static str> {
        let (view, panes) = (View { scene, ui: self }, Pane::ALL.len());
        let mut effect = None;
        match action {
            Action::Quit => effect = Some(Effect::Quit),
            Action::Suspend => effect = Some(Effect::Suspend),
            Action::Redraw => effect = Some(Effect::Redraw),
            Action::Mouse => effect = Some(Effect::ToggleMouse),
            Action::Copy => effect = Some(Effect::Copy(view.text_to_copy().ok_or("Nothing to copy.")?)),
            Action::Edit => {
                let source = view.selection().and_then(|target| view.source_of(&target));
                let (file, line) = source.ok_or("Select a finding, hook or item first.")?;
                effect = Some(Effect::Edit(file, line));
            }
            Action::Jump => {
                let pane = view.session().and_then(|session| session.tmux_pane);
                effect = Some(Effect::JumpToPane(pane.ok_or("This session is not running in tmux.")?));
            }
            Action::Narrow => self.narrow(scene)?,
            Action::NextPane => self.focus_on(Pane::ALL[(self.focus as usize + 1) % panes]),
            Action::PreviousPane => self.focus_on(Pane::ALL[(self.focus as usize + panes - 1) % panes]),
            Action::Focus(pane) => self.focus_on(pane),
            Action::Zoom => self.is_zoomed ^= self.pages.is_empty(),
            Action::Move(motion) => self.go(motion, scene),
            Action::Open => self.open(scene),
            Action::Back => self.back(),
            Action::Search if self.pages.is_empty() => self.is_typing = true,
            Action::Search => return Err("Search works in a pane: press esc first."),
            Action::Toggle(toggle) => self.flip(toggle),
            Action::Pause => self.pause(scene),
            Action::Follow => {
                self.list_mut(Pane::Sessions).selected = None;
                self.follow_feed();
            }
            Action::Lanes => self.flip_page(Target::Lanes),
            Action::Timeline => self.flip_page(Target::Timeline),
            Action::Help => self.flip_page(Target::Help),
        }
        Ok(effect)
    }

    /// A click selects, and one on the selected row opens it.
    pub(super) fn point(&mut self, mouse: MouseEvent, scene: Scene) {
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
            (Some(motion), _) => self.go(motion, scene),
            (None, Some(row)) if was_focused && self.list(pane).selected.as_ref() == Some(&row) => self.open(scene),
            (None, Some(row)) => self.select(row, scene),
            (None, None) => {}
        }
    }

    /// Whether the key was part of the search. Arrows still move, so that a match can be picked while typing.
    fn type_search(&mut self, key: KeyEvent, scene: Scene) -> bool {
        let search = &mut self.lists[self.focus as usize].search;
        match key.code {
            KeyCode::Char(letter) if !key.modifiers.contains(KeyModifiers::CONTROL) => search.push(letter),
            KeyCode::Backspace => self.is_typing = search.pop().is_some(),
            KeyCode::Enter => {
                self.is_typing = false;
                // The other panes follow the selected session, which the search may have hidden.
                let found = View { scene, ui: self }.selection().filter(|_| self.focus == Pane::Sessions);
                found.into_iter().for_each(|found| self.select(found, scene));
            }
            KeyCode::Esc => (*search, self.is_typing) = (String::new(), false),
            _ => return false,
        }
        true
    }

    fn focus_on(&mut self, pane: Pane) {
        (self.focus, self.is_typing) = (pane, false);
        self.pages.clear();
    }

    fn flip(&mut self, toggle: Toggle) {
        if !self.flipped.remove(&toggle) {
            self.flipped.insert(toggle);
        }
    }

    fn flip_page(&mut self, target: Target) {
        let was_open = self.page() == Some(&target);
        self.pages.retain(|page| !matches!(page.target, Target::Lanes | Target::Timeline | Target::Help));
        self.pages.extend((!was_open).then_some(OpenPage { target, event: None, top: 0 }));
    }

    fn pause(&mut self, scene: Scene) {
        if self.paused_at.is_some() {
            return self.follow_feed();
        }
        self.paused_at = View { scene, ui: self }.events().and_then(|events| events.last().copied().cloned());
        self.anchor = self.anchor.take().or(self.paused_at.clone().map(Anchor::Near));
    }

    fn narrow(&mut self, scene: Scene) -> Result<(), &'static str> {
        let view = View { scene, ui: self };
        let agent = view.selection().and_then(|target| view.agent_of(&target));
        let widens = self.narrowed.is_some() && (self.focus == Pane::Live || agent.is_none() || agent == self.narrowed);
        self.narrowed =
            if widens { None } else { Some(agent.ok_or("Select a subagent, or one of its lines, first.")?) };
        self.follow_feed();
        self.focus_on(if self.is_zoomed { Pane::Live } else { self.focus });
        Ok(())
    }

    fn go(&mut self, motion: Motion, scene: Scene) {
        let page_rows = self.page_rows.max(2) - 1;
        let moved = |from: usize| match motion {
            Motion::Up => from.saturating_sub(1),
            Motion::Down => from.saturating_add(1),
            Motion::PageUp => from.saturating_sub(page_rows),
            Motion::PageDown => from.saturating_add(page_rows),
            Motion::First => 0,
            Motion::Last => usize::MAX,
        };
        // Drawing brings a page that was scrolled too far back to its end.
        if let Some(page) = self.pages.last_mut() {
            page.top = moved(page.top);
            return;
        }
        let rows = self.focus.rows(View { scene, ui: self }, Room::ANY);
        let last = rows.targets.len().saturating_sub(1);
        let (index, was) = (moved(rows.selected).min(last), rows.selected);
        let target = rows.targets.get(index).cloned();
        drop(rows);
        target.into_iter().for_each(|target| self.select(target, scene));
        if self.focus == Pane::Live {
            self.scroll_feed(motion, index == was, index == last, scene);
        }
    }

    /// The rows at hand are only a part of the feed, so their ends are not its ends.
    fn scroll_feed(&mut self, motion: Motion, is_stuck: bool, is_at_bottom: bool, scene: Scene) {
        let view = View { scene, ui: self };
        let (events, is_at_end) = (view.events().unwrap_or_default(), view.window().is_none());
        let edge = match motion {
            Motion::First => {
                (self.list_mut(Pane::Live).selected, self.anchor) = (None, Some(Anchor::First));
                return;
            }
            Motion::Last => return self.follow_feed(),
            Motion::Up | Motion::PageUp => events.first(),
            _ if is_at_bottom && is_at_end && self.paused_at.is_none() => return self.follow_feed(),
            Motion::Down | Motion::PageDown => events.last(),
        };
        // A search or a toggle can hide all rows up to the edge.
        if let Some(edge) = edge.filter(|_| is_stuck) {
            self.anchor = Some(Anchor::Near((*edge).clone()));
        }
    }

    fn select(&mut self, target: Target, scene: Scene) {
        self.look_at(&target, scene);
        if self.focus == Pane::Live {
            self.anchor = View { scene, ui: self }.event(&target).map(Anchor::Near);
        }
        self.list_mut(self.focus).selected = Some(target);
    }

    fn look_at(&mut self, target: &Target, scene: Scene) {
        let (Target::Session(id) | Target::Agent { agent: id, .. }) = target else { return };
        let is_session_seen = self.unseen.remove(id);
        let agents = scene.snapshot.live.session(id).filter(|_| is_session_seen).map(|session| &session.agents);
        for agent in agents.into_iter().flatten() {
            self.unseen.remove(&agent.id);
        }
    }

    fn open(&mut self, scene: Scene) {
        let view = View { scene, ui: self };
        let Some(target) = view.selection().filter(|_| self.pages.is_empty()) else { return };
        if matches!(target, Target::EndedSessions | Target::EarlierAgents) {
            return self.flip(Toggle::EndedSessions);
        }
        let event = view.event(&target);
        self.look_at(&target, scene);
        self.pages.push(OpenPage { target, event, top: 0 });
    }

    /// Undoes one thing at a time, from the innermost.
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
