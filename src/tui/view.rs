//! All that drawing may look at. It touches neither the disk nor the clock, so any screen can be tested as text.

use std::path::Path;

use jiff::tz::TimeZone;

use super::state::Ui;
use crate::checkup::Checkup;
use crate::observer::{Live, Snapshot};
use crate::session::{Feed, Session};
use crate::time::Millis;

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

    pub fn checkup(&self) -> Option<&'a Checkup> {
        self.scene.snapshot.checkup.as_deref()
    }

    pub fn session(&self) -> Option<&'a Session> {
        self.live().session(self.ui.session.as_deref()?).map(|session| &**session)
    }

    pub fn feed(&self) -> Option<&'a Feed> {
        self.live().feed.as_ref().filter(|(id, _)| Some(id) == self.ui.session.as_ref()).map(|(_, feed)| feed)
    }

    /// For a sentence that names files.
    pub fn with_short_paths(&self, text: &str) -> String {
        text.replace(&format!(" {}", self.home.join("").display()), " ~/")
    }

    pub fn short_path(&self, path: &Path) -> String {
        path.strip_prefix(self.home)
            .map_or(path.to_owned(), |rest| Path::new("~").join(rest).components().collect())
            .display()
            .to_string()
    }
}
