//! The command that carries on with a session, and what stands in its way.

use super::page::Page;
use crate::app::insight::resume::{FolderRequest, Resume};
use crate::app::live::Session;
use crate::app::tui::theme::{DOUBTFUL, FAINT, PLAIN, STRONG};
use crate::app::tui::view::View;

pub(in crate::app::tui) fn of(view: View, session: &Session) -> Result<Resume, &'static str> {
    let summary = &session.history.summary;
    Resume::of(
        &session.id,
        summary,
        &view.live().files.of(&session.id, Some(summary)),
        &view.snapshot.unusual_config_dirs,
    )
}

pub(super) fn request(view: View, session: &Session) -> Option<FolderRequest> {
    of(view, session).ok()?.folder.map(FolderRequest)
}

pub(in crate::app::tui) fn is_folder_gone(view: View, session: &Session) -> bool {
    request(view, session).is_some_and(|request| view.response(&request) == Some(&false))
}

pub(super) fn write(page: &mut Page, view: View, session: &Session) {
    page.title = format!("Resume · {}", session.project_name());
    page.text(session.title.as_deref().unwrap_or("(no prompt)"), PLAIN);
    page.gap();
    let resume = match of(view, session) {
        Ok(resume) => resume,
        Err(reason) => return page.text(reason, FAINT),
    };
    page.text(&resume.command, STRONG);
    page.gap();
    if let Some(pid) = session.pid {
        page.text(&format!("▲ It is still running, as process {pid}. Both would write to one transcript."), DOUBTFUL);
    }
    if is_folder_gone(view, session) {
        page.text("▲ That folder is gone. Create it again, and the command will work.", DOUBTFUL);
    } else if view.ui.is_in_tmux {
        page.text("Enter runs this in a new window of tmux.", PLAIN);
    }
}
