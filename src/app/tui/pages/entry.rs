//! The page of one entry of the feed, with all its text.

use std::sync::Arc;

use super::page::Page;
use crate::app::display::format;
use crate::app::insight::full_entry::FullEntryRequest;
use crate::app::live::FeedEntry;
use crate::app::tui::theme::FAINT;
use crate::app::tui::view::View;

/// Requests the feed's current version of the entry, since a call's result may arrive while its page is open.
pub(super) fn request(view: View, entry: &Arc<FeedEntry>) -> FullEntryRequest {
    let current = view.live().feed.iter().flat_map(|(_, feed)| &feed.rows).rfind(|row| row.id == entry.id);
    FullEntryRequest(current.unwrap_or(entry).clone())
}

pub(super) fn write(page: &mut Page, view: View, entry: &Arc<FeedEntry>) {
    let session = view.live().session(&entry.thread.session);
    let thread = session.map_or("agent", |session| session.thread_label(entry.thread.agent.as_deref()));
    page.title = format!("{} · {thread} · {}", entry.describe().0, format::local(entry.time, view.zone, "%F %T"));
    let Some(sections) = view.response(&request(view, entry)) else { return page.text("Reading…", FAINT) };
    for section in sections.iter() {
        page.section(section);
    }
}
