//! Holds the history of every session, and remembers the sessions that need not be worked out again.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::links::{names_linked_by, names_of};
use super::old_sessions::OldSessions;
use super::session::Session;
use crate::app::history::batch::{SessionHistories, SessionHistory};
use crate::app::time::DAY;
use crate::cost::sums::UsageBucket;
use crate::system::time::Millis;
use crate::text::secret::KnownSecrets;

#[derive(Default)]
pub(super) struct SessionCache {
    histories: HashMap<String, Arc<SessionHistory>>,
    /// The ids in `histories` of the sessions that are not in `old`.
    recent: HashSet<String>,
    /// The recent sessions that have ended. One is rebuilt only when it gets a new line or a new process.
    ended: HashMap<String, Option<Arc<Session>>>,
    old: OldSessions,
    /// A day before the first look. It never moves, so a session that ran while the screen was open stays recent.
    old_before: Option<Millis>,
    /// The names by which some session refers to its lead or its successor. Those sessions stay recent too.
    linked_names: HashSet<String>,
}

impl SessionCache {
    pub fn histories(&self) -> &HashMap<String, Arc<SessionHistory>> {
        &self.histories
    }

    pub fn recent(&self) -> impl Iterator<Item = (&String, &Arc<SessionHistory>)> + Clone {
        self.recent.iter().filter_map(|id| self.histories.get_key_value(id))
    }

    pub fn is_recent(&self, id: &str) -> bool {
        self.recent.contains(id)
    }

    pub fn old(&self) -> &OldSessions {
        &self.old
    }

    /// `Some(None)` is for a history that makes no session.
    pub fn ended(&self, id: &str) -> Option<&Option<Arc<Session>>> {
        self.ended.get(id)
    }

    pub fn remember_ended(&mut self, sessions: Vec<(String, Option<Arc<Session>>)>) {
        self.ended.extend(sessions);
    }

    /// Has every session worked out again from its history.
    pub fn invalidate(&mut self) {
        self.ended.clear();
        self.old = OldSessions::default();
        self.recent = self.histories.keys().cloned().collect();
    }

    pub fn clear(&mut self) {
        *self = Self { old_before: self.old_before, ..Self::default() };
    }

    pub fn add(&mut self, histories: SessionHistories) {
        let known_names = self.linked_names.len();
        self.linked_names.extend(histories.values().flat_map(|it| names_linked_by(&it.summary)).map(str::to_owned));
        let is_old = |id: &String| !self.recent.contains(id) && self.histories.contains_key(id);
        if self.linked_names.len() > known_names || histories.keys().any(is_old) {
            self.invalidate();
        }
        for (id, history) in histories {
            self.ended.remove(&id);
            self.recent.insert(id.clone());
            self.histories.insert(id, Arc::new(history));
        }
    }

    pub fn hide(&mut self, secrets: &KnownSecrets) {
        for history in self.histories.values_mut() {
            Arc::make_mut(history).summary.for_each_text(|text| secrets.hide_in(text));
        }
        self.invalidate();
    }

    /// Moves the sessions that are old, and have no link to another, out of `sessions`.
    pub fn set_old_ones_aside(&mut self, sessions: &mut Vec<Arc<Session>>, now: Millis) {
        let old_before = *self.old_before.get_or_insert(now - DAY);
        let is_old = |session: &mut Arc<Session>| {
            let summary = &session.history.summary;
            // A session that is running, followed or joined with another is not the remembered one.
            session.last_at.is_some_and(|time| time < old_before)
                && matches!(self.ended.get(&session.id), Some(Some(ended)) if Arc::ptr_eq(ended, session))
                && names_linked_by(summary).next().is_none()
                && !names_of(session).any(|name| self.linked_names.contains(name))
                && session.agents.iter().all(|agent| !agent.is_inherited)
        };
        let old: Vec<_> = sessions.extract_if(.., is_old).collect();
        for session in &old {
            self.ended.remove(&session.id);
            self.recent.remove(&session.id);
        }
        if !old.is_empty() {
            self.old.add(old);
        }
    }

    /// The usage of all sessions. The threads of old usage are not kept apart.
    pub fn sums(&self) -> impl Iterator<Item = &UsageBucket> + Clone {
        self.old.sums.iter().chain(self.recent().flat_map(|(_, history)| &history.sums))
    }

    pub fn hook_runs(&self) -> u64 {
        let tallies = self.recent().flat_map(|(_, history)| &history.hook_tallies);
        self.old.hook_runs + tallies.map(|tally| tally.count).sum::<u64>()
    }

    pub fn five_hour_resets(&self) -> impl Iterator<Item = Millis> {
        let recent = self.recent().flat_map(|(_, history)| &history.summary.five_hour_resets);
        recent.chain(&self.old.five_hour_resets).copied()
    }

    /// The history of the latest session that made a request.
    pub fn latest_with_spend(&self) -> Option<&Arc<SessionHistory>> {
        let has_spent = |history: &&Arc<SessionHistory>| !history.sums.is_empty();
        let old = self.old.sessions().iter().map(|session| &session.history).find(has_spent);
        self.recent().map(|(_, history)| history).filter(has_spent).chain(old).max_by_key(|it| it.summary.last_at())
    }
}
