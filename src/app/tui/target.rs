//! What a row stands for, and what a page is about.

use crate::app::extensions::ItemKind;
use crate::inventory::Item;
use crate::lint::Finding;
use crate::settings::Hook;

/// A target holds ids and keys instead of positions, so it still means the same in the next snapshot.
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
    /// `Finding`, `Hook` and `Item` hold keys that the functions below make. An `Item` with an empty key stands for the
    /// whole inventory.
    Finding(String),
    Hook(String),
    Item(String),
    Warnings,
    /// A page that has a key of its own, by its name.
    KeyedPage(&'static str),
    Help,
}

pub(super) fn finding_key(finding: &Finding) -> String {
    format!(
        "{} {} {} {}",
        finding.code(),
        finding.location().file().display(),
        finding.location().pointer(),
        finding.message()
    )
}

pub(super) fn hook_key(hook: &Hook) -> String {
    format!("{} {}", hook.location().file().display(), hook.location().pointer())
}

pub(super) fn item_key(kind: ItemKind, item: &Item) -> String {
    format!("{kind:?} {} {} {:?}", item.name(), item.scope().as_str(), item.path())
}
