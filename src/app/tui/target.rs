//! What a row stands for, and what a page is about.

use std::sync::Arc;

use jiff::civil::Date;

use crate::app::extensions::ItemKind;
use crate::app::live::FeedEntry;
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
    /// The row that stands for the agents of this session that have none of their own.
    FoldedAgents(String),
    FeedEntry(u64),
    /// The row's position, since every row of the Cost pane opens the same page.
    Cost(usize),
    /// `Finding`, `Hook` and `Item` hold keys that the functions below make. An `Item` with an empty key stands for the
    /// whole inventory.
    Finding(String),
    Hook(String),
    Item(String),
    Warnings,
    /// The sessions of a day, and one session's prompts on that day.
    Day(Date),
    PromptsOfDay {
        session: String,
        day: Date,
    },
    /// This opens no page. It shows the entry in its session's feed.
    PlaceInFeed {
        session: String,
        entry: Arc<FeedEntry>,
    },
    /// The search of all sessions.
    Search,
    /// The reader. Its page says which thread it shows.
    Conversation,
    Resume(String),
    /// A page that has a key of its own, by its name.
    KeyedPage(&'static str),
    Help,
}

impl Target {
    /// Whether its page is one of tables and charts, whose rows can lead further.
    pub fn can_have_links(&self) -> bool {
        matches!(self, Self::Cost(_) | Self::Day(_) | Self::PromptsOfDay { .. } | Self::KeyedPage(_))
    }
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
