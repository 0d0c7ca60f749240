//! What Enter opens.

mod cost;
mod help;
mod hook;
mod item;
mod lanes;
mod page;
mod session;
mod timeline;

use page::Page;

use super::panes::Room;
use super::state::{OpenPage, Target};
use super::theme::{FAINT, PLAIN};
use super::view::View;
use crate::app::display::format;
use crate::app::live::FeedEntry;
use crate::transcript::describe_skipped;

pub(super) fn build(view: View, open: &OpenPage, room: Room) -> Page {
    let mut page = Page::new(room.width);
    if write(&mut page, view, open, room.height).is_none() {
        page.title = "Gone".to_owned();
        page.text("This is no longer there: it was mended, changed or removed.", FAINT);
    }
    page
}

fn write(page: &mut Page, view: View, open: &OpenPage, height: usize) -> Option<()> {
    match &open.target {
        Target::Session(id) => session::session(page, view, view.live().session(id)?),
        Target::Agent { session, agent } => {
            let session = view.live().session(session)?;
            session::agent(page, view, session, session.agent(agent)?);
        }
        Target::FeedEntry(_) => event(page, view, open.event.as_ref()?),
        Target::Cost(_) => cost::write(page, view),
        Target::Finding(key) => hook::finding(page, view, view.checkup()?, view.finding(key)?),
        Target::Hook(key) => hook::hook(page, view, view.checkup()?, view.hook_index(key)?),
        Target::Item(key) if key.is_empty() => item::overview(page, view, view.checkup()?),
        Target::Item(key) => view.item(key).map(|(kind, found)| item::write(page, view, kind, found))?,
        Target::Lanes => lanes::write(page, view, height),
        Target::Timeline => timeline::write(page, view),
        Target::Warnings => warnings(page, view),
        Target::Help => help::write(page, view),
        Target::EndedSessions | Target::EarlierAgents => return None,
    }
    Some(())
}

fn event(page: &mut Page, view: View, event: &FeedEntry) {
    let whose =
        view.live().session(&event.thread.session).map(|session| session.thread_label(event.thread.agent.as_deref()));
    page.title = format!(
        "{} · {} · {}",
        event.describe().0,
        whose.unwrap_or("agent"),
        format::local(event.time, view.zone, "%F %T")
    );
    match view.live().record.as_ref().filter(|(id, _)| *id == event.id) {
        Some((_, sections)) => sections.iter().for_each(|section| page.section(section)),
        None => page.text("Reading…", FAINT),
    }
}

fn warnings(page: &mut Page, view: View) {
    page.title = "Warnings".to_owned();
    let reading = &view.live().progress;
    let skipped = reading.skipped_lines.iter().map(|(path, lines)| describe_skipped(path, *lines));
    for warning in reading.warnings.iter().cloned().chain(skipped) {
        page.gap();
        page.text(&warning, PLAIN);
    }
}
