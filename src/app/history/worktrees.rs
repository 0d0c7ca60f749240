//! Notes which repository a session's folder is a git worktree of, while the worktree is still there to say so.

use std::path::Path;

use foldhash::HashMap;

use super::summary::SessionSummary;
use crate::system::{disk, real_path};

/// No real `.git` file is larger than this.
const GIT_FILE_BYTES: u64 = 4096;

#[derive(Default)]
pub(super) struct WorktreeFinder {
    /// For each folder that was looked at: the worktree that holds it, and that worktree's repository.
    known: HashMap<String, Option<(String, String)>>,
}

impl WorktreeFinder {
    pub fn note_worktree_of(&mut self, summary: &mut SessionSummary) {
        let Some(cwd) = summary.cwd() else { return };
        let found = self.known.entry(cwd.to_owned()).or_insert_with(|| worktree_around(Path::new(cwd)));
        summary.repositories.extend(found.clone());
    }
}

/// In a worktree, `.git` is a file that names `<git folder>/worktrees/<name>`.
fn worktree_around(folder: &Path) -> Option<(String, String)> {
    let checkout = folder.ancestors().find(|above| above.is_absolute() && above.join(".git").exists())?;
    let bytes = disk::read_whole(&checkout.join(".git"), GIT_FILE_BYTES).ok()?;
    let named = checkout.join(encoding_rs::UTF_8.decode(&bytes).0.strip_prefix("gitdir:")?.trim());
    let named = real_path(&named).unwrap_or(named);
    let git_folder = named.parent().filter(|parent| parent.ends_with("worktrees"))?.parent()?;
    // A bare repository such as `shop.git` has no checkout around it.
    let is_hidden = git_folder.file_name()?.as_encoded_bytes().starts_with(b".");
    let repository = if is_hidden { git_folder.parent()? } else { git_folder };
    Some((checkout.to_str()?.to_owned(), repository.to_str()?.to_owned()))
}
