//! What the open page or the selected row stands for, and what can be done with it.

use std::path::PathBuf;
use std::sync::Arc;

use super::pages;
use super::panes::{Room, finding_key, hook_key, item_key};
use super::state::Target;
use super::view::View;
use crate::app::extensions::ItemKind;
use crate::app::live::FeedEntry;
use crate::inventory::Item;
use crate::lint::Finding;

/// Wide enough that no line of a copied page is wrapped.
const COPY_COLUMNS: usize = 100_000;

impl<'a> View<'a> {
    pub fn selection(&self) -> Option<Target> {
        self.ui.page().cloned().or_else(|| {
            let rows = self.ui.focus.rows(*self, Room::ANY);
            rows.targets.get(rows.selected).cloned()
        })
    }

    pub fn event(&self, target: &Target) -> Option<Arc<FeedEntry>> {
        let open = self.ui.pages.iter().filter_map(|page| page.event.as_ref());
        self.events()?.into_iter().chain(open).rfind(|event| *target == Target::FeedEntry(event.id)).cloned()
    }

    pub fn finding(&self, key: &str) -> Option<&'a Finding> {
        self.checkup()?.findings.iter().find(|finding| finding_key(finding) == key)
    }

    pub fn hook_index(&self, key: &str) -> Option<usize> {
        self.checkup()?.setup.hooks().iter().position(|hook| hook_key(hook) == key)
    }

    pub fn item(&self, key: &str) -> Option<(ItemKind, &'a Item)> {
        self.checkup()?.inventory.items().find(|(kind, item)| item_key(*kind, item) == key)
    }

    pub fn agent_of(&self, target: &Target) -> Option<String> {
        match target {
            Target::Agent { agent, .. } => Some(agent.clone()),
            Target::FeedEntry(_) => self.event(target)?.thread.agent.clone(),
            _ => None,
        }
    }

    /// The file, and the line in it.
    pub fn source_of(&self, target: &Target) -> Option<(PathBuf, usize)> {
        let location = match target {
            Target::Finding(key) => self.finding(key)?.location(),
            Target::Hook(key) => self.checkup()?.setup.hooks()[self.hook_index(key)?].location(),
            Target::Item(key) => return Some((self.item(key)?.1.path()?.to_owned(), 1)),
            _ => return None,
        };
        // Settings given inline are in no file, and an editor would take `--settings` for an option.
        location.file().is_absolute().then(|| (location.file().to_owned(), location.line()))
    }

    pub fn text_to_copy(&self) -> Option<String> {
        if let Some(open) = self.ui.pages.last() {
            let is_chart = matches!(open.target, Target::Lanes | Target::Timeline | Target::Cost(_));
            let page = pages::build(*self, open, Room { width: if is_chart { 120 } else { COPY_COLUMNS }, height: 40 });
            return Some(page.lines.iter().map(|line| format!("{}\n", line.to_string().trim_end())).collect());
        }
        match self.selection()? {
            Target::Session(id) | Target::Agent { agent: id, .. } => Some(id),
            target @ Target::FeedEntry(_) => Some(self.event(&target)?.text.clone()),
            Target::Finding(key) => self.finding(&key).map(|finding| {
                let (file, line) = (finding.location().file().display(), finding.location().line());
                format!("{file}:{line}: {}: {}. {}", finding.message(), finding.consequence(), finding.help())
            }),
            _ => {
                let rows = self.ui.focus.rows(*self, Room::ANY);
                Some(rows.row(rows.selected).text().trim().to_owned())
            }
        }
    }
}
