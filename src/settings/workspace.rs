//! The project's repository, and what the client's state file says about it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::document::{Document, Location, Node};
use super::files::Files;
use super::problem::Problem;
use super::state_file;
use crate::Places;

/// More than any `.git` file holds.
const GIT_FILE_BYTES: u64 = 4096;

/// How far the user has trusted the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trust {
    None,
    /// A parent folder is trusted, which is enough for settings hooks and not for what the project ships.
    Inherited,
    Accepted,
}

#[derive(Clone)]
pub(crate) struct Workspace {
    /// The top of the checkout that holds the project.
    pub checkout: Option<PathBuf>,
    /// The top of the main checkout, or the project itself outside git. The state file knows it by this path.
    pub root: PathBuf,
    pub trust: Trust,
    state: Arc<Document>,
}

impl Workspace {
    pub(super) fn load(places: &Places, files: &mut Files, problems: &mut Vec<Problem>) -> Self {
        let checkout = places.project().ancestors().find(|folder| is_checkout(folder, files)).map(Path::to_owned);
        let main =
            checkout.as_deref().map(|checkout| main_checkout(checkout, files).unwrap_or_else(|| checkout.into()));
        let root = main.unwrap_or_else(|| places.project().to_owned());

        let legacy = places.config_dir().join(".config.json");
        let mut candidates = [&legacy].into_iter().chain(places.state_files());
        let path = candidates.find(|path| files.exists(path)).or(places.state_files().last()).unwrap_or(&legacy);
        let is_relevant = |folder: &str| places.project().starts_with(folder) || root.starts_with(folder);
        let state = state_file::read(path, &is_relevant, files).unwrap_or_else(|fault| {
            problems.push(fault.costing("trust and the user's MCP servers are unknown"));
            Document::without_text(path, Value::Null)
        });

        let projects = state.root().value.get("projects").and_then(Value::as_object).into_iter().flatten();
        let trusted = projects.filter(|(_, project)| project["hasTrustDialogAccepted"] == true);
        let level = |folder: &Path| {
            if folder == root || folder == places.project() { Trust::Accepted } else { Trust::Inherited }
        };
        let trust = trusted.map(|(folder, _)| level(Path::new(folder))).max().unwrap_or(Trust::None);
        let trust = places.subject().map_or(trust, |_| Trust::Accepted);
        Self { checkout, root, trust, state }
    }

    /// For settings held in memory, which belong to no folder.
    pub(super) fn trusted() -> Self {
        let state = Document::without_text(Path::new(""), Value::Null);
        Self { checkout: None, root: PathBuf::new(), trust: Trust::Accepted, state }
    }

    pub fn state(&self) -> Node<'_> {
        self.state.root()
    }

    /// A key of this project's entry in the state file.
    pub fn project_state(&self, key: &str) -> Option<Node<'_>> {
        self.state().get("projects")?.members().find(|(folder, _)| Path::new(folder) == self.root)?.1.get(key)
    }

    pub fn state_location(&self) -> Location {
        Location::of_file(self.state.path())
    }
}

fn is_checkout(folder: &Path, files: &mut Files) -> bool {
    // A `.git` folder changes with every git command, so it is watched only until it exists.
    let marker = folder.join(".git");
    marker.is_dir() || files.exists(&marker)
}

/// In a worktree, `.git` is a file that names `<main>/.git/worktrees/<name>`.
fn main_checkout(checkout: &Path, files: &mut Files) -> Option<PathBuf> {
    let marker = Some(checkout.join(".git")).filter(|marker| marker.is_file())?;
    let bytes = files.start_of(&marker, GIT_FILE_BYTES).ok()??;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let folder = checkout.join(text.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    Some(folder.parent().filter(|parent| parent.ends_with(".git/worktrees"))?.parent()?.parent()?.to_owned())
}
