//! The pages, which cover the panes. Enter opens the page of the selected row, and some pages have a key of their own.

mod cost;
mod day;
mod entry;
mod help;
mod hook;
mod item;
mod keyed;
mod lanes;
mod page;
pub(super) mod reader;
pub(super) mod resume;
mod search;
mod session;
mod timeline;
mod why;

use std::sync::LazyLock;

use keyed::KeyedPage;
use page::Page;

use super::keymap::{self, Binding};
use super::layout::Size;
use super::state::OpenPage;
use super::target::Target;
use super::theme::{FAINT, PLAIN};
use super::view::View;
use crate::app::files::describe_skipped;
use crate::app::insight::request::AnyRequest;

/// A page that is listed here gets its key, its place in the footer and its line in the help.
const KEYED_PAGES: &[KeyedPage] = &[why::PAGE, lanes::PAGE, timeline::PAGE];

/// The whole keymap, with the keys of the pages above.
pub(super) static BINDINGS: LazyLock<Vec<Binding>> =
    LazyLock::new(|| keymap::with_pages(KEYED_PAGES.iter().map(KeyedPage::binding)));

fn keyed_page(name: &str) -> Option<&'static KeyedPage> {
    KEYED_PAGES.iter().find(|page| page.name == name)
}

/// What the open page needs beyond the snapshot.
pub(super) fn request(view: View) -> Option<AnyRequest> {
    let open = view.ui.pages.last()?;
    match &open.target {
        Target::KeyedPage(name) => (keyed_page(name)?.request)(view),
        Target::Agent { session, agent } => Some(AnyRequest::new(session::agent_request(session, agent))),
        Target::FeedEntry(_) => Some(AnyRequest::new(entry::request(view, open.event.as_ref()?))),
        Target::Day(day) => Some(AnyRequest::new(day::sessions_request(view, *day))),
        Target::PromptsOfDay { session, day } => Some(AnyRequest::new(day::prompts_request(view, session, *day))),
        Target::Search => Some(AnyRequest::new(view.ui.search.valid_request()?.clone())),
        Target::Conversation => Some(AnyRequest::new(open.reading.as_ref()?.request())),
        Target::Resume(id) => Some(AnyRequest::new(resume::request(view, view.live().session(id)?)?)),
        _ => None,
    }
}

pub(super) fn build(view: View, open: &OpenPage, size: Size) -> Page {
    let mut page = Page::new(size);
    if write(&mut page, view, open).is_none() {
        page.title = "Gone".to_owned();
        page.text("This is no longer there: it was fixed, changed or removed.", FAINT);
    }
    page
}

/// Returns `None` if the page's subject no longer exists.
fn write(page: &mut Page, view: View, open: &OpenPage) -> Option<()> {
    match &open.target {
        Target::Session(id) => session::session(page, view, view.live().session(id)?),
        Target::Agent { session, agent } => {
            let session = view.live().session(session)?;
            session::agent(page, view, session, session.agent(agent)?);
        }
        Target::FeedEntry(_) => entry::write(page, view, open.event.as_ref()?),
        Target::Cost(_) => cost::write(page, view),
        Target::Day(day) => day::sessions(page, view, *day),
        Target::PromptsOfDay { session, day } => day::prompts(page, view, view.live().session(session)?, *day),
        Target::Finding(key) => hook::finding(page, view, view.health()?, view.finding(key)?),
        Target::Hook(key) => hook::hook(page, view, view.health()?, view.hook_index(key)?),
        Target::Item(key) if key.is_empty() => item::overview(page, view, view.health()?),
        Target::Item(key) => {
            let (kind, found) = view.item(key)?;
            item::write(page, view, kind, found);
        }
        Target::KeyedPage(name) => (keyed_page(name)?.write)(page, view),
        Target::Search => search::write(page, view),
        Target::Conversation => reader::write(page, view, open.reading.as_ref()?),
        Target::Resume(id) => resume::write(page, view, view.live().session(id)?),
        Target::Warnings => warnings(page, view),
        Target::Help => help::write(page, view, &BINDINGS),
        Target::EndedSessions | Target::FoldedAgents(_) | Target::PlaceInFeed { .. } => return None,
    }
    Some(())
}

fn warnings(page: &mut Page, view: View) {
    page.title = "Warnings".to_owned();
    let progress = &view.live().progress;
    let skipped = progress.skipped_lines.iter().map(|(path, lines)| describe_skipped(path, *lines));
    for warning in progress.warnings.iter().cloned().chain(skipped) {
        page.gap();
        page.text(&warning, PLAIN);
    }
}
