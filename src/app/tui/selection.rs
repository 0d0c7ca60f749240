//! What the open page or the selected row stands for, and what can be done with it.

use std::path::PathBuf;

use super::layout::Size;
use super::page_links::Links;
use super::pages::reader::Surroundings;
use super::target::Target;
use super::view::View;
use super::{pages, panes};

/// Wide enough that no line of a copied page is wrapped.
const COPY_COLUMNS: usize = 100_000;

impl View<'_> {
    pub fn selection(&self) -> Option<Target> {
        self.ui.page().cloned().or_else(|| {
            let rows = panes::rows(self.ui.focus, *self, Size::ANY);
            rows.targets.get(rows.selected).cloned()
        })
    }

    /// The rows of the open page that lead somewhere.
    pub fn links(&self) -> Links {
        let open = self.ui.pages.last().filter(|open| open.target.can_have_links());
        open.map(|open| pages::build(*self, open, self.ui.page_size()).links).unwrap_or_default()
    }

    pub fn selected_link(&self) -> Option<Target> {
        let mut links = self.links();
        let index = self.ui.pages.last()?.selected_link(&links, self.ui.page_rows)?;
        Some(links.swap_remove(index).1)
    }

    pub fn agent_of(&self, target: &Target) -> Option<String> {
        match target {
            Target::Agent { agent, .. } => Some(agent.clone()),
            Target::FeedEntry(_) => self.event(target)?.thread.agent.clone(),
            _ => None,
        }
    }

    /// Returns the file and the line that define the target.
    pub fn source_of(&self, target: &Target) -> Option<(PathBuf, usize)> {
        let location = match target {
            Target::Finding(key) => self.finding(key)?.location(),
            Target::Hook(key) => self.health()?.setup.hooks()[self.hook_index(key)?].location(),
            Target::Item(key) => return Some((self.item(key)?.1.path()?.to_owned(), 1)),
            _ => return None,
        };
        // Settings given inline are in no file, and an editor would take `--settings` for an option.
        location.file().is_absolute().then(|| (location.file().to_owned(), location.line()))
    }

    pub fn text_to_copy(&self) -> Option<String> {
        if let Some(reading) = self.ui.reading() {
            let item = Surroundings::of(*self, reading, self.ui.page_size())?.item();
            let texts = item.sections.as_ref().map(|all| Vec::from_iter(all.iter().map(|it| it.text.as_str())));
            return Some(texts.map_or(item.entry.text.clone(), |texts| texts.join("\n")));
        }
        if let Some(Target::Resume(id)) = self.ui.page() {
            return Some(pages::resume::of(*self, self.live().session(id)?).ok()?.command);
        }
        if let Some(open) = self.ui.pages.last() {
            let is_chart = open.target.can_have_links();
            let page = pages::build(*self, open, Size { width: if is_chart { 120 } else { COPY_COLUMNS }, height: 40 });
            return Some(page.lines.iter().map(|line| format!("{}\n", line.to_string().trim_end())).collect());
        }
        match self.selection()? {
            Target::Session(id) | Target::Agent { agent: id, .. } => Some(id),
            target @ Target::FeedEntry(_) => Some(self.event(&target)?.text.clone()),
            Target::Finding(key) => self.finding(&key).map(|finding| {
                let file = finding.location().file().display();
                let line = finding.location().line();
                format!("{file}:{line}: {}: {}. {}", finding.message(), finding.consequence(), finding.help())
            }),
            _ => {
                let rows = panes::rows(self.ui.focus, *self, Size::ANY);
                Some(rows.row(rows.selected).text().trim().to_owned())
            }
        }
    }
}
