//! All that drawing may look at. It touches neither the disk nor the clock, so any screen can be tested as text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;

use super::state::Ui;
use crate::app::health::ProjectHealth;
use crate::app::live::{Feed, FeedEntry, ReplayScope, Replayed, Session};
use crate::app::observer::{Live, Snapshot};
use crate::system::System;
use crate::system::time::Millis;

/// The moment that is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub snapshot: &'a Snapshot,
    pub now: Millis,
    pub zone: &'a TimeZone,
    pub home: &'a Path,
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub scene: Scene<'a>,
    pub ui: &'a Ui,
}

impl<'a> std::ops::Deref for View<'a> {
    type Target = Scene<'a>;

    fn deref(&self) -> &Scene<'a> {
        &self.scene
    }
}

impl<'a> View<'a> {
    pub fn live(&self) -> &'a Live {
        &self.scene.snapshot.live
    }

    pub fn checkup(&self) -> Option<&'a ProjectHealth> {
        self.scene.snapshot.checkup.as_deref()
    }

    pub fn session(&self) -> Option<&'a Session> {
        self.live().session(self.ui.session.as_deref()?).map(|session| &**session)
    }

    pub fn replayed(&self, scope: &ReplayScope) -> Option<&'a Replayed> {
        self.live().replayed.as_ref().filter(|replayed| replayed.scope == *scope)
    }

    /// The part of the feed that was scrolled back to, if that is far from its end.
    pub fn window(&self) -> Option<&'a Feed> {
        self.replayed(&self.ui.scope(self.session()?))?.window.as_ref().filter(|_| self.ui.anchor.is_some())
    }

    /// The selected session's feed, as far as it is scrolled, narrowed and paused.
    pub fn events(&self) -> Option<Vec<&'a Arc<FeedEntry>>> {
        let scope = self.ui.scope(self.session()?);
        let whole = self.replayed(&scope).filter(|replayed| replayed.is_caught_up).map(|replayed| &replayed.latest);
        let recent = self.live().feed.as_ref().filter(|(id, _)| *id == scope.session).map(|(_, feed)| feed);
        let rows = &self.window().or(whole).or(recent)?.rows;
        let last = self.ui.paused_at.as_ref().and_then(|last| rows.iter().rposition(|event| event.id == last.id));
        Some(rows.iter().take(last.map_or(usize::MAX, |last| last + 1)).filter(|event| scope.covers(event)).collect())
    }

    /// For a sentence that names files.
    pub fn with_short_paths(&self, text: &str) -> String {
        text.replace(&format!(" {}", self.home.join("").display()), " ~/")
    }

    pub fn short_path(&self, path: &Path) -> String {
        match path.strip_prefix(self.home) {
            Ok(rest) => {
                System::CURRENT.with_forward_slashes(&PathBuf::from_iter(Path::new("~").join(rest).components()))
            }
            Err(_) => path.display().to_string(),
        }
    }
}
