//! Which skills, commands, agents and MCP servers a session used.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::system::time::Millis;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum UseKind {
    /// A skill or a command, since a transcript does not tell them apart.
    Skill,
    Agent,
    /// An MCP server, by its name as tool names spell it.
    Server,
}

/// When each skill, agent or MCP server was last used, by kind and name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Uses(BTreeMap<UseKind, BTreeMap<String, Millis>>);

impl Uses {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn note(&mut self, kind: UseKind, name: &str, at: Millis) {
        let names = self.0.entry(kind).or_default();
        let last = match names.get_mut(name) {
            Some(last) => last,
            None => names.entry(text::excerpt(name, 200)).or_insert(at),
        };
        *last = at.max(*last);
    }

    pub(super) fn merge(&mut self, later: Self) {
        for (kind, names) in later.0 {
            for (name, at) in names {
                self.note(kind, &name, at);
            }
        }
    }

    pub(super) fn forget_before(&mut self, time: Millis) {
        for names in self.0.values_mut() {
            names.retain(|_, last| *last >= time);
        }
    }

    pub(super) fn for_each_name(&mut self, mut visit: impl FnMut(&mut String)) {
        for names in self.0.values_mut() {
            for (mut name, at) in std::mem::take(names) {
                visit(&mut name);
                names.entry(name).and_modify(|last| *last = at.max(*last)).or_insert(at);
            }
        }
    }

    pub fn last(&self, kind: UseKind, name: &str) -> Option<Millis> {
        self.0.get(&kind)?.get(name).copied()
    }
}
