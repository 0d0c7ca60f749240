//! Listing a part of a config folder's transcripts, and joining such parts.

use std::path::Path;

use crate::transcript::Listing;
use crate::transcript::files::MetaFiles;

impl Listing {
    /// Every file at or below `path`, which lies in `projects`.
    pub(crate) fn under(projects: &Path, path: &Path) -> Self {
        Self::search(projects, path, MetaFiles::Examine)
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.errors.extend(other.errors);
        self.unexamined.extend(other.unexamined);
    }
}
