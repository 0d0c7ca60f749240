//! The rules in `permissions`: which of them Claude Code accepts, and which calls they cover.

mod coverage;
mod validity;

use std::path::PathBuf;

use super::condition::Condition;
use crate::Setup;
use crate::settings::Source;
use crate::settings::document::Node;
pub use coverage::Reach;
pub use validity::SkipReason;

/// The lists of `permissions`. Where rules of two lists cover a call, the later list wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum List {
    Allow,
    Ask,
    Deny,
}

impl List {
    pub fn key(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// One entry of a list. There is no `Debug`, since rules often hold secrets.
pub struct PermissionRule<'a> {
    pub list: List,
    pub source: Source,
    pub node: Node<'a>,
    /// This is empty if the entry is not a string.
    pub text: &'a str,
}

/// The entries of every settings file that applies, sound or not.
pub fn rules(setup: &Setup) -> Vec<PermissionRule<'_>> {
    let settings = setup.settings();
    let mut locks = settings.values("allowManagedPermissionRulesOnly");
    let is_locked = locks.any(|(source, lock)| source == Source::Managed && lock.value == true);
    let mut rules = Vec::new();
    for (source, permissions) in settings.values("permissions") {
        if is_locked && source != Source::Managed {
            continue;
        }
        for list in [List::Allow, List::Ask, List::Deny] {
            for node in permissions.get(list.key()).iter().flat_map(Node::items) {
                rules.push(PermissionRule { list, source, text: node.value.as_str().unwrap_or_default(), node });
            }
        }
    }
    rules
}

impl<'a> PermissionRule<'a> {
    pub fn condition(&self) -> Condition<'a> {
        Condition::parse(self.text)
    }

    /// Why Claude Code skips the entry, if it does.
    pub fn skip_reason(&self) -> Option<SkipReason> {
        if self.node.value.is_string() {
            validity::skip_reason(self.list, self.text)
        } else {
            Some(SkipReason::NotText)
        }
    }

    /// The folder that a path with one leading `/` is counted from.
    pub fn root(&self, setup: &Setup) -> PathBuf {
        let places = setup.places();
        let file = self.node.location().file().to_owned();
        match self.source {
            Source::User => places.config_dir(),
            Source::Flag if file.is_absolute() => file.parent().unwrap_or(places.project()),
            _ => places.project(),
        }
        .to_owned()
    }
}
