//! What each key does to the interface's state.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::keymap::{Action, Motion, Toggle, action_of};
use super::panes::{Pane, Room};
use super::state::{OpenPage, Target, Ui};
use super::view::{Scene, View};

/// What only the event loop can do.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Effect {
    Quit,
}

impl Ui {
    pub(super) fn press(&mut self, key: KeyEvent, scene: Scene) -> Option<Effect> {
        if self.is_typing && self.type_search(key) {
            return None;
        }
        match action_of(key)? {
            Action::Quit => return Some(Effect::Quit),
            Action::NextPane => self.focus_on(Pane::ALL[(self.focus as usize + 1) % Pane::ALL.len()]),
            Action::PreviousPane => {
                self.focus_on(Pane::ALL[(self.focus as usize + Pane::ALL.len() - 1) % Pane::ALL.len()])
            }
            Action::Focus(pane) => self.focus_on(pane),
            Action::Zoom => self.is_zoomed ^= self.pages.is_empty(),
            Action::Move(motion) => self.go(motion, scene),
            Action::Open => self.open(scene),
            Action::Back => self.back(),
            Action::Search => self.is_typing = self.pages.is_empty(),
            Action::Toggle(toggle) => self.flip(toggle),
            Action::Follow => {
                [Pane::Sessions, Pane::Live].into_iter().for_each(|pane| self.list_mut(pane).selected = None)
            }
            Action::Help if self.pages.last().is_some_and(|page| page.target == Target::Help) => self.back(),
            Action::Help => self.pages.push(OpenPage { target: Target::Help, event: None, top: 0 }),
        }
        None
    }

    /// Whether the key was part of the search. Arrows still move, so that a match can be picked while typing.
    fn type_search(&mut self, key: KeyEvent) -> bool {
        let search = &mut self.lists[self.focus as usize].search;
        match key.code {
            KeyCode::Char(letter) if !key.modifiers.contains(KeyModifiers::CONTROL) => search.push(letter),
            KeyCode::Backspace => self.is_typing = search.pop().is_some(),
            KeyCode::Enter => self.is_typing = false,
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
        let (targets, selected) = self.rows_in_focus(scene);
        let index = moved(selected).min(targets.len().saturating_sub(1));
        let follows_again = self.focus == Pane::Live && index + 1 >= targets.len();
        self.list_mut(self.focus).selected = targets.into_iter().nth(index).filter(|_| !follows_again);
    }

    fn rows_in_focus(&self, scene: Scene) -> (Vec<Target>, usize) {
        let rows = self.focus.rows(View { scene, ui: self }, Room::ANY);
        let selected = rows.selected;
        (rows.targets, selected)
    }

    fn open(&mut self, scene: Scene) {
        let (targets, selected) = self.rows_in_focus(scene);
        let Some(target) = targets.into_iter().nth(selected).filter(|_| self.pages.is_empty()) else { return };
        if target == Target::EndedSessions {
            return self.flip(Toggle::EndedSessions);
        }
        let feed = View { scene, ui: self }.feed();
        let event = feed.and_then(|feed| feed.rows.iter().rfind(|event| target == Target::Event(event.id))).cloned();
        // What is being read must not be swapped for a newer session's.
        if self.list(Pane::Sessions).selected.is_none() && self.focus == Pane::Sessions {
            self.list_mut(Pane::Sessions).selected = Some(target.clone());
        }
        self.pages.push(OpenPage { target, event, top: 0 });
    }

    fn back(&mut self) {
        let list = &mut self.lists[self.focus as usize];
        if self.pages.pop().is_none()
            && std::mem::take(&mut list.search).is_empty()
            && !std::mem::take(&mut self.is_zoomed)
        {
            list.selected = None;
        }
    }
}
